#include "learn/boosting/leaf_values.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "criterion/newton.h"

namespace hornbeam {

std::vector<double> leaf_covers(const Tree& tree) {
  std::vector<double> covers(tree.values.size());
  for (std::size_t id = 0; id < tree.nodes.size(); ++id) {
    if (tree.nodes[id].is_leaf()) covers[tree.nodes[id].index()] = tree.cover[id];
  }
  return covers;
}

std::vector<double> totals_by_node(const Tree& tree, std::span<const double> by_leaf) {
  std::vector<double> totals(tree.nodes.size());
  for (std::size_t id = totals.size(); id-- > 0;) {
    const Node& node = tree.nodes[id];
    totals[id] =
        node.is_leaf() ? by_leaf[node.index()] : totals[node.first_child()] + totals[node.first_child() + 1];
  }
  return totals;
}

std::vector<double> steps_from_sums(std::span<const double> residuals, std::span<const double> hessians,
                                    double l2, bool logarithm) {
  // gbm's bound, which keeps the step of a leaf without any counts finite.
  constexpr double kLowestLogarithm = -19;
  std::vector<double> steps(residuals.size());
  for (std::size_t leaf = 0; leaf < steps.size(); ++leaf) {
    const double step = NewtonNode{residuals[leaf], hessians[leaf], l2}.free_step();
    steps[leaf] = logarithm ? std::max(std::log1p(std::max(step, -1.0)), kLowestLogarithm) : step;
  }
  return steps;
}

void keep_monotone(Tree& tree, std::span<const double> hessians, std::span<const int> directions) {
  std::vector<double> pulls(hessians.size());
  std::ranges::transform(hessians, tree.values, pulls.begin(), std::multiplies());
  const std::vector<double> node_pulls = totals_by_node(tree, pulls);
  const std::vector<double> node_hessians = totals_by_node(tree, hessians);
  const auto step = [&](std::uint32_t id) {
    return NewtonNode{node_pulls[id], node_hessians[id]}.free_step();
  };
  std::vector<StepBounds> bounds(tree.nodes.size());
  for (std::size_t id = 0; id < bounds.size(); ++id) {
    const Node& node = tree.nodes[id];
    if (node.is_leaf()) {
      tree.values[node.index()] = bounds[id].clamp(tree.values[node.index()]);
      continue;
    }
    const bool divides_values =
        node.kind() == NodeKind::threshold && node.threshold() < std::numeric_limits<double>::infinity();
    const std::uint32_t child = node.first_child();
    const auto divided =
        bounds[id].divide(divides_values ? directions[node.feature()] : 0, step(child), step(child + 1));
    std::ranges::copy(divided, bounds.begin() + child);
  }
}

// Where the hessian is near zero, as for a saturated probability or a rate far too low, the quadratic model
// asks for an absurd step. Bounding what one tree may add keeps the order of the values.
void shrink(std::span<double> steps, double learning_rate, Link link, Step step) {
  double bound = std::numeric_limits<double>::infinity();
  if (link == Link::logistic || link == Link::softmax) bound = 5;
  if (link == Link::exp && step == Step::newton) bound = 1;
  for (double& value : steps) value = std::clamp(value * learning_rate, -bound, bound);
}

}  // namespace hornbeam
