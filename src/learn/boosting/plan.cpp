#include "learn/boosting/plan.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"

namespace hornbeam {
namespace {

// Below this, every row and feature is needed in every tree.
constexpr std::uint64_t kFewestRowsToSample = 50;
// Up to this, a model errs mostly by chance, and gains from more randomness and more averaging.
constexpr std::uint64_t kMostRowsOfSmallTable = 2000;
// Beyond this, the rows place the cuts well enough that smoothing them gains little.
constexpr std::uint64_t kMostRowsToSmooth = 5000;
// Beyond this, one hold-out measures the loss well enough.
constexpr std::uint64_t kMostRowsForFolds = 15'000;
// Beyond this, averaging models gains too little for its time.
constexpr std::uint64_t kMostRowsToAverage = 60'000;
// A trial need only find how far to go, so it takes strides of so many of a refit's steps.
constexpr double kStepsPerStride = 2;

Stopping choose_stopping(const Parameters& parameters, const FitOptions& options, const TableFacts& facts) {
  const TreeCount::Rule rule = parameters.n_estimators.rule;
  if (rule == TreeCount::Rule::cv) return Stopping::folds;
  if (options.validation) return Stopping::validation_rows;
  if (parameters.validation_fraction) return Stopping::hold_out;
  if (rule == TreeCount::Rule::fixed) return Stopping::never;
  const bool asked_for_folds =
      !options.folds.empty() || parameters.cv != Parameters(Learner::boosting, parameters.task).cv;
  return asked_for_folds || facts.rows <= kMostRowsForFolds ? Stopping::folds : Stopping::hold_out;
}

bool sets_tree_size(const Parameters& parameters) {
  return parameters.interaction_depth || parameters.max_leaf_nodes || parameters.max_depth;
}

std::uint32_t given_max_leaves(const Parameters& parameters) {
  const std::uint32_t leaves = parameters.interaction_depth
                                   ? *parameters.interaction_depth + 1
                                   : parameters.max_leaf_nodes.value_or(kMostBoostedLeaves);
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
  const auto rounds_for = [](const TreeStyle& style, double distance, double fewest, double most) {
    return static_cast<std::uint32_t>(std::clamp(std::ceil(distance / style.learning_rate), fewest, most));
  };
  plan.most_rounds = counted ? parameters.n_estimators.count : rounds_for(plan.styles[0], 200, 1000, 100'000);
  for (TreeStyle& style : plan.styles) {
    style.patience =
        parameters.n_iter_no_change.value_or(counted ? plan.most_rounds : rounds_for(style, 2, 10, 2000));
  }
  if (parameters.n_iter_no_change || counted) plan.tolerance = 0;
}

BoostingPlan plain_recipe() {
  return {.tolerance = 1e-4,
          .styles = {{.learning_rate = 0.1,
                      .max_leaves = 31,
                      .level_rules = {.min_rows = 2, .smoothing_rows = 200, .cost = 4}}},
          .min_leaf_rows = 10};
}

// Up to three features are all used.
double feature_share(const TableFacts& facts, double share) {
  return facts.features > 3 ? std::max(share, 2 / static_cast<double>(facts.features)) : 1;
}

// Random cuts smooth the steps of the trees, which pays where rows are too few to place a step well.
void add_randomness(const TableFacts& facts, TreeStyle& style) {
  const bool small = facts.rows <= kMostRowsOfSmallTable;
  const auto features = static_cast<double>(facts.features);
  style.subsample = small ? 0.8 : 0.9;
  style.feature_share =
      feature_share(facts, small ? std::clamp(3 / features, 0.35, 0.5) : std::clamp(24 / features, 0.5, 0.8));
  style.random_cut_share = small ? 0.75 : facts.rows <= 10'000 ? 0.5 : 0.25;
  style.level_rules.blind_share = 0.4;
  style.level_rules.few_smoothing_rows = 20;
  style.level_rules.few_cost_per_level = 1.0 / 24;
}

// In a table of identifiers the signal lies in small groups of rows that share several of them. Only large
// trees reach those, and only if the splits on the way have not used up the residuals.
void suit_identifiers(const TableFacts& facts, TreeStyle& style) {
  style.learning_rate *= 0.5;
  style.max_leaves = 255;
  style.feature_share = feature_share(facts, 0.35);
  style.level_rules.smoothing_rows = 50;
  style.level_rules.cost = 3;
  style.level_rules.blind_share = 0.85;
}

bool mostly_identifiers(const TableFacts& facts) { return 2 * facts.many_levelled > facts.features; }

BoostingPlan accurate_recipe(const Parameters& parameters, const TableFacts& facts) {
  const Loss loss = parameters.effective_loss();
  const bool small = facts.rows <= kMostRowsOfSmallTable;
  const bool large = facts.rows > kMostRowsToAverage;
  const bool many_classes = facts.classes > 2;
  BoostingPlan plan = plain_recipe();
  TreeStyle& style = plan.styles[0];
  style.learning_rate = large ? 0.1 : 0.05;
  const double leaves = std::sqrt(static_cast<double>(facts.rows)) / (many_classes ? 2.5 : 4);
  style.max_leaves = static_cast<std::uint32_t>(std::clamp(leaves, 10.0, 63.0));
  if (!large) plan.tolerance = facts.classes > 0 ? 1e-3 : loss == Loss::squared_error ? 3e-4 : plan.tolerance;
  plan.vector_leaves = many_classes && parameters.step == Step::newton;
  plan.min_leaf_rows = 5;
  if (facts.rows < kFewestRowsToSample) return plan;
  add_randomness(facts, style);
  if (mostly_identifiers(facts)) suit_identifiers(facts, style);
  plan.l2 = (small ? 3 : large ? 10 : 1) * (many_classes ? 0.5 : 1) * facts.typical_weight;
  if (large) return plan;
  plan.refits = 2;
  // The L2 penalty tames a tiny leaf's step under these losses, but does nothing to a quantile.
  if (loss == Loss::squared_error || loss == Loss::log_loss) plan.min_leaf_rows = small ? 1 : 2;
  return plan;
}

// Trees that hardly look before they cut, whose sum is smooth.
TreeStyle smooth_style(const TableFacts& facts, TreeStyle style) {
  style.random_cut_share = 1;
  style.learning_rate *= 1.5;
  style.feature_share = feature_share(facts, 0.3);
  return style;
}

// Trees that cannot find interactions where there are none. Many rows support a few.
TreeStyle shallow_style(const TableFacts& facts, TreeStyle style) {
  const bool stumps = facts.rows <= kMostRowsToSmooth;
  style.max_leaves = stumps ? 2 : 8;
  style.learning_rate = stumps ? 0.3 : 0.2;
  style.random_cut_share = stumps ? 0.9 : 0.5;
  style.subsample = 0.5;
  style.feature_share = 1;
  return style;
}

// Which style suits a table cannot be told from its shape, and styles that err differently do best together.
void add_styles(const Parameters& parameters, const TableFacts& facts, std::vector<TreeStyle>& styles) {
  if (mostly_identifiers(facts)) return;
  if (parameters.max_bins && facts.rows <= kMostRowsToSmooth)
    styles.push_back(smooth_style(facts, styles[0]));
  if (!sets_tree_size(parameters)) styles.push_back(shallow_style(facts, styles[0]));
}

}  // namespace

BoostingPlan make_plan(const Parameters& parameters, const FitOptions& options, const TableFacts& facts) {
  const TreeCount::Rule rule = parameters.n_estimators.rule;
  const bool automatic = rule == TreeCount::Rule::automatic;
  BoostingPlan plan = automatic ? accurate_recipe(parameters, facts) : plain_recipe();
  plan.stopping = choose_stopping(parameters, options, facts);
  plan.hold_out_share = parameters.validation_fraction.value_or(facts.rows > kMostRowsToAverage ? 0.1 : 0.2);
  if (rule != TreeCount::Rule::cv && (options.validation || parameters.validation_fraction)) plan.refits = 0;
  // A weight on a model would change the rate that the user gave.
  plan.blends =
      automatic && plan.refits > 0 && !parameters.learning_rate && facts.rows >= kFewestRowsToSample;
  if (plan.blends) {
    plan.styles[0].learning_rate *= kStepsPerStride;
    add_styles(parameters, facts, plan.styles);
  }
  for (TreeStyle& style : plan.styles) {
    style.learning_rate = parameters.learning_rate.value_or(style.learning_rate);
    style.subsample = parameters.subsample.value_or(style.subsample);
    if (sets_tree_size(parameters)) style.max_leaves = given_max_leaves(parameters);
  }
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

std::vector<Part> plan_refits(const BoostingPlan& plan, std::span<const std::size_t> best_rounds,
                              std::span<const double> weights, std::size_t rounds) {
  // More rows than a trial had, and an average of models, both bear more fitting than the trial found best.
  constexpr double kFurther = 1.25;
  // A second model evens out the luck of a short one, which matters if it has a large part in the blend.
  constexpr double kLeastWeightToAverage = 0.3;
  constexpr std::size_t kMostRoundsToAverage = 250;
  std::vector<Part> parts;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0) continue;
    const bool averaged = weights[i] >= kLeastWeightToAverage && best_rounds[i] <= kMostRoundsToAverage;
    const std::size_t copies = averaged ? plan.refits : 1;
    Part part{plan.styles[i], weights[i] / static_cast<double>(copies)};
    if (plan.blends) {
      const double strides = static_cast<double>(best_rounds[i]) / static_cast<double>(rounds);
      const double steps = std::max(1.0, std::round(kStepsPerStride * strides));
      part.steps = static_cast<std::size_t>(steps);
      part.style.learning_rate *= kFurther * strides / steps;
    }
    parts.insert(parts.end(), copies, part);
  }
  return parts;
}

}  // namespace hornbeam
