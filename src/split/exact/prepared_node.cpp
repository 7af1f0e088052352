#include "split/exact/prepared_node.h"

#include <numeric>

namespace hornbeam {

bool PreparedNode::prepare(const NodeRows& node_rows, Score score, const LeafMinimums& least,
                           Kernel& kernel) {
  rows = node_rows;
  bool impure = false;
  if (is_for_classes(score)) {
    impure = prepare_classes(score, kernel);
  } else if (score == Score::absolute_error) {
    impure = prepare_absolute_error();
  } else {
    impure = kernel.tally_sums(rows, score, tallies);
  }
  minimums = {least.rows, least.weight > 0 ? least.weight / tallies.weight_unit : 0};
  return impure;
}

bool PreparedNode::prepare_classes(Score score, Kernel& kernel) {
  if (score == Score::gini && classes_ == 2) return prepare_two_class_gini(rows, kernel);
  const auto present = class_tallier_.find_classes(rows);
  if (present.size() == 1) return false;
  if (present.size() > 2 || score != Score::gini) {
    class_tallier_.tally(rows, score, tallies);
    return true;
  }
  NodeRows relabelled = rows;
  relabelled.values = indicators_.room_for(rows.size);
  const double higher = present[1];
  for (std::size_t i = 0; i < rows.size; ++i) relabelled.values[i] = rows.values[i] == higher ? 1 : 0;
  return prepare_two_class_gini(relabelled, kernel);
}

bool PreparedNode::prepare_two_class_gini(const NodeRows& zeros_and_ones, Kernel& kernel) {
  if (!kernel.tally_sums(zeros_and_ones, Score::squared_error, tallies)) return false;
  tallies.gain_unit *= 2;
  return true;
}

bool PreparedNode::prepare_absolute_error() {
  value_order.assign(rows);
  tallies.score = Score::absolute_error;
  tallies.rows = std::accumulate(rows.counts, rows.counts + rows.size, 0.0);
  tallies.weight = value_order.total_weight;
  tallies.impurity = value_order.total_cost;
  tallies.noise_floor = 1e-11 * tallies.impurity;
  tallies.gain_unit = 1;
  tallies.weight_unit = 1;
  return tallies.impurity > 0;
}

}  // namespace hornbeam
