// Losses of several models on the same rows, with the noise in each and in their differences.
#pragma once

#include <cstddef>
#include <vector>

#include "hornbeam/compare.h"
#include "loss/metrics.h"

namespace hornbeam {

class PairedLosses {
 public:
  // `folds` is the number of folds that made the predictions.
  explicit PairedLosses(std::size_t folds);

  // Models are numbered in the order in which they are added, and must all predict the same rows.
  void add(const Scored& scored);

  // By the parameters' main metric: the Brier score, RMSE or Poisson deviance.
  double loss(std::size_t model) const;
  double standard_error(std::size_t model) const;
  Difference difference(std::size_t model, std::size_t other) const;

 private:
  double mean(const std::vector<double>& by_row) const;
  double error_of_mean(const std::vector<double>& by_row) const;

  double inflation_;
  bool rooted_ = false;
  // What one row can move a Brier score by. With a rare class the rows at hand may all agree by chance, and
  // their spread then understates the noise.
  double one_row_ = 0;
  std::vector<double> weights_;              // they add up to one
  std::vector<std::vector<double>> losses_;  // by model, then by row
};

}  // namespace hornbeam
