#include "refine/subtree.h"

#include "model/node_lists.h"

namespace hornbeam {
namespace {

// Copies the node's levels or projection, and returns it pointing to the copy.
Node copy_condition(const Tree& from, Node node, Tree& to) {
  if (node.kind() == NodeKind::oblique) {
    to.projections.push_back(from.projections[node.index()]);
    node.set_index(static_cast<std::uint32_t>(to.projections.size() - 1));
  } else if (node.kind() != NodeKind::threshold) {
    const auto levels = from.levels_of(node);
    node.set_index(static_cast<std::uint32_t>(to.levels.size()));
    to.levels.insert(to.levels.end(), levels.begin(), levels.end());
  }
  return node;
}

}  // namespace

Tree cut_back(const Tree& tree, const std::function<bool(std::uint32_t node)>& collapses) {
  Tree kept;
  kept.width = tree.width;
  std::vector<std::uint32_t> sources{0};
  for (std::uint32_t at = 0; at < sources.size(); ++at) {
    const std::uint32_t source = sources[at];
    const Node& node = tree.nodes[source];
    kept.cover.push_back(tree.cover[source]);
    kept.values.insert(kept.values.end(), tree.value(source).begin(), tree.value(source).end());
    kept.statistics.push_back(tree.statistics[source]);
    if (!tree.equations.empty()) kept.equations.push_back(tree.equations[source]);
    if (node.is_leaf() || collapses(source)) {
      kept.nodes.push_back(Node::leaf(at));
      continue;
    }
    kept.nodes.push_back(copy_condition(tree, node, kept));
    kept.nodes.back().set_first_child(static_cast<std::uint32_t>(sources.size()));
    for (const std::uint32_t child : Children{node}) sources.push_back(child);
  }
  return kept;
}

}  // namespace hornbeam
