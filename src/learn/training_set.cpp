#include "learn/training_set.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.h"
#include "data/bound_table.h"
#include "data/fingerprint.h"
#include "hornbeam/infer_schema.h"
#include "learn/late_thresholds.h"
#include "learn/limits.h"

namespace hornbeam {
namespace {

Score score_of(Criterion criterion) {
  switch (criterion) {
    case Criterion::gini:
      return Score::gini;
    case Criterion::entropy:
    case Criterion::gain_ratio:
      return Score::entropy;
    case Criterion::misclassification:
      return Score::misclassification;
    case Criterion::absolute_error:
      return Score::absolute_error;
    case Criterion::poisson:
      return Score::poisson;
    case Criterion::squared_error:
      break;
  }
  return Score::squared_error;
}

// Cross-validation takes the variance of squared errors, which must not overflow.
void check_magnitudes(const TrainingSet& set, const Dataset& data) {
  constexpr double kLargest = 1e60;
  const auto is_large = [](double value) { return std::abs(value) > kLargest; };
  const Targets& targets = set.targets;
  if (targets.exposures.empty() && std::ranges::none_of(targets.values, is_large) &&
      std::ranges::none_of(targets.weights, is_large)) {
    return;
  }
  for (std::size_t row = 0; row < set.targets.rows(); ++row) {
    if (!set.counts(row)) continue;
    const double value = set.targets.values[row];
    if (std::max({std::abs(value), value / set.targets.exposure(row), set.targets.weight(row)}) <= kLargest)
      continue;
    fail(ErrorKind::data, "the target or weight in {} is beyond {}; use a larger unit",
         data.features.describe_row(row), kLargest);
  }
}

// `count_of(row)` is 0 for a row to leave out.
template <class CountOf>
NodeRows collect(const TrainingSet& set, const CountOf& count_of, bool use_weights, RowStore& store) {
  const Targets& targets = set.targets;
  NodeRows rows = store.room_for(targets.rows(), use_weights || !targets.exposures.empty());
  std::size_t size = 0;
  for (std::uint32_t row = 0; row < targets.rows(); ++row) {
    rows.ids[size] = row;
    rows.counts[size] = count_of(row);
    rows.values[size] = targets.values[row];
    size += count_of(row) > 0 ? 1 : 0;
  }
  rows.size = size;
  for (std::size_t i = 0; rows.weights != nullptr && i < size; ++i) {
    const std::uint32_t row = rows.ids[i];
    rows.weights[i] = rows.counts[i] * (use_weights ? targets.weights[row] : 1) * targets.exposure(row);
    rows.values[i] /= targets.exposure(row);
  }
  return rows;
}

// For a forest. Where events are rare, a leaf of a few rows would hold one claim in a few days of exposure,
// and averaging does not make up for such a rate; so a leaf gets enough rows to expect several events.
std::uint32_t default_leaf_rows(const NodeRows& rows, const Estimation& estimation) {
  constexpr double kEventsInLeaf = 10;
  if (estimation.score != Score::poisson) return 1;
  const double draws = std::accumulate(rows.counts, rows.counts + rows.size, 0.0);
  double events = 0;
  for (std::size_t i = 0; i < rows.size; ++i) events += rows.weight(i) * rows.values[i];
  return static_cast<std::uint32_t>(1 + std::min(kEventsInLeaf * draws / std::max(events, 1.0), draws / 20));
}

// Everything but the table.
TrainingSet read_answers(const Dataset& data, const Model& model) {
  TrainingSet set{.targets = read_targets(data, model.schema),
                  .score = score_of(model.parameters.effective_criterion()),
                  .classes = model.schema.classes.size()};
  apply_class_weight(model.parameters.class_weight, model.schema, set.targets);
  return set;
}

// Returns how many rows count.
std::size_t check_answers(const TrainingSet& set, const Dataset& data) {
  if (set.score == Score::poisson) check_counts(set.targets, data);
  if (!is_for_classes(set.score) || !set.targets.weights.empty()) check_magnitudes(set, data);
  std::size_t rows = 0;
  for (std::size_t row = 0; row < set.targets.rows(); ++row) rows += set.counts(row) ? 1 : 0;
  if (rows == 0) fail(ErrorKind::data, "no row has both a weight and an exposure above zero");
  return rows;
}

}  // namespace

TrainingSet TrainingSet::seen_by(const Model& model, const Dataset& data, Notices& notices,
                                 Executor& executor) {
  if (data.features.rows() == 0) fail(ErrorKind::data, "the table has no rows");
  TrainingSet set = read_answers(data, model);
  check_answers(set, data);
  set.table = rank_table(BoundTable(data.features, model.schema, notices), executor);
  return set;
}

TrainingSet TrainingSet::prepare(const Dataset& data, Model& model, Executor& executor,
                                 bool late_thresholds) {
  const Parameters& parameters = model.parameters;
  // A cluster's workers bring the schema that they have agreed on.
  if (model.schema.features.empty()) model.schema = infer_schema(data, parameters, model.record.notices);
  TrainingSet set = read_answers(data, model);
  std::vector<double>& weights = set.targets.weights;
  if (std::ranges::adjacent_find(weights, std::not_equal_to()) == weights.end()) weights = {};
  model.record.rows = check_answers(set, data);
  model.base.assign(set.estimation(parameters).width(), 0);
  const BoundTable cells(data.features, model.schema, model.record.notices);
  model.record.fingerprint = fingerprint(cells, set.targets, &executor);
  set.table =
      rank_table(cells, executor, late_thresholds ? values_worth_keeping(parameters, cells) : kKeepAllValues);
  return set;
}

NodeRows TrainingSet::weighted_rows(std::span<const std::uint32_t> rows, RowStore& store) const {
  std::vector<std::uint32_t> listings(targets.rows(), 0);
  for (const std::uint32_t row : rows) listings[row] += counts(row) ? 1 : 0;
  return collect(*this, [&](std::uint32_t row) { return listings[row]; }, !targets.weights.empty(), store);
}

NodeRows TrainingSet::all_rows(RowStore& store) const {
  return collect(
      *this, [this](std::uint32_t row) { return counts(row) ? 1U : 0U; }, !targets.weights.empty(), store);
}

NodeRows TrainingSet::drawn_rows(std::span<const std::uint32_t> draws, RowStore& store) const {
  return collect(*this, [draws](std::uint32_t row) { return draws[row]; }, false, store);
}

ExactSettings TrainingSet::settings(const Parameters& parameters) const {
  ExactSettings settings{.score = score, .classes = classes, .features_per_node = table.columns.size()};
  settings.multiway = parameters.splits == Splits::multiway;
  settings.oblique = parameters.splits == Splits::oblique;
  settings.gain_ratio = parameters.criterion == Criterion::gain_ratio;
  settings.to_purity = parameters.learner == Learner::tree && parameters.prune == Prune::none;
  if (parameters.learner == Learner::tree) return settings;
  constexpr double kRegressionShare = 0.5;
  // Trees that choose among few features scatter more than the targets do. Averaging hides that, but it would
  // make prediction intervals too wide.
  const double default_share = parameters.quantiles ? 1 : kRegressionShare;
  settings.shuffle_features = true;
  settings.features_per_node =
      resolve_amount(parameters.max_features, table.columns.size(), default_share, "max_features");
  return settings;
}

Estimation TrainingSet::estimation(const Parameters& parameters) const {
  const bool weighs_rows = parameters.learner == Learner::tree && !targets.weights.empty();
  return {score, classes, parameters.prune_loss, parameters.shrink,
          weighs_rows ? targets.weights.data() : nullptr};
}

ExactTree grow_within_limits(ExactGrower& grower, const NodeRows& rows, const Parameters& parameters,
                             const Estimation& estimation, std::uint64_t key, const Describer& describe) {
  double split_weight = 0;
  for (std::size_t i = 0; parameters.min_weight_fraction_leaf > 0 && i < rows.size; ++i)
    split_weight += rows.weight(i);
  const LeafMinimums minimums = leaf_minimums(parameters, split_weight, default_leaf_rows(rows, estimation));
  const double cover = parameters.min_impurity_decrease > 0 ? cover_of(rows, estimation) : 0;
  return grower.grow(rows, minimums, growth_limits(parameters, cover, minimums), key, describe);
}

}  // namespace hornbeam
