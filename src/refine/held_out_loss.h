// What a row that a tree has not seen would lose at each node on its way down, were that node a leaf.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "data/targets.h"
#include "hornbeam/tree.h"
#include "loss/deviance.h"
#include "refine/node_values.h"

namespace hornbeam {

// The same loss as the nodes' risk.
class NodeLoss {
 public:
  NodeLoss(const Tree& tree, const Estimation& estimation);

  // `features` is the row as the routing rule takes it, and `row` its place in `targets`.
  template <class Row>
  double operator()(std::uint32_t node, const Row& features, const Targets& targets, std::size_t row) const {
    if (is_for_classes(score_)) return of_class(node, static_cast<std::uint32_t>(targets.values[row]));
    const double value = tree_.equations.empty() ? tree_.values[node] : tree_.equations[node].value(features);
    if (score_ == Score::poisson) {
      return poisson_deviance(targets.values[row], std::max(value, least_rate_) * targets.exposure(row));
    }
    const double error = targets.values[row] - value;
    return score_ == Score::absolute_error ? std::abs(error) : error * error;
  }

  bool misclassifies(std::uint32_t node, std::uint32_t label) const {
    return classes_[node].likeliest != label;
  }

 private:
  struct ClassSummary {
    double squared_shares = 0;
    std::uint32_t likeliest = 0;
  };
  double of_class(std::uint32_t node, std::uint32_t label) const;

  const Tree& tree_;
  Score score_;
  PruneLoss class_loss_;
  double least_rate_;
  std::vector<ClassSummary> classes_;
};

// Calls visit(node) for the root, and for each further node down to the row's leaf.
template <class Row, class Visit>
void walk_down(const Tree& tree, const Row& features, const Visit& visit) {
  for (std::uint32_t at = 0;; at = tree.nodes[at].first_child() + tree.child(tree.nodes[at], features)) {
    visit(at);
    if (tree.nodes[at].is_leaf()) return;
  }
}

}  // namespace hornbeam
