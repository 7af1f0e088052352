#include "predict/crowns.h"

#include <queue>
#include <utility>

namespace hornbeam {
namespace {

// Turning a feature into bytes costs a row about half of what one crown saves it.
constexpr std::size_t kFeaturesACrownRepays = 2;
constexpr std::size_t kLeastTrees = 4;

// A copy of the split whose levels are the crown's own.
Node copy_split(const Tree& tree, const Node& node, Tree& crown) {
  if (node.kind() == NodeKind::threshold) return node;
  const auto first = static_cast<std::uint32_t>(crown.levels.size());
  const auto levels = tree.levels_of(node);
  crown.levels.insert(crown.levels.end(), levels.begin(), levels.end());
  return (node.kind() == NodeKind::subset ? Node::subset : Node::multiway)(
      node.feature(), first, node.level_count(), node.missing_child());
}

// Grows from the root, always at the tip that most training weight reached.
Tree crown_of(const Tree& tree, std::uint32_t root) {
  Tree crown;
  std::vector<std::uint32_t> sources;
  std::priority_queue<std::pair<double, std::uint32_t>> tips;
  const auto add_tip = [&](std::uint32_t source) {
    const auto position = static_cast<std::uint32_t>(sources.size());
    sources.push_back(source);
    crown.nodes.push_back(Node::leaf(position));
    crown.values.push_back(root + source);
    tips.emplace(source < tree.cover.size() ? tree.cover[source] : -1.0 * position, position);
  };
  add_tip(0);
  for (std::size_t leaves = 1; !tips.empty() && leaves < ByteSweep::kMostLeaves;) {
    const std::uint32_t tip = tips.top().second;
    tips.pop();
    const Node& node = tree.nodes[sources[tip]];
    if (node.is_leaf() || node.kind() == NodeKind::oblique ||
        leaves + node.child_count() - 1 > ByteSweep::kMostLeaves)
      continue;
    crown.nodes[tip] = copy_split(tree, node, crown);
    crown.nodes[tip].set_first_child(static_cast<std::uint32_t>(crown.nodes.size()));
    for (std::uint32_t child = 0; child < node.child_count(); ++child) add_tip(node.first_child() + child);
    leaves += node.child_count() - 1;
  }
  return crown;
}

}  // namespace

std::optional<ByteSweep> pack_crowns(const Walker& walker) {
  const Model& model = walker.model;
  if (model.trees.size() < kLeastTrees + walker.columns.size() / kFeaturesACrownRepays) return std::nullopt;
  std::vector<Tree> crowns;
  crowns.reserve(model.trees.size());
  for (std::size_t t = 0; t < model.trees.size(); ++t)
    crowns.push_back(crown_of(model.trees[t], walker.roots[t]));
  return ByteSweep::pack(model.schema, crowns, 1);
}

}  // namespace hornbeam
