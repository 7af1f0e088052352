// The engine for any model and any batch. Hundreds of (row, tree) pairs walk down at once with no branches,
// so that the processor overlaps their cache misses. Packing is one pass over the nodes.
//
// A position is a node's place among the walker's nodes: its tree's root plus its place in the tree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "hornbeam/model.h"
#include "predict/cells.h"
#include "predict/detours.h"
#include "predict/level_bits.h"
#include "predict/rows.h"

namespace hornbeam {

class Executor;

struct WalkNode {
  static constexpr std::uint8_t kDetour = 2;

  // A threshold's cell plus the nudge, where a subset's bits start, or a detour's key. In a leaf, the bits of
  // its one value, or else where its values start.
  std::uint64_t key;
  std::uint32_t child;   // a leaf is its own
  std::uint16_t column;  // 0 in a leaf or a detour: the cell there is 0, which exceeds no key
  std::uint8_t nudge;    // 1 sends a missing value, the highest cell, round to the lowest; or kDetour
  std::int8_t set_mask;  // all ones for a subset

  // Where a row with this cell goes; from a detour, to the first child. `words` are those of the subsets.
  template <bool kMayBeSubset>
  std::uint32_t next(std::uint64_t cell, const std::uint64_t* words) const {
    const std::uint32_t by_threshold = child + (cell + nudge > key ? 1 : 0);
    if constexpr (!kMayBeSubset) return by_threshold;
    const auto bit =
        static_cast<std::uint32_t>(cell + key) & static_cast<std::uint32_t>(std::int32_t{set_mask});
    return by_threshold + LevelBits::test(words, bit);
  }
};

// Trees [first, last).
struct TreesToWalk {
  static constexpr std::size_t kTipsATree = 256;

  std::size_t first = 0;
  std::size_t last = 0;
  // Null for rows that start at the roots. Otherwise a row starts in tree t at the position
  // tips[t × kTipsATree + reached[t × rows + row]].
  const std::uint32_t* tips = nullptr;
  const std::uint8_t* reached = nullptr;
};

struct Walker {
  // Borrows the trees, which are the model's or some of them.
  Walker(const Model& model, std::span<const Tree> packed_trees, Executor& executor);

  std::size_t block_rows() const;  // how many to take at a time
  bool stays_in_cache() const { return nodes.size() * sizeof(WalkNode) <= std::size_t{768} << 10; }
  TreesToWalk all_trees() const { return {0, roots.size()}; }

  // For so many rows' cells. The last two keep the cells in `memory`.
  std::size_t room_for(std::size_t rows) const { return (columns.size() + 1) * WalkCells::pitch_for(rows); }
  void encode(const ReadCells& read, std::size_t begin, std::size_t rows, WalkCells cells) const;
  WalkCells encode(const ReadCells& read, std::size_t begin, std::size_t rows,
                   Buffer<std::uint64_t>& memory) const;
  WalkCells encode_row(const double* features, Buffer<std::uint64_t>& memory) const;

  // Adds the trees' leaf values to rows × outputs sums.
  void add(WalkCells cells, std::size_t rows, TreesToWalk some, double* sums) const;
  // The same for one tree without equations, and only the listed rows.
  void add_listed(WalkCells cells, std::span<const std::uint32_t> rows, std::size_t tree, double* sums) const;
  // Writes trees × rows leaves, as places in their trees.
  void find_leaves(WalkCells cells, std::size_t rows, TreesToWalk some, std::uint32_t* leaves) const;
  // Moves each listed row from its position down to that of a leaf.
  void descend(WalkCells cells, std::span<const std::uint32_t> rows, std::uint32_t* positions) const;

  std::span<const Tree> trees;
  std::size_t outputs;
  std::vector<WalkColumn> columns;       // columns[i] is column i + 1 of the cells
  std::vector<std::uint32_t> column_of;  // each feature's
  Buffer<WalkNode> nodes;                // a spare leaf, then each tree's nodes in their own order
  std::vector<std::uint32_t> roots;
  std::vector<std::uint32_t> first_outputs;  // of each tree
  std::size_t sure_steps = 1;                // which few rows end within, or else all
  std::size_t most_steps = SIZE_MAX;         // which all rows end within, where that is known
  LevelBits bits;
  Detours detours;
  bool has_subsets = false;
  bool has_detours = false;
  bool has_plain_leaves = true;  // one number each, and no equations
};

}  // namespace hornbeam
