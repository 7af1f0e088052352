#include "grow/grafter.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/huge_pages.h"

namespace hornbeam {
namespace {

// Calls use(array of the whole, array of the part, entries for a node).
template <class Use>
void for_each_node_array(ExactTree& whole, const ExactTree& part, const Use& use) {
  const auto if_filled = [&use](auto& all, const auto& some, std::size_t width) {
    if (!all.empty()) use(all, some, width);
  };
  if_filled(whole.tree.nodes, part.tree.nodes, 1);
  if_filled(whole.tree.cover, part.tree.cover, 1);
  if_filled(whole.tree.values, part.tree.values, whole.tree.width);
  if_filled(whole.tree.statistics, part.tree.statistics, 1);
  if_filled(whole.gains, part.gains, 1);
  if_filled(whole.places, part.places, 1);
}

// Makes the nodes point to where their children, values, levels and projections will be in `whole`.
void renumber(std::span<Node> nodes, std::uint32_t at, const Tree& whole) {
  const auto offset = static_cast<std::uint32_t>(whole.nodes.size() - 1);
  for (Node& node : nodes) {
    if (node.is_leaf()) {
      node.set_index(node.index() + offset);
      continue;
    }
    node.set_first_child(node.first_child() + offset);
    if (node.kind() == NodeKind::threshold) continue;
    const std::size_t earlier =
        node.kind() == NodeKind::oblique ? whole.projections.size() : whole.levels.size();
    node.set_index(node.index() + static_cast<std::uint32_t>(earlier));
  }
  if (nodes[0].is_leaf()) nodes[0].set_index(at);
}

// The subtree's root takes the place of node `at`, and its other nodes go to the end.
void graft(ExactTree& whole, std::uint32_t at, ExactTree subtree) {
  Tree& tree = whole.tree;
  renumber(subtree.tree.nodes, at, tree);
  for_each_node_array(whole, subtree, [at](auto& all, const auto& some, std::size_t width) {
    std::copy_n(some.data(), width, all.data() + at * width);
    all.insert(all.end(), some.data() + width, some.data() + some.size());
  });
  tree.levels.insert(tree.levels.end(), subtree.tree.levels.begin(), subtree.tree.levels.end());
  std::ranges::move(subtree.tree.projections, std::back_inserter(tree.projections));
}

}  // namespace

Grafter::Grafter(ExactTree& top, std::span<const OpenNode> stumps)
    : whole_(top), stumps_(stumps), arrived_(stumps.size()) {
  for (const OpenNode& stump : stumps) rows_waiting_ += stump.rows;
}

// While one thread grafts, the place of `next_` is empty, so the others leave their subtrees and go on.
void Grafter::add(std::size_t stump, ExactTree subtree) {
  std::unique_lock lock(mutex_);
  arrived_[stump] = std::move(subtree);
  while (next_ < arrived_.size() && arrived_[next_]) {
    ExactTree ready = *std::exchange(arrived_[next_], std::nullopt);
    const OpenNode& at = stumps_[next_];
    lock.unlock();
    make_room(at, ready.tree.nodes.size() - 1);
    graft(whole_, at.id, std::move(ready));
    lock.lock();
    ++next_;
  }
}

// Guesses the final size from the nodes per row so far, and generously: room that is never used is never
// touched, whereas moving the arrays would touch them twice.
void Grafter::make_room(const OpenNode& stump, std::size_t new_nodes) {
  constexpr std::uint64_t kGenerosity = 2;
  rows_joined_ += stump.rows;
  rows_waiting_ -= stump.rows;
  const std::size_t needed = whole_.tree.nodes.size() + new_nodes;
  if (needed <= whole_.tree.nodes.capacity()) return;
  const std::size_t room =
      needed + std::min(kGenerosity * needed * rows_waiting_ / rows_joined_, 2 * rows_waiting_);
  for_each_node_array(whole_, whole_, [room](auto& all, const auto&, std::size_t width) {
    reserve_large(all, room * width);
  });
}

}  // namespace hornbeam
