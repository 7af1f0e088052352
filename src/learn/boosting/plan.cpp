#include "learn/boosting/plan.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"

namespace hornbeam {
namespace {

// Beyond this, one hold-out measures the loss well enough, and averaging models gains little.
constexpr std::uint64_t kMostRowsForFolds = 60'000;
// Below this, every row and feature is needed in every tree.
constexpr std::uint64_t kFewestRowsToSample = 50;
// Up to this, a model errs mostly by chance, and gains from more randomness and more averaging.
constexpr std::uint64_t kMostRowsOfSmallTable = 2000;

Stopping choose_stopping(const Parameters& parameters, const FitOptions& options, const TableFacts& facts) {
  const TreeCount::Rule rule = parameters.n_estimators.rule;
  if (rule == TreeCount::Rule::cv) return Stopping::folds_then_refit;
  if (options.validation) return Stopping::validation_rows;
  if (parameters.validation_fraction) return Stopping::hold_out;
  if (rule == TreeCount::Rule::fixed) return Stopping::never;
  const bool asked_for_folds =
      !options.folds.empty() || parameters.cv != Parameters(Learner::boosting, parameters.task).cv;
  return asked_for_folds || facts.rows <= kMostRowsForFolds ? Stopping::folds_then_refit : Stopping::hold_out;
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
  if (parameters.n_iter_no_change || counted) plan.tolerance = 0;
}

BoostingPlan plain_recipe() {
  return {.tolerance = 1e-4,
          .learning_rate = 0.1,
          .max_leaves = 31,
          .min_leaf_rows = 10,
          .level_rules = {.min_rows = 2, .smoothing_rows = 200, .cost = 4}};
}

// Random cuts smooth the steps of the trees, which pays where rows are too few to place a step well.
void add_randomness(const TableFacts& facts, BoostingPlan& plan) {
  const bool small = facts.rows <= kMostRowsOfSmallTable;
  const auto features = static_cast<double>(facts.features);
  const bool middling = !small && facts.rows <= kMostRowsForFolds;
  plan.subsample = middling ? 0.9 : 0.8;
  const double feature_share = small      ? std::clamp(3 / features, 0.35, 0.5)
                               : middling ? std::clamp(24 / features, 0.5, 0.8)
                                          : 0.5;
  if (features > 3) plan.feature_share = feature_share;
  plan.random_cut_share = small                             ? 0.75
                          : facts.rows <= 10'000            ? 0.5
                          : facts.rows <= kMostRowsForFolds ? 0.25
                                                            : 0;
  plan.refits = small ? 4 : 2;
  plan.l2 = (small ? 3 : 1) * (facts.classes > 2 ? 0.5 : 1) * facts.typical_weight;
  plan.level_rules.few_smoothing_rows = 20;
  plan.level_rules.few_cost_per_level = 1.0 / 24;
}

BoostingPlan accurate_recipe(Loss loss, const TableFacts& facts) {
  const bool large = facts.rows > kMostRowsForFolds;
  const bool many_classes = facts.classes > 2;
  BoostingPlan plan = plain_recipe();
  // Each class costs a tree a round, and so more classes take longer strides.
  const double class_rate = std::min(0.25, 0.02 + 0.01 * static_cast<double>(facts.classes));
  plan.learning_rate = std::max(large ? 0.1 : 0.05, class_rate);
  if (!large) plan.tolerance = facts.classes > 0 ? 1e-3 : loss == Loss::squared_error ? 3e-4 : plan.tolerance;
  const double leaves = std::sqrt(static_cast<double>(facts.rows)) / (many_classes ? 2.5 : 4);
  plan.max_leaves = static_cast<std::uint32_t>(std::clamp(leaves, 10.0, 63.0));
  plan.min_leaf_rows = 5;
  if (facts.rows < kFewestRowsToSample) return plan;
  add_randomness(facts, plan);
  if (large) return plan;
  // The L2 penalty tames a tiny leaf's step under these losses, but does nothing to a quantile.
  if (loss == Loss::squared_error || loss == Loss::log_loss)
    plan.min_leaf_rows = facts.rows <= kMostRowsOfSmallTable ? 1 : 2;
  // In a table of identifiers the signal lies in small groups of rows, which only large trees reach.
  if (2 * facts.many_levelled > facts.features) {
    plan.learning_rate *= 0.5;
    plan.max_leaves = 127;
    plan.level_rules.cost = 2;
    if (facts.features > 3) plan.feature_share = 0.35;
  }
  return plan;
}

}  // namespace

BoostingPlan make_plan(const Parameters& parameters, const FitOptions& options, const TableFacts& facts) {
  const bool automatic = parameters.n_estimators.rule == TreeCount::Rule::automatic;
  BoostingPlan plan = automatic ? accurate_recipe(parameters.effective_loss(), facts) : plain_recipe();
  plan.stopping = choose_stopping(parameters, options, facts);
  plan.hold_out_share = parameters.validation_fraction.value_or(0.1);
  // More rows than a fold had, and an average of models, both bear more fitting than the folds found best.
  plan.refit_learning_rate = parameters.learning_rate.value_or(plan.learning_rate * (automatic ? 1.25 : 1));
  plan.learning_rate = parameters.learning_rate.value_or(plan.learning_rate);
  plan.subsample = parameters.subsample.value_or(plan.subsample);
  plan.max_leaves = choose_max_leaves(parameters, plan.max_leaves);
  plan.min_leaf_rows =
      static_cast<std::uint32_t>(std::clamp<std::uint64_t>(facts.rows / 20, 1, plan.min_leaf_rows));
  plan.l2 = parameters.l2_regularization.value_or(plan.l2);
  if (parameters.task == Task::classification && parameters.step == Step::newton) {
    // Rows that are already predicted with near certainty have nothing more to teach.
    plan.min_hessian = 1e-3 * facts.typical_weight;
    plan.negligible_gain = 1e-2 * facts.typical_weight;
  }
  plan_rounds(parameters, plan);
  return plan;
}

}  // namespace hornbeam
