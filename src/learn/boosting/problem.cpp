#include "learn/boosting/problem.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "data/fingerprint.h"
#include "data/pooled.h"
#include "data/targets.h"

namespace hornbeam {
namespace {

Objective objective_of(const Parameters& parameters, const Schema& schema) {
  const std::size_t classes = schema.classes.size();
  if (schema.task == Task::classification && classes < 2) {
    fail(ErrorKind::data, "the target has only one class, but boosting needs two or more");
  }
  return {.loss = parameters.effective_loss(),
          .outputs = classes > 2 ? classes : 1,
          .quantile = parameters.quantile,
          .huber_delta = parameters.huber_delta.value_or(1),
          .tweedie_power = parameters.tweedie_power};
}

std::vector<int> directions_of(const Parameters& parameters, const Schema& schema, const Table& table) {
  std::vector<int> directions;
  for (const auto& [name, direction] : parameters.monotonic_cst) {
    const std::size_t column = table.find(name);
    if (direction == 0) continue;
    if (schema.classes.size() > 2) {
      fail(ErrorKind::usage, "monotonic_cst applies to two classes, but the target has {}",
           schema.classes.size());
    }
    const auto feature = std::ranges::find(schema.features, column, &Feature::column);
    if (feature == schema.features.end() || feature->kind == ColumnKind::category) {
      fail(ErrorKind::usage, "monotonic_cst names column '{}', which is not a numeric feature", name);
    }
    directions.resize(schema.features.size(), 0);
    directions[feature - schema.features.begin()] = direction > 0 ? 1 : -1;
  }
  return directions;
}

Targets checked_targets(const Dataset& data, const Schema& schema, const Parameters& parameters,
                        bool on_cluster) {
  // The squares of anything larger would overflow.
  constexpr double kLargestTarget = 1e140;
  Targets targets =
      on_cluster ? read_own_targets(data, schema, parameters.class_weight) : read_targets(data, schema);
  if (!on_cluster) apply_class_weight(parameters.class_weight, schema, targets);
  const Loss loss = parameters.effective_loss();
  for (std::size_t row = 0; row < targets.rows(); ++row) {
    const double target = targets.values[row];
    if (loss == Loss::gamma && target <= 0) {
      fail(ErrorKind::data, "the target is {} in {}, but the gamma loss needs targets above zero", target,
           data.features.describe_row(row));
    }
    if (std::abs(target) > kLargestTarget) {
      fail(ErrorKind::data, "the target is {} in {}, but boosting takes none beyond {}", target,
           data.features.describe_row(row), kLargestTarget);
    }
  }
  if (Objective{.loss = loss}.link() == Link::exp) check_counts(targets, data);
  return targets;
}

BinnedTable bin_tables(const BoostingProblem& problem) {
  constexpr double kSampleSize = 1 << 17;
  constexpr std::uint64_t kSampleKey = 0x62696E73;
  const BoostingRows& rows = problem.rows;
  const double chance = kSampleSize / static_cast<double>(rows.with_weight);
  const std::uint64_t limit = draw_limit(chance);
  std::vector<std::uint32_t> sampled;
  for (std::uint32_t row = 0; row < rows.training; ++row) {
    if (rows.lot(row, kSampleKey) <= limit && rows.weight(row) > 0) sampled.push_back(row);
  }
  const BinningSample sample{sampled, rows.weights, rows.largest_weight,
                             std::min(rows.with_weight, static_cast<std::uint64_t>(kSampleSize))};
  const BinningRules rules{*problem.parameters.max_bins, problem.plan.styles[0].level_rules.min_rows};
  return {problem.tables, find_bins(problem.tables[0], sample, rules, problem.cluster, problem.executor),
          problem.cluster, problem.executor};
}

// Poisson and Tweedie hessians shrink with the targets' unit. So must a default penalty, or tiny targets
// could not be learnt.
double hessian_scale(const BoostingProblem& problem) {
  const Objective& objective = problem.objective;
  if (objective.loss != Loss::poisson && objective.loss != Loss::tweedie) return 1;
  const double target =
      problem.rows.typical_positive_target(Team(1, problem.executor, problem.cluster).member(0));
  return std::min(1.0,
                  objective.loss == Loss::poisson ? target : std::pow(target, 2 - objective.tweedie_power));
}

void check_for_cluster(const Parameters& parameters) {
  if (!parameters.max_bins) fail(ErrorKind::usage, "max_bins=None cannot be used on a cluster");
  if (parameters.class_weight.balanced)
    fail(ErrorKind::usage, "class_weight must list its weights on a cluster");
}

}  // namespace

BoostingProblem::BoostingProblem(const Dataset& data, const Schema& schema, const Parameters& settings,
                                 const FitOptions& options, std::span<const std::uint32_t> row_numbers,
                                 Collective* processes, Executor& threads, Notices& notices)
    : parameters(settings),
      cluster(processes),
      executor(threads),
      objective(objective_of(settings, schema)),
      directions(directions_of(settings, schema, data.features)) {
  if (cluster != nullptr) check_for_cluster(parameters);
  tables.emplace_back(data.features, schema, notices);
  Team process(1, executor, cluster);
  Targets targets = checked_targets(data, schema, parameters, cluster != nullptr);
  fingerprint = process.member(0).total(hornbeam::fingerprint(tables[0], targets));
  rows.append(std::move(targets));
  rows.training = rows.size();
  rows.numbers = row_numbers;
  if (options.validation) {
    tables.emplace_back(options.validation->features, schema, notices);
    rows.append(checked_targets(*options.validation, schema, parameters, cluster != nullptr));
  }
  rows.take_stock(process.member(0));
  const auto many_levelled = std::ranges::count_if(
      schema.features, [](const Feature& feature) { return feature.levels.size() > kMostByteBins; });
  plan = make_plan(parameters, options,
                   {rows.with_weight, schema.features.size(), static_cast<std::size_t>(many_levelled),
                    schema.classes.size(), rows.typical_weight});
  if (!parameters.l2_regularization && plan.l2 > 0) plan.l2 *= hessian_scale(*this);
  executor.begin_stage("Binning", 0);
  if (parameters.max_bins) binned.emplace(bin_tables(*this));
  // Where no feature varies there is no histogram either, and the exact splitter makes the bare roots.
  if (!binned || binned->features().empty()) {
    binned.reset();
    ranked.emplace(rank_table(tables[0], executor));
  }
}

}  // namespace hornbeam
