// Which model, and why: six *contenders*, from a constant to boosting, cross-validated on the same folds.
// Each is fitted, tuning and all, on a fold's training rows alone. Since all are judged on the same rows,
// their differences are known far better than their losses, and the verdict rests on those.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "hornbeam/fit.h"
#include "hornbeam/linear.h"
#include "hornbeam/metrics.h"

namespace hornbeam {

struct CompareOptions {
  std::vector<Fold> folds;   // in place of `cv` random ones; no row may be tested twice
  bool keep_models = false;  // refit every learner on all rows, not just those that the report shows
  Monitor monitor;
};

// One contender's loss less another's, with its paired 95% interval.
struct Difference {
  double value = 0;
  double low = 0;
  double high = 0;

  bool beyond_noise() const { return low > 0 || high < 0; }
};

struct Contender {
  std::string name;         // "constant", "linear", "tree", "bagging", "forest" or "boosting"
  std::string description;  // "logistic regression", "100 trees"
  double loss = 0;          // the Brier score, RMSE or Poisson deviance over all tested rows
  double standard_error = 0;
  Difference from_best;
  Difference from_linear;
  Evaluation evaluation;
};

struct ModelComparison {
  // Positions among the contenders. From the tree on they are the *learners*.
  static constexpr std::size_t kConstant = 0;
  static constexpr std::size_t kLinear = 1;
  static constexpr std::size_t kTree = 2;

  std::string metric;
  std::size_t rows = 0;
  std::size_t folds = 0;
  std::uint64_t random_state = 0;
  std::vector<Contender> contenders;  // in the order of the names above
  std::size_t best = 0;               // the lowest loss; the simplest among equals
  bool trees_win = false;             // the best is made of trees, and beats both baselines beyond noise
  std::size_t best_learner = kTree;   // the same among those made of trees
  Notices notices;
  std::vector<Parameters> settings;  // of each learner

  // Fitted on all rows, by position: the tree, the best learner, and with `keep_models` all four.
  std::map<std::size_t, std::shared_ptr<const Model>> models;
  LinearModel linear;

  // A copy of some rows for the report's charts, with the best contender's cross-validated predictions.
  Dataset examples;
  std::vector<double> example_predictions;
};

// `settings` are a tree's, of which only those that concern every learner may be set: `exposure`, a Poisson
// `criterion`, `categorical_features`, `random_state` and `n_jobs`; and `cv`, as the number of folds.
ModelComparison compare(const Dataset& data, const Parameters& settings, const CompareOptions& options = {});

}  // namespace hornbeam
