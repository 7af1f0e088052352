// Every setting of every learner. A field holds the default; its row in settings.h holds the name, the range
// and the help from which validation, flags, saved settings, Python's constructors and the reference page
// come. An empty optional leaves the choice to the learner, or means "no limit".
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/task.h"

namespace hornbeam {

enum class Learner : std::uint8_t { tree, bagging, forest, boosting };

enum class Criterion : std::uint8_t {
  gini,
  entropy,
  misclassification,
  gain_ratio,
  squared_error,
  absolute_error,
  poisson,
};
enum class Splits : std::uint8_t { binary, multiway, oblique };
enum class Leaves : std::uint8_t { constant, linear };
enum class Prune : std::uint8_t { cv, none, reduced_error, pessimistic, early_stop };
enum class Select : std::uint8_t { min, one_se };
enum class PruneLoss : std::uint8_t { brier, error, deviance };
enum class Voting : std::uint8_t { soft, hard };
enum class Init : std::uint8_t { best, zero };
enum class Step : std::uint8_t { newton, gradient };
enum class Loss : std::uint8_t {
  log_loss,
  squared_error,
  absolute_error,
  huber,
  quantile,
  poisson,
  gamma,
  tweedie,
};

// How a message writes a setting: `max_depth=3` or `--max-depth 3`.
enum class Spelling : std::uint8_t { keyword, flag };

struct TreeCount {
  enum class Rule : std::uint8_t { fixed, automatic, cv };
  Rule rule = Rule::fixed;
  std::uint32_t count = 300;
  bool operator==(const TreeCount&) const = default;
};

// So many of the features or rows: a whole number is a count, and a real number a share.
struct Amount {
  enum class Rule : std::uint8_t { automatic, count, share, sqrt, log2 };
  Rule rule = Rule::automatic;
  double value = 0;
  bool operator==(const Amount&) const = default;
};

struct ClassWeight {
  bool balanced = false;
  std::map<std::string, double> by_label;
  bool operator==(const ClassWeight&) const = default;
};

struct Parameters {
  // Starts from the defaults of this learner and task.
  Parameters(Learner learner, Task task);

  Learner learner;
  Task task;

  std::optional<std::uint32_t> max_depth;
  std::optional<std::uint32_t> max_leaf_nodes;
  std::uint32_t min_samples_split = 2;
  std::optional<std::uint32_t> min_samples_leaf;  // 1 for a tree
  double min_weight_fraction_leaf = 0;
  double min_impurity_decrease = 0;
  std::vector<std::string> categorical_features;
  std::optional<std::int32_t> n_jobs;
  std::uint64_t random_state = 0;
  std::optional<bool> verbose;
  ClassWeight class_weight;
  std::optional<std::string> exposure;

  Criterion criterion = Criterion::gini;  // squared_error for regression; see `effective_criterion`
  Splits splits = Splits::binary;
  double shrink = 1;

  Leaves leaves = Leaves::constant;
  Prune prune = Prune::cv;
  std::optional<double> ccp_alpha;
  Select select = Select::min;
  PruneLoss prune_loss = PruneLoss::brier;
  std::uint32_t cv = 10;  // 5 for boosting
  std::optional<double> validation_fraction;

  TreeCount n_estimators;  // automatic for boosting
  Amount max_features;     // sqrt for a classification forest; a share of 1 for bagging
  Amount max_samples;
  bool quantiles = false;
  Voting voting = Voting::soft;

  std::optional<std::uint32_t> interaction_depth;
  std::optional<double> learning_rate;
  std::optional<double> subsample;
  std::optional<double> l2_regularization;
  std::optional<std::uint32_t> max_bins = 255;
  std::optional<std::uint32_t> n_iter_no_change;
  Init init = Init::best;
  Step step = Step::newton;
  Loss loss = Loss::log_loss;  // squared_error for regression; see `effective_loss`
  double quantile = 0.5;
  std::optional<double> huber_delta;
  double tweedie_power = 1.5;
  std::map<std::string, double> monotonic_cst;

  // An exposure turns the default, squared error, into Poisson.
  Criterion effective_criterion() const {
    return exposure && criterion == Criterion::squared_error ? Criterion::poisson : criterion;
  }
  Loss effective_loss() const { return exposure && loss == Loss::squared_error ? Loss::poisson : loss; }

  // Whether fitting can use the caller's folds, and the caller's validation rows.
  bool takes_folds() const;
  bool takes_validation() const;

  // Throws a usage error for a value out of range, or for a setting that cannot apply beside the others.
  void validate(Spelling spelling = Spelling::keyword) const;
};

}  // namespace hornbeam
