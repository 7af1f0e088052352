#include "predict/crowns.h"

#include <algorithm>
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

std::optional<Crowns> Crowns::pack(const Schema& schema, const Walker& walker) {
  if (walker.trees.size() < kLeastTrees + walker.columns.size() / kFeaturesACrownRepays) return std::nullopt;
  std::vector<Tree> crowns;
  crowns.reserve(walker.trees.size());
  for (std::size_t t = 0; t < walker.trees.size(); ++t)
    crowns.push_back(crown_of(walker.trees[t], walker.roots[t]));
  std::optional<ByteSweep> sweep = ByteSweep::pack(schema, crowns, 1);
  return sweep ? std::optional(Crowns(std::move(*sweep))) : std::nullopt;
}

Crowns::Crowns(ByteSweep sweep)
    : sweep_(std::move(sweep)), tips_(sweep_.trees.size() * TreesToWalk::kTipsATree) {
  static_assert(ByteSweep::kMostLeaves == TreesToWalk::kTipsATree);
  for (std::size_t t = 0; t < sweep_.trees.size(); ++t) {
    const SweepTree& tree = sweep_.trees[t];
    for (std::size_t leaf = 0; leaf <= tree.step_count; ++leaf)
      tips_[t * TreesToWalk::kTipsATree + leaf] =
          static_cast<std::uint32_t>(sweep_.values[tree.first_value + leaf]);
  }
}

TreesToWalk Crowns::start(const ReadCells& read, std::size_t begin, std::size_t rows,
                          Buffer<std::uint8_t>& memory) const {
  std::uint8_t* reached = memory.room_for(sweep_.trees.size() * rows);
  for (std::size_t first = 0; first < rows; first += ByteSweep::kBlockRows)
    sweep_.find_leaves(read, begin + first, std::min(ByteSweep::kBlockRows, rows - first), reached + first,
                       rows);
  return {0, sweep_.trees.size(), tips_.data(), reached};
}

}  // namespace hornbeam
