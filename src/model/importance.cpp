#include "model/importance.h"

#include <numeric>

#include "model/node_lists.h"

namespace hornbeam {

void add_gain(const Tree& tree, std::uint32_t split, double gain, std::span<double> by_feature) {
  const Node& node = tree.nodes[split];
  if (node.kind() != NodeKind::oblique) {
    by_feature[node.feature()] += gain;
    return;
  }
  const auto& terms = tree.projections[node.index()].terms;
  for (const auto& term : terms) by_feature[term.feature] += gain / static_cast<double>(terms.size());
}

void add_gains(const Tree& tree, std::span<const double> gains, std::span<double> by_feature) {
  const NodeLists nodes(tree);
  for (const std::uint32_t split : nodes.splits) add_gain(tree, split, gains[split], by_feature);
}

std::vector<double> as_shares(std::vector<double> by_feature) {
  const double total = std::accumulate(by_feature.begin(), by_feature.end(), 0.0);
  if (total > 0) {
    for (double& share : by_feature) share /= total;
  }
  return by_feature;
}

}  // namespace hornbeam
