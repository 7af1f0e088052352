#include "learn/boosting.h"

#include <algorithm>
#include <deque>

#include "base/fail.h"
#include "hornbeam/infer_schema.h"
#include "learn/boosting/booster.h"
#include "learn/folds.h"
#include "model/importance.h"

namespace hornbeam {
namespace {

// Models that are boosted side by side, one for each fold or refit, and judged by their pooled losses.
class Panel {
 public:
  // There is a list of trees for each of the `roles`.
  Panel(const BoostingProblem& problem, std::vector<RowRoles> roles, std::span<std::vector<GrownTree>> trees)
      : problem_(problem), trees_(trees.first(roles.size())) {
    const std::size_t threads = problem.executor.threads();
    // Whole models keep threads busier than shares of a tree do, unless many threads would be left over.
    side_by_side_ = problem.cluster == nullptr && roles.size() > 1 && 2 * roles.size() > threads;
    for (std::size_t i = 0; i < roles.size(); ++i) {
      boosters_.emplace_back(problem, std::move(roles[i]), subkey(problem.parameters.random_state, i),
                             side_by_side_ ? 1 : threads, trees_[i]);
    }
  }

  void advance(std::size_t rounds) {
    const auto advance_one = [&](std::size_t i, std::size_t) { boosters_[i].advance(rounds, i == 0); };
    if (side_by_side_) {
      problem_.executor.for_each(boosters_.size(), advance_one);
    } else {
      for (std::size_t i = 0; i < boosters_.size(); ++i) advance_one(i, 0);
    }
    rounds_ += rounds;
  }

  // Returns the best round. Each stretch is as long as patience demands in any case, so none is wasted.
  std::size_t advance_to_best() {
    const BoostingPlan& plan = problem_.plan;
    std::size_t best = 1;
    std::size_t last_progress = 1;
    const auto goal = [&] { return std::min<std::size_t>(plan.most_rounds, last_progress + plan.patience); };
    while (rounds_ < goal()) {
      std::size_t round = rounds_;
      for (advance(goal() - rounds_); ++round <= rounds_;) {
        if (loss(round, true) < loss(best, true)) best = round;
        if (loss(round, true) < loss(last_progress, true) * (1 - plan.tolerance)) last_progress = round;
      }
    }
    return best;
  }

  Curve curve(Sample sample) const {
    Curve curve{std::string(problem_.measured_objective().metric()), sample};
    for (std::size_t round = 1; round <= rounds_; ++round)
      curve.values.push_back(loss(round, sample != Sample::training));
    return curve;
  }

  // The model becomes the average of the panel's first rounds.
  void write(std::size_t rounds, bool keep_trees, Model& model) const {
    const std::size_t outputs = problem_.objective.outputs;
    model.link = problem_.objective.link();
    model.scale = 1 / static_cast<double>(boosters_.size());
    model.trees_per_round = static_cast<std::uint32_t>(outputs * boosters_.size());
    model.base.assign(outputs, 0);
    for (const Booster& booster : boosters_) {
      for (std::size_t k = 0; k < outputs; ++k) model.base[k] += booster.base()[k] * model.scale;
    }
    std::vector<double> importances(model.schema.features.size(), 0);
    for (std::size_t i = 0; i < rounds * model.trees_per_round; ++i) {
      const std::size_t round = i / model.trees_per_round;
      GrownTree& grown = trees_[i / outputs % boosters_.size()][round * outputs + i % outputs];
      add_gains(grown.tree, grown.gains, importances);
      model.trees.push_back(keep_trees ? Tree(grown.tree) : std::move(grown.tree));
    }
    model.record.importances = as_shares(std::move(importances));
  }

 private:
  double loss(std::size_t round, bool held_out) const {
    LossTotal pooled;
    for (const Booster& booster : boosters_) {
      const LossTotal own = held_out ? booster.test_loss(round) : booster.training_loss(round);
      pooled = {pooled.loss + own.loss, pooled.weight + own.weight};
    }
    if (pooled.weight == 0) fail(ErrorKind::data, "none of the held-out rows has any weight");
    return problem_.measured_objective().report(pooled.loss / pooled.weight);
  }

  const BoostingProblem& problem_;
  std::span<std::vector<GrownTree>> trees_;
  std::deque<Booster> boosters_;
  bool side_by_side_ = false;
  std::size_t rounds_ = 0;
};

std::vector<RowRoles> all_rows(const BoostingRows& rows, std::size_t models) {
  std::vector<RowRoles> roles(models, roles_as_given(rows));
  return roles;
}

// The models that choose the number of rounds. There are none if that is given, or nothing can be held out.
std::vector<RowRoles> testing_roles(const BoostingProblem& problem, const FitOptions& options) {
  const BoostingRows& rows = problem.rows;
  if (problem.plan.stopping == Stopping::never) return {};
  if (problem.plan.stopping == Stopping::validation_rows) return all_rows(rows, 1);
  if (problem.plan.stopping == Stopping::hold_out) {
    return random_hold_out(rows, problem.parameters, problem.plan.hold_out_share, problem.cluster);
  }
  if (options.folds.empty()) return random_folds(rows, problem.parameters, problem.cluster);
  if (problem.cluster != nullptr) fail(ErrorKind::usage, "cv must be a number of folds on a cluster");
  check_folds(options.folds, {rows.targets, rows.weights});
  std::vector<RowRoles> roles;
  roles.reserve(options.folds.size());
  for (const Fold& fold : options.folds) roles.push_back(roles_in(fold, rows));
  return roles;
}

void record(Curve curve, std::size_t rounds, Record& record) {
  record.figures.push_back({curve.metric, curve.sample, curve.values[rounds - 1]});
  record.curves.push_back(std::move(curve));
}

}  // namespace

Model fit_boosting(const Dataset& data, const Parameters& parameters, const FitOptions& options) {
  Notices notices;
  Model model = fit_boosting(data, parameters, options, {.schema = infer_schema(data, parameters, notices)});
  model.record.notices.insert(model.record.notices.begin(), notices.begin(), notices.end());
  return model;
}

Model fit_boosting(const Dataset& data, const Parameters& parameters, const FitOptions& options,
                   const BoostingShare& share) {
  Model model(parameters);
  model.schema = share.schema;
  Executor executor(parameters.n_jobs, options.monitor);
  BoostingProblem problem(data, share.schema, parameters, options, share.row_numbers, share.cluster, executor,
                          model.record.notices);
  model.record.rows = problem.rows.whole_table;
  const Stopping stopping = problem.plan.stopping;
  const bool counted = parameters.n_estimators.rule == TreeCount::Rule::fixed;
  std::vector<RowRoles> roles = testing_roles(problem, options);
  BoostingJournal own_journal;
  BoostingJournal& journal = share.journal != nullptr ? *share.journal : own_journal;
  const std::size_t refits = problem.plan.refits;
  journal.resize(roles.size() + refits);

  std::size_t rounds = counted ? problem.plan.most_rounds : 1;
  if (!roles.empty()) {
    const bool folded = stopping == Stopping::folds_then_refit;
    executor.begin_stage(folded ? "Boosting folds" : "Boosting", counted ? rounds : 0);
    Panel panel(problem, std::move(roles), journal);
    rounds = panel.advance_to_best();
    record(panel.curve(folded ? Sample::cross_validated : Sample::validation), rounds, model.record);
    if (!folded) {
      record(panel.curve(Sample::training), rounds, model.record);
      panel.write(rounds, share.journal != nullptr, model);
      return model;
    }
  }
  executor.begin_stage("Boosting", rounds);
  problem.plan.learning_rate = problem.plan.refit_learning_rate;
  Panel panel(problem, all_rows(problem.rows, refits), std::span(journal).last(refits));
  panel.advance(rounds);
  if (refits == 1) {
    record(panel.curve(Sample::training), rounds, model.record);
  } else {
    // This pools the losses of the models, so it is no figure of their average.
    model.record.curves.push_back(panel.curve(Sample::training));
  }
  panel.write(rounds, share.journal != nullptr, model);
  return model;
}

}  // namespace hornbeam
