// A node made ready for searching: what all of its features share, and several threads may read.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "base/buffer.h"
#include "criterion/absolute_error.h"
#include "criterion/class_tallies.h"
#include "criterion/node_rows.h"
#include "criterion/tallies.h"
#include "split/exact/kernel.h"

namespace hornbeam {

class ListedNode;

class PreparedNode {
 public:
  explicit PreparedNode(std::size_t classes) : classes_(classes), class_tallier_(classes) {}

  // Returns false for a pure node.
  bool prepare(const NodeRows& node_rows, Score score, const LeafMinimums& least, Kernel& kernel);

  bool has_tallies() const { return tallies.score != Score::absolute_error; }
  Bar bar(double to_beat) const { return {minimums, to_beat}; }
  // How many observations the node stands for. Weights count as repeats, but light ones do not make the rows
  // fewer than they are, and an exposure is no weight.
  double observations() const {
    return tallies.score == Score::poisson ? tallies.rows
                                           : std::max(tallies.rows, tallies.weight * tallies.weight_unit);
  }
  std::size_t table_classes() const { return classes_; }

  NodeRows rows;
  Tallies tallies;                     // for absolute error, the totals alone
  ValueOrder value_order;              // for absolute error only
  LeafMinimums minimums;               // in the node's units
  bool charges_levels = true;          // see subset_search.h
  const ListedNode* listed = nullptr;  // where the table has listed columns, and the score has tallies

 private:
  bool prepare_classes(Score score, Kernel& kernel);
  bool prepare_two_class_gini(const NodeRows& zeros_and_ones, Kernel& kernel);
  bool prepare_absolute_error();

  std::size_t classes_;
  ClassTallier class_tallier_;
  Buffer<double> indicators_;
};

}  // namespace hornbeam
