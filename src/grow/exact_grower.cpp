#include "grow/exact_grower.h"

#include <algorithm>
#include <numeric>

#include "base/huge_pages.h"

namespace hornbeam {
namespace {

constexpr std::size_t kCacheBytes = 1 << 20;

// The subtree's root takes the place of node `at`, and its other nodes go to the end.
void graft(ExactTree& whole, std::uint32_t at, ExactTree subtree) {
  Tree& tree = whole.tree;
  const auto node_offset = static_cast<std::uint32_t>(tree.nodes.size() - 1);
  for (Node& node : subtree.tree.nodes) {
    if (node.is_leaf()) continue;
    node.set_first_child(node.first_child() + node_offset);
    if (node.kind() == NodeKind::threshold) continue;
    const std::size_t earlier =
        node.kind() == NodeKind::oblique ? tree.projections.size() : tree.levels.size();
    node.set_index(node.index() + static_cast<std::uint32_t>(earlier));
  }
  const auto attach = [at](auto& all, const auto& part) {
    all[at] = part[0];
    all.insert(all.end(), part.begin() + 1, part.end());
  };
  attach(tree.nodes, subtree.tree.nodes);
  attach(whole.gains, subtree.gains);
  attach(whole.places, subtree.places);
  tree.levels.insert(tree.levels.end(), subtree.tree.levels.begin(), subtree.tree.levels.end());
  std::ranges::move(subtree.tree.projections, std::back_inserter(tree.projections));
}

void graft_all(ExactTree& whole, std::span<const OpenNode> stumps, std::span<ExactTree> subtrees) {
  std::size_t nodes = whole.tree.nodes.size();
  for (const ExactTree& subtree : subtrees) nodes += subtree.tree.nodes.size() - 1;
  reserve_large(whole.tree.nodes, nodes);
  reserve_large(whole.gains, nodes);
  reserve_large(whole.places, nodes);
  for (std::size_t i = 0; i < stumps.size(); ++i) graft(whole, stumps[i].id, std::move(subtrees[i]));
  whole.tree.cover = large_vector<double>(nodes);
}

}  // namespace

ExactGrower::ExactGrower(const RankedTable& table, ExactSettings settings, Executor& executor)
    : table_(table),
      executor_(executor),
      settings_(std::move(settings)),
      uses_blocks_(table.rows * table.bytes_per_row() > 2 * kCacheBytes && !table.has_sparse_columns()),
      top_(table, settings_, executor),
      workers_(executor.threads()) {}

// A single tree also needs enough subtrees to keep its threads busy; an ensemble's threads have a tree each.
std::uint64_t ExactGrower::subtree_rows(std::uint64_t rows) const {
  constexpr std::uint64_t kFewest = 512;
  const std::uint64_t fits_cache = kCacheBytes / (table_.bytes_per_row() + 16);
  if (rows < 2 * kFewest || (settings_.shuffle_features && !uses_blocks_)) return 0;
  return std::max(kFewest, std::min(rows / 6, uses_blocks_ ? fits_cache : rows));
}

ExactTree ExactGrower::grow(const NodeRows& rows, const LeafMinimums& minimums, GrowthLimits limits,
                            std::uint64_t key) {
  settings_.minimums = minimums;
  // Crossing lines need two levels and four leaves.
  settings_.look_ahead_depth = limits.max_leaves >= 4 && limits.max_depth > 0 ? limits.max_depth - 1 : 0;
  OpenNode root = top_.start(rows);
  root.key = key;
  // Best-first growth compares all open nodes, so it cannot be divided.
  if (limits.max_leaves == GrowthLimits::kUnlimited) limits.hand_over_rows = subtree_rows(root.rows);
  GrownTree top = hornbeam::grow(top_, root, limits, executor_);
  ExactTree whole{std::move(top.tree), std::move(top.gains), {}, rows};
  whole.places = top_.finish(whole.tree);

  std::vector<OpenNode>& stumps = top.handed_over;
  std::ranges::stable_sort(stumps, std::greater(), &OpenNode::rows);
  std::vector<ExactTree> subtrees(stumps.size());
  executor_.for_each(stumps.size(), [&](std::size_t i, std::size_t thread) {
    subtrees[i] = grow_subtree(stumps[i], rows, limits, thread);
  });
  graft_all(whole, stumps, subtrees);
  return whole;
}

// Works on a copy of the rows, because vector stores run past a node's end into other threads' rows.
ExactTree ExactGrower::grow_subtree(const OpenNode& node, const NodeRows& all_rows, GrowthLimits limits,
                                    std::size_t thread) {
  if (!workers_[thread]) workers_[thread] = std::make_unique<Worker>(table_, settings_, executor_);
  ExactSplitter& splitter = workers_[thread]->splitter;
  const NodePlace place = top_.place_of(node);
  const NodeRows home = all_rows.slice(place.begin, place.end);
  const NodeRows rows = workers_[thread]->store.room_for(home.size, home.weights != nullptr);
  home.copy_to(rows);
  if (uses_blocks_) splitter.columns().enter_block(rows);
  OpenNode root = splitter.start(rows, &top_.heritage_of(node));
  root.depth = node.depth;
  root.key = node.key;
  limits.hand_over_rows = 0;
  GrownTree grown = hornbeam::grow(splitter, root, limits, executor_);
  if (uses_blocks_) splitter.columns().leave_block(rows);
  rows.copy_to(home);

  std::vector<NodePlace> places = splitter.finish(grown.tree);
  for (NodePlace& inner : places) {
    inner.begin += place.begin;
    inner.end += place.begin;
  }
  // All subtrees wait for the graft at once, so their spare room is given back for the next to grow in.
  grown.tree.cover = std::vector<double>();
  grown.tree.nodes.shrink_to_fit();
  grown.gains.shrink_to_fit();
  return {std::move(grown.tree), std::move(grown.gains), std::move(places), {}};
}

}  // namespace hornbeam
