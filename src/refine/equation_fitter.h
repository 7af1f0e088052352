// One node's equation in a model tree, in three steps.
//
// 1. Least squares, keeping only the terms that explain more than chance would.
// 2. Smoothing toward the parent's equation. M5 gives the parent the say of 15 rows; here that shrinks with
//    the ratio of the node's error to the parent's, so an equation that is plainly right stays as it is.
// 3. Dropping the inherited terms that have become too slight to matter.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/least_squares.h"
#include "criterion/node_rows.h"
#include "data/ranks.h"
#include "hornbeam/tree.h"

namespace hornbeam {

class EquationFitter {
 public:
  struct Run {
    std::size_t begin = 0;  // among the rows
    std::size_t end = 0;
    double mean = 0;  // of the target
    double observations = 0;
  };

  // `features` are numeric and ascend. `rows` are in their final order, in which each node's are one run.
  EquationFitter(const RankedTable& table, std::vector<std::uint32_t> features, const NodeRows& rows);

  // `parent` is null for the root.
  Equation fit(const Run& node, const Equation* parent);
  // Of the last equation, in total over its rows.
  double squared_error() const { return squared_error_; }

 private:
  void measure_columns(const Run& node);
  void add_up_products(const Run& node);
  void select_terms(double observations);
  void smooth(const Run& node, const Equation& parent);
  Equation write_out(const Run& node) const;

  std::vector<std::uint32_t> features_;
  NodeRows rows_;
  std::vector<double> cells_;  // rows × features
  bool all_finite_ = true;

  // For each feature, over the node's finite values.
  std::vector<double> lows_;
  std::vector<double> highs_;
  std::vector<double> means_;
  std::vector<double> weights_;
  std::vector<double> scales_;  // 1 over the range, or 0 for a constant

  double weight_ = 0;
  std::vector<double> block_;
  LeastSquares regression_;
  // The equation is the node's mean + offset + Σ slope × scale × (feature − its mean).
  std::vector<double> slopes_;
  std::vector<double> inherited_;
  double offset_ = 0;
  double squared_error_ = 0;
};

}  // namespace hornbeam
