// The rows of the parameter table. Help is read both beside a flag and in a docstring, so it spells no
// other setting's value in either's syntax.
#include "base/setting_fields.h"
#include "hornbeam/settings.h"

namespace hornbeam {
namespace {

using P = Parameters;
using Rows = std::vector<Setting>;

constexpr Estimators both_tasks(Learner learner) {
  return estimator_bit(learner, Task::classification) | estimator_bit(learner, Task::regression);
}
constexpr Estimators kTrees = both_tasks(Learner::tree);
constexpr Estimators kSampledForests = both_tasks(Learner::forest);
constexpr Estimators kForests = both_tasks(Learner::bagging) | kSampledForests;
constexpr Estimators kBoosting = both_tasks(Learner::boosting);
constexpr Estimators kAll = kTrees | kForests | kBoosting;
constexpr Estimators kClassifiers = 0b01010101;
constexpr Estimators kRegressors = 0b10101010;
static_assert((estimator_bit(Learner::forest, Task::classification) & kClassifiers) != 0);

constexpr double kMostCount = std::numeric_limits<std::int32_t>::max();
constexpr Range kPositive{.low_excluded = true};
constexpr Range kShare{.high = 1, .low_excluded = true};
constexpr Range kInsideUnit{.high = 1, .low_excluded = true, .high_excluded = true};
constexpr Range kTreeCount{1, 1'000'000};

constexpr Range count_from(double low) { return {low, kMostCount}; }

template <auto Field>
Setting row(std::string_view name, Estimators estimators, Domain domain, std::string_view help) {
  return {name,
          estimators,
          std::move(domain),
          help,
          [](const P& p) { return fields::value_of(p.*Field); },
          [](P& p, const Value& value) { fields::assign(p.*Field, value); }};
}

// The words of an enumeration, or those from `first` to `last`.
template <class Enum>
Domain choice(Enum first, std::optional<std::type_identity_t<Enum>> last = {}) {
  const auto all = fields::words_of(first);
  const auto end = last ? all.begin() + static_cast<int>(*last) + 1 : all.end();
  return {.words = {all.begin() + static_cast<int>(first), end}};
}

Setting unsaved(Setting setting) {
  setting.saved = false;
  return setting;
}

Setting max_features_row() {
  return {"max_features",
          kSampledForests | kBoosting,
          {.words = {"auto", "sqrt", "log2"}, .whole = count_from(1), .real = kShare, .none = true},
          "How many features, drawn at random, a split may choose from: a count, or with a decimal point a "
          "share. None takes all.",
          [](const P& p) { return fields::value_of(p.max_features, std::string("auto")); },
          [](P& p, const Value& value) { p.max_features = fields::amount_of(value, std::string("auto")); }};
}

Setting max_samples_row() {
  return {"max_samples",
          kForests,
          {.whole = count_from(1), .real = kShare, .none = true},
          "How many rows each tree draws, with replacement: a count, or with a decimal point a share. None "
          "draws as many as there are.",
          [](const P& p) { return fields::value_of(p.max_samples, {}); },
          [](P& p, const Value& value) { p.max_samples = fields::amount_of(value, {}); }};
}

Rows ensemble_rows() {
  return {
      row<&P::n_estimators>("n_estimators", kForests, {.whole = kTreeCount}, "The number of trees."),
      row<&P::n_estimators>(
          "n_estimators", kBoosting, {.words = {"auto", "cv"}, .whole = kTreeCount},
          "The number of rounds. With auto, boosting stops once the held-out loss stops falling. With cv, "
          "cross-validation chooses the count, and the model is then fitted to all rows."),
      max_features_row(),
      max_samples_row(),
      row<&P::voting>("voting", kForests & kClassifiers, choice(Voting::soft),
                      "Whether to average the trees' class shares (soft) or to count each tree's most "
                      "frequent class (hard)."),
      row<&P::quantiles>("quantiles", kForests & kRegressors, {.boolean = true},
                         "Keep the targets in each leaf, so that the model can predict quantiles."),
  };
}

Rows boosting_rows() {
  return {
      row<&P::learning_rate>("learning_rate", kBoosting, {.real = kPositive, .none = true},
                             "The factor by which each tree is shrunk. None chooses it from the data."),
      row<&P::interaction_depth>(
          "interaction_depth", kBoosting, {.whole = Range{1, kMostCount - 1}, .none = true},
          "The splits in each tree, which has one leaf more; 1 gives an additive model. None leaves the size "
          "to the limit on leaves."),
      row<&P::subsample>("subsample", kBoosting, {.real = kShare, .none = true},
                         "The share of the rows that each round draws. None chooses it from the data."),
      row<&P::l2_regularization>("l2_regularization", kBoosting, {.real = Range{}, .none = true},
                                 "The penalty on squared leaf values. None chooses it from the data."),
      row<&P::max_bins>(
          "max_bins", kBoosting, {.whole = Range{2, 255}, .none = true},
          "The most bins into which a numeric feature is cut. None searches every value exactly."),
      row<&P::n_iter_no_change>("n_iter_no_change", kBoosting, {.whole = count_from(1), .none = true},
                                "Stop after so many rounds without a better held-out loss. None chooses it "
                                "from the learning rate."),
      row<&P::init>("init", kBoosting, choice(Init::best),
                    "Start from the best constant, or from zero as the textbook does."),
      row<&P::step>(
          "step", kBoosting, choice(Step::newton),
          "Newton steps use the loss's curvature. Gradient steps split by least squares on the residuals, "
          "with the leaf formulas of R's gbm."),
      row<&P::monotonic_cst>("monotonic_cst", kBoosting, {.mapping = Range{-1, 1}, .none = true},
                             "Columns along which the prediction may only rise (1) or only fall (-1)."),
  };
}

Rows loss_rows() {
  constexpr Estimators kWho = kBoosting & kRegressors;
  return {
      row<&P::loss>("loss", kBoosting & kClassifiers, choice(Loss::log_loss, Loss::log_loss),
                    "The loss that boosting lowers."),
      row<&P::loss>("loss", kWho, choice(Loss::squared_error), "The loss that boosting lowers."),
      row<&P::quantile>("quantile", kWho, {.real = kInsideUnit},
                        "The quantile that the quantile loss aims at."),
      row<&P::huber_delta>(
          "huber_delta", kWho, {.real = kPositive, .none = true},
          "The residual beyond which the Huber loss is linear. None chooses it from the data."),
      row<&P::tweedie_power>("tweedie_power", kWho, {.real = Range{1, 2, true, true}},
                             "The variance power of the Tweedie loss, between Poisson's 1 and Gamma's 2."),
  };
}

Rows splitting_rows() {
  constexpr Estimators kWho = kTrees | kForests;
  return {
      row<&P::criterion>("criterion", kWho & kClassifiers, choice(Criterion::gini, Criterion::gain_ratio),
                         "The measure by which splits are compared."),
      row<&P::criterion>("criterion", kWho & kRegressors, choice(Criterion::squared_error),
                         "The measure by which splits are compared."),
      row<&P::splits>(
          "splits", kWho, choice(Splits::binary),
          "Two branches on one feature (binary), a branch for each level of a category (multiway), or two "
          "branches on a weighted sum of numeric features (oblique)."),
      row<&P::leaves>("leaves", kTrees & kRegressors, choice(Leaves::constant),
                      "A number in each leaf, or a least-squares equation (a model tree)."),
      row<&P::shrink>(
          "shrink", kWho & kRegressors, {.real = Range{}},
          "The coefficient of variation of the prior that draws Poisson rates toward the overall rate, as in "
          "rpart, so that no leaf predicts zero. 0 turns it off."),
  };
}

Rows pruning_rows() {
  return {
      row<&P::prune>(
          "prune", kTrees & kClassifiers, choice(Prune::cv),
          "How the tree is cut back: by cross-validated cost complexity, not at all, on held-out rows, by "
          "C4.5's estimate of error, or by stopping when the held-out error rises."),
      row<&P::prune>(
          "prune", kTrees & kRegressors, {.words = {"cv", "none", "reduced_error", "early_stop"}},
          "How the tree is cut back: by cross-validated cost complexity, not at all, on held-out rows, or by "
          "stopping when the held-out error rises."),
      row<&P::ccp_alpha>("ccp_alpha", kTrees, {.real = Range{}, .none = true},
                         "Prune at this cost per leaf, in units of pruning loss per row. None leaves it to "
                         "cross-validation."),
      row<&P::select>("select", kTrees, choice(Select::min),
                      "Keep the tree with the least cross-validated loss, or the smallest within one "
                      "standard error of it."),
      row<&P::prune_loss>("prune_loss", kTrees & kClassifiers, choice(PruneLoss::brier),
                          "The loss that pruning weighs against size: Brier score, error rate or deviance."),
      row<&P::cv>("cv", kTrees | kBoosting, {.whole = count_from(2)},
                  "The number of cross-validation folds."),
      row<&P::validation_fraction>("validation_fraction", kTrees | kBoosting,
                                   {.real = kInsideUnit, .none = true},
                                   "The share of the rows to hold out where no validation rows are given. "
                                   "None leaves it to the learner."),
  };
}

Rows limit_rows() {
  return {
      row<&P::max_depth>("max_depth", kAll, {.whole = count_from(1), .none = true},
                         "The most splits on the way from the root to a leaf. None sets no limit."),
      row<&P::max_leaf_nodes>(
          "max_leaf_nodes", kAll, {.whole = count_from(2), .none = true},
          "The most leaves in a tree, which then grows best split first. None sets no limit, except that "
          "boosting chooses one."),
      row<&P::min_samples_split>("min_samples_split", kAll, {.whole = count_from(2)},
                                 "The fewest rows that a node needs to be split."),
      row<&P::min_samples_leaf>("min_samples_leaf", kTrees, {.whole = count_from(1)},
                                "The fewest rows in a leaf."),
      row<&P::min_samples_leaf>("min_samples_leaf", kForests | kBoosting,
                                {.whole = count_from(1), .none = true},
                                "The fewest rows in a leaf. None leaves it to the learner."),
      row<&P::min_weight_fraction_leaf>("min_weight_fraction_leaf", kAll, {.real = Range{0, 0.5}},
                                        "The least share of the total weight in a leaf."),
      row<&P::min_impurity_decrease>(
          "min_impurity_decrease", kAll, {.real = Range{}},
          "The least gain for which a node is split: its fall in impurity times its share of the weight."),
  };
}

Rows common_rows() {
  return {
      row<&P::categorical_features>("categorical_features", kAll, {.columns = true, .none = true},
                                    "Further columns to read as categories, such as numeric codes."),
      row<&P::class_weight>("class_weight", kClassifiers,
                            {.words = {"balanced"}, .mapping = Range{}, .none = true},
                            "A factor on the weight of each class's rows. With balanced, every class weighs "
                            "the same in total."),
      row<&P::exposure>(
          "exposure", kRegressors, {.column = true, .none = true},
          "The column that holds each row's exposure, such as years insured. It implies Poisson, and "
          "predictions are then expected counts."),
      row<&P::random_state>(
          "random_state", kAll, {.whole = Range{}},
          "The seed of every random choice. It gives the same model on any number of threads."),
      unsaved(row<&P::n_jobs>(
          "n_jobs", kAll, {.whole = Range{-kMostCount, kMostCount}, .none = true},
          "The number of threads. None or -1 takes every core that the process may use, -2 all but one.")),
      unsaved(row<&P::verbose>(
          "verbose", kAll, {.boolean = true, .none = true},
          "Whether to show progress. None shows it on long work at a terminal or in a notebook.")),
  };
}

}  // namespace

std::span<const Setting> all_settings() {
  static const Rows kTable = [] {
    Rows table;
    for (const auto group :
         {ensemble_rows, boosting_rows, loss_rows, splitting_rows, pruning_rows, limit_rows, common_rows}) {
      std::ranges::move(group(), std::back_inserter(table));
    }
    return table;
  }();
  return kTable;
}

}  // namespace hornbeam
