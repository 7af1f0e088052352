// Divides a node's rows by a condition on their bins, and turns that condition into a node of the tree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "base/team.h"
#include "hornbeam/tree.h"
#include "split/histogram/binned_table.h"

namespace hornbeam {

struct BinCondition {
  const BinnedFeature* feature = nullptr;
  std::uint32_t cut = 0;  // the last bin, or the last of `levels`, that goes left
  bool missing_left = false;
  std::vector<std::uint16_t> levels;  // of a category: bins in order; all others go with missing values

  // The levels that go the other way than missing values.
  std::span<const std::uint16_t> listed() const {
    return missing_left ? std::span(levels).subspan(cut + 1) : std::span(levels).first(cut + 1);
  }
};

// Lists the rows of the range that have some weight, or those that have none. `weights` may be null for ones,
// and `rows` must be followed by a `Buffer`'s slack.
std::span<std::uint32_t> select_rows(IndexRange range, const double* weights, bool with_weight,
                                     std::uint32_t* rows);

class Partitioner {
 public:
  Partitioner(const BinnedTable& table, std::size_t most_rows) : table_(table), spare_(most_rows) {}

  // Puts the rows that go left first, and returns their count. The rows ascend, and both sides still do. They
  // must be followed by a `Buffer`'s slack.
  std::size_t divide(const BinCondition& condition, std::span<std::uint32_t> rows);

  // The same condition on the feature's values; without its first child.
  Node node_for(const BinCondition& condition, Tree& tree);

 private:
  void mark_listed(const BinCondition& condition);

  const BinnedTable& table_;
  Buffer<std::uint32_t> spare_;
  std::vector<std::uint32_t> listed_;       // a bit for each bin
  std::vector<std::uint8_t> entry_column_;  // all zero between uses
};

}  // namespace hornbeam
