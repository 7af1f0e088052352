#include "grow/exact_grower.h"

#include <algorithm>
#include <utility>

#include "grow/grafter.h"

namespace hornbeam {
namespace {

constexpr std::size_t kCacheBytes = 1 << 20;

// The grower's covers are left empty by the exact splitter.
ExactTree with_places(GrownTree grown, ExactSplitter& splitter, const NodeRows& rows) {
  grown.tree.cover = std::vector<double>();
  std::vector<NodePlace> places = splitter.finish(grown.tree);
  return {std::move(grown.tree), std::move(grown.gains), std::move(places), rows};
}

// Puts the subtree's rows, in their new order, back among all rows.
void bring_home(ExactTree& subtree, const NodeRows& all_rows, const NodePlace& home) {
  subtree.rows.copy_to(all_rows.slice(home.begin, home.end));
  for (NodePlace& place : subtree.places) {
    place.begin += home.begin;
    place.end += home.begin;
  }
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
                            std::uint64_t key, const Describer& describe) {
  settings_.minimums = minimums;
  // Crossing lines need two levels and four leaves.
  settings_.look_ahead_depth = limits.max_leaves >= 4 && limits.max_depth > 0 ? limits.max_depth - 1 : 0;
  OpenNode root = top_.start(rows);
  root.key = key;
  // Best-first growth compares all open nodes, so it cannot be divided.
  if (limits.max_leaves == GrowthLimits::kUnlimited) limits.hand_over_rows = subtree_rows(root.rows);
  GrownTree top = hornbeam::grow(top_, root, limits, executor_);
  std::vector<OpenNode> stumps = std::move(top.handed_over);
  std::ranges::stable_sort(stumps, std::greater(), &OpenNode::rows);
  ExactTree whole = with_places(std::move(top), top_, rows);
  for (const OpenNode& stump : stumps) whole.places[stump.id] = top_.place_of(stump);
  if (describe) whole = {describe(std::move(whole))};

  Grafter grafter(whole, stumps);
  executor_.for_each(stumps.size(), [&](std::size_t i, std::size_t thread) {
    ExactTree subtree = grow_subtree(stumps[i], rows, limits, thread);
    if (describe) {
      subtree = {describe(std::move(subtree))};
    } else {
      bring_home(subtree, rows, top_.place_of(stumps[i]));
    }
    grafter.add(i, std::move(subtree));
  });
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
  return with_places(std::move(grown), splitter, rows);
}

}  // namespace hornbeam
