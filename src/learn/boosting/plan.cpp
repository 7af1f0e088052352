#include "learn/boosting/plan.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"

namespace hornbeam {
namespace {

// Beyond this, one hold-out measures the loss well enough, and averaging fold models gains little.
constexpr std::uint64_t kMostRowsForFolds = 60'000;
// Below this, every row and feature is needed in every tree.
constexpr std::uint64_t kFewestRowsToSample = 50;

Stopping choose_stopping(const Parameters& parameters, const FitOptions& options, const TableFacts& facts) {
  const TreeCount::Rule rule = parameters.n_estimators.rule;
  if (rule == TreeCount::Rule::cv) return Stopping::folds_then_refit;
  if (options.validation) return Stopping::validation_rows;
  if (parameters.validation_fraction) return Stopping::hold_out;
  if (rule == TreeCount::Rule::fixed) return Stopping::never;
  const bool asked_for_folds =
      !options.folds.empty() || parameters.cv != Parameters(Learner::boosting, parameters.task).cv;
  return asked_for_folds || facts.rows <= kMostRowsForFolds ? Stopping::folds_averaged : Stopping::hold_out;
}

std::uint32_t choose_max_leaves(const Parameters& parameters, std::uint32_t usual) {
  const std::uint32_t leaves =
      parameters.interaction_depth
          ? *parameters.interaction_depth + 1
          : parameters.max_leaf_nodes.value_or(parameters.max_depth ? kMostBoostedLeaves : usual);
  if (leaves > kMostBoostedLeaves) {
    fail(ErrorKind::usage, "{} asks for {} leaves, but a boosted tree has at most {}",
         parameters.interaction_depth ? "interaction_depth" : "max_leaf_nodes", leaves, kMostBoostedLeaves);
  }
  return leaves;
}

void plan_rounds(const Parameters& parameters, BoostingPlan& plan) {
  const bool counted = parameters.n_estimators.rule == TreeCount::Rule::fixed;
  if (plan.stopping == Stopping::never && parameters.n_iter_no_change) {
    fail(ErrorKind::usage,
         "n_iter_no_change needs held-out rows: give validation rows or validation_fraction, or leave "
         "n_estimators at auto");
  }
  // A smaller learning rate needs as many more rounds to get as far.
  const auto rounds_for = [&](double distance, double fewest, double most) {
    return static_cast<std::uint32_t>(std::clamp(std::ceil(distance / plan.learning_rate), fewest, most));
  };
  plan.most_rounds = counted ? parameters.n_estimators.count : rounds_for(200, 1000, 100'000);
  plan.patience = parameters.n_iter_no_change.value_or(counted ? plan.most_rounds : rounds_for(2, 10, 2000));
  plan.tolerance = parameters.n_iter_no_change || counted ? 0 : 1e-4;
}

}  // namespace

BoostingPlan make_plan(const Parameters& parameters, const FitOptions& options, const TableFacts& facts) {
  const bool automatic = parameters.n_estimators.rule == TreeCount::Rule::automatic;
  const bool samples = automatic && facts.rows >= kFewestRowsToSample;
  const bool large = facts.rows > kMostRowsForFolds;
  BoostingPlan plan;
  plan.stopping = choose_stopping(parameters, options, facts);
  plan.hold_out_share = parameters.validation_fraction.value_or(0.1);
  plan.learning_rate = parameters.learning_rate.value_or(automatic && !large ? 0.06 : 0.1);
  plan.subsample = parameters.subsample.value_or(samples ? 0.8 : 1);
  // Among thousands of levels the signal lies in small groups of rows, which only large trees reach.
  const bool fine = automatic && !large && facts.many_levels;
  plan.feature_share = samples && facts.features > 3 ? (fine ? 0.35 : 0.5) : 1;
  plan.max_leaves = choose_max_leaves(parameters, fine ? 127 : automatic && large ? 63 : 31);
  const std::uint64_t leaf_rows = fine ? 2 : automatic ? 5 : 10;
  plan.min_leaf_rows = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(facts.rows / 20, 1, leaf_rows));
  plan.l2 = parameters.l2_regularization.value_or(samples ? facts.typical_weight : 0);
  plan.level_rules = {.min_rows = 2, .smoothing_rows = 200, .cost = fine ? 2.0 : 4.0};
  if (parameters.task == Task::classification && parameters.step == Step::newton) {
    // Rows that are already predicted with near certainty have nothing more to teach.
    plan.min_hessian = 1e-3 * facts.typical_weight;
    plan.negligible_gain = 1e-2 * facts.typical_weight;
  }
  plan_rounds(parameters, plan);
  return plan;
}

}  // namespace hornbeam
