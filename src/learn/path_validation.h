// Cross-validating a pruning path. Each fold's tree is grown once, and one pass of its held-out rows scores
// every λ: a node is the row's leaf for just the λ between its own collapse and its parent's.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hornbeam/model.h"
#include "learn/training_set.h"

namespace hornbeam {

// Weighted sums over held-out rows.
struct LossSums {
  double loss = 0;
  double squared_loss = 0;
  double errors = 0;  // for classes

  void add(const LossSums& other, double sign = 1) {
    loss += sign * other.loss;
    squared_loss += sign * other.squared_loss;
    errors += sign * other.errors;
  }
};

// What one fold's held-out rows say, in a form that needs neither its tree nor the path.
struct FoldLosses {
  // From this λ on, the sums change by so much.
  struct Change {
    double alpha = 0;
    LossSums sums;
  };
  std::vector<Change> changes;
  double weight = 0;
  std::size_t rows = 0;
};

FoldLosses score_fold(const Tree& tree, const TrainingSet& set, const Estimation& estimation,
                      std::span<const std::uint32_t> test_rows);

// Fills in each step's cross-validated loss and its standard error, and returns each step's error rate.
std::vector<double> pool_folds(std::span<const FoldLosses> folds, std::span<PruningStep> path);

// The smallest tree with the least loss, or with a loss within one standard error of the least.
std::size_t choose_step(std::span<const PruningStep> path, Select select);

}  // namespace hornbeam
