// A smooth stand-in for an oblique split, which unlike the split has a gradient to follow:
//
//   response ≈ level + height × factor × s(bias + Σ slope × column),   s(t) = t / √(1 + t²)
//
// It is fitted by Gauss-Newton steps. The slopes grow as the boundary becomes clear, so the rows near it come
// to decide everything. Each row's factor is 1, or the value of a second step that crosses this one.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "base/least_squares.h"
#include "hornbeam/tree.h"
#include "split/oblique/node_sample.h"

namespace hornbeam {

class SoftStep {
 public:
  struct Term {
    std::size_t column = 0;
    double slope = 0;
  };

  explicit SoftStep(const NodeSample& sample) : sample_(sample) {}

  void start(std::vector<Term> terms, double bias);
  void cross_with(const SoftStep& other);
  void fit();
  // Adds the most helpful column and fits again, if that lowers the loss by `price` rows' worth.
  bool add_term(double price);

  double loss() const { return loss_; }  // in total; that of a constant is the number of observations
  // The boundary in the features' own units, with the weightiest term first.
  Projection projection() const;

 private:
  struct Shape {
    double level = 0;
    double height = 0;
    double bias = 0;
    std::vector<Term> terms;
  };

  void take(Shape shape);
  Shape moved(const Shape& from, double share) const;
  void solve_for_move();
  std::optional<std::size_t> most_helpful_column(double least_gain);

  const NodeSample& sample_;
  Shape shape_;
  double loss_ = 0;
  // For each row.
  std::vector<double> factors_;
  std::vector<double> sums_;
  std::vector<double> steps_;
  std::vector<double> gradients_;  // of the fitted value, by the sum
  std::vector<double> residuals_;

  LeastSquares move_;
  std::vector<double> block_;
};

}  // namespace hornbeam
