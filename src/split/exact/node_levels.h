// The levels of a categorical feature that occur in a node, with a missing value as one more level. The cost
// follows the node's rows, however many levels the column has.
#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.h"
#include "split/exact/kernel.h"
#include "split/exact/prepared_node.h"

namespace hornbeam {

class NodeLevels {
 public:
  explicit NodeLevels(Kernel& kernel) : kernel_(kernel) {}

  // Finds the levels and their sums of tallies, which last until the kernel's next search. Absolute error has
  // no tallies, and gets the level of each row instead.
  void find(const PreparedNode& node, const RankView& ranks);

  // Levels are numbered from 0 by ascending rank.
  std::size_t size() const { return size_; }
  std::uint32_t rank(std::size_t level) const { return ranks_[level]; }
  TallySum sum(std::size_t level) const {
    return {sums_.words + (by_rank_ ? ranks_[level] : level), sums_.stride};
  }
  // By position in the node.
  const std::uint32_t* level_of_row() const { return keys_.data(); }

 private:
  void tally_by_rank(const PreparedNode& node, const RankView& ranks);
  void label_rows(const PreparedNode& node, const RankView& ranks);

  Kernel& kernel_;
  std::size_t size_ = 0;
  Buffer<std::uint32_t> ranks_;
  TallySum sums_;
  bool by_rank_ = false;
  Buffer<std::uint32_t> keys_;
  std::vector<std::uint32_t> level_of_rank_;  // all zero between calls
};

}  // namespace hornbeam
