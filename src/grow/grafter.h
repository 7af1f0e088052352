// Joins subtrees to the top of their tree while others are still growing.
//
// In a tree of a million leaves, first touching the tree's memory costs about as much as finding its splits.
// Grafting early spreads that over the threads, and frees each subtree's memory for the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "grow/exact_tree.h"
#include "split/splitter.h"

namespace hornbeam {

class Grafter {
 public:
  // `stumps` are the leaves of `top` that subtrees will replace. The subtrees must have filled the same
  // arrays as the top.
  Grafter(ExactTree& top, std::span<const OpenNode> stumps);

  // Any thread may call this. Subtrees are joined in the order of their stumps, whenever they arrive.
  void add(std::size_t stump, ExactTree subtree);

 private:
  void make_room(const OpenNode& stump, std::size_t new_nodes);

  ExactTree& whole_;
  std::span<const OpenNode> stumps_;
  std::uint64_t rows_joined_ = 0;
  std::uint64_t rows_waiting_ = 0;

  std::mutex mutex_;  // for the rest
  std::vector<std::optional<ExactTree>> arrived_;
  std::size_t next_ = 0;
};

}  // namespace hornbeam
