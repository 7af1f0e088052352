#include "model/importance.h"

#include <numeric>

namespace hornbeam {

void add_gains(const Tree& tree, std::span<const double> gains, std::span<double> by_feature) {
  for (std::size_t at = 0; at < tree.nodes.size(); ++at) {
    const Node& node = tree.nodes[at];
    if (node.kind() == NodeKind::oblique) {
      const auto& terms = tree.projections[node.index()].terms;
      for (const auto& term : terms)
        by_feature[term.feature] += gains[at] / static_cast<double>(terms.size());
    } else if (!node.is_leaf()) {
      by_feature[node.feature()] += gains[at];
    }
  }
}

std::vector<double> as_shares(std::vector<double> by_feature) {
  const double total = std::accumulate(by_feature.begin(), by_feature.end(), 0.0);
  if (total > 0) {
    for (double& share : by_feature) share /= total;
  }
  return by_feature;
}

}  // namespace hornbeam
