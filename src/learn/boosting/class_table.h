// Each row's class probabilities, for trees whose leaves hold a step for every class. A tree multiplies a
// row's probabilities by the exponentials of its leaf's steps, so a round takes no exponential for each row
// and class, as scores would need.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "learn/boosting/by_leaf.h"

namespace hornbeam {

class ClassTable {
 public:
  // Borrows the targets, which are the classes' positions.
  ClassTable(std::span<const double> targets, std::size_t classes);

  void start(IndexRange rows, std::span<const double> scores);
  // `steps` are by leaf, then class.
  void add_steps(IndexRange rows, const std::uint16_t* leaf_of_row, std::span<const double> steps);
  std::span<const double> of_row(std::size_t row) const { return {&cells_[row * stride_], classes_}; }

  // Splits are searched on one number a row, so each tree learns to tell a random group of classes from the
  // rest. The group has a 1 for each class in it, and always holds the round's own class.
  std::vector<double> draw_group(std::size_t round, std::uint64_t key) const;
  // The derivatives of the log loss, by a step that the group's classes take together. The outputs, like
  // those of `losses`, begin at the first of the rows.
  void derivatives(IndexRange rows, std::span<const double> group, double* residuals, double* hessians) const;
  void losses(IndexRange rows, double* losses) const;

  // Each class's Newton step in each leaf. All members of the team call this together.
  std::vector<double> leaf_steps(const LeafRows& rows, const RowValues& weights, double l2) const;

 private:
  std::span<const double> targets_;
  std::size_t classes_;
  std::size_t stride_;  // whole vectors, filled up with zeros
  Buffer<double> cells_;
};

}  // namespace hornbeam
