// The engine for any model and any batch. Hundreds of (row, tree) pairs walk down at once with no branches,
// so that the processor overlaps their cache misses.
//
// A row becomes integer cells that order as its doubles do, which keeps every comparison exact and makes
// packing one pass over the nodes. A node that needs more than one comparison or one bit (a multiway or an
// oblique one) holds the row as a leaf does, until the routing rule moves it on.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "hornbeam/model.h"
#include "predict/level_bits.h"
#include "predict/rows.h"

namespace hornbeam {

class Executor;

// The next node is child + (cell + nudge > key) + the bit at (key + cell) & set_mask.
struct WalkNode {
  // A threshold's cell plus the nudge, or where a subset's bits start. In a leaf, the bits of its one value,
  // or else where its values start.
  std::uint64_t key;
  std::uint32_t child;   // a leaf is its own
  std::uint16_t column;  // 0 in a leaf: the cell there is 0, which exceeds no key
  std::uint8_t nudge;    // 1 sends a missing value, the highest cell, round to the lowest
  std::int8_t set_mask;  // all ones for a subset
};

// A feature that some node or equation reads.
struct WalkColumn {
  std::uint32_t feature = 0;
  std::uint32_t levels = 0;
  bool is_category = false;
};

// Trees [first, last).
struct TreesToWalk {
  std::size_t first = 0;
  std::size_t last = 0;
  // Where the rows have already got to, as trees × rows positions among the nodes. Null for the roots.
  const std::uint32_t* starts = nullptr;
};

struct Walker {
  static constexpr std::uint64_t kMissing = std::numeric_limits<std::uint64_t>::max();
  static constexpr std::uint64_t kSign = std::uint64_t{1} << 63;

  // Borrows the model.
  Walker(const Model& packed_model, Executor& executor);

  // A double's bits order as integers once the sign is flipped, and for a negative one the rest as well.
  // Adding 0 makes −0 into 0.
  static std::uint64_t cell_of(double x) {
    const auto bits = std::bit_cast<std::uint64_t>(x + 0.0);
    return std::isnan(x) ? kMissing : bits ^ (-(bits >> 63) | kSign);
  }
  static double number_in(std::uint64_t cell) {
    return std::bit_cast<double>(cell >= kSign ? cell ^ kSign : ~cell);
  }

  std::size_t stride() const { return columns.size() + 1; }  // cells in a row
  std::size_t block_rows() const;                            // so many rows' cells stay in the cache
  TreesToWalk all_trees() const { return {0, roots.size()}; }

  void encode(const ReadCells& read, std::size_t begin, std::size_t rows, std::uint64_t* cells) const;
  void encode_row(const double* features, std::uint64_t* cells) const;
  // Adds the trees' leaf values to rows × outputs sums.
  void add(const std::uint64_t* cells, std::size_t rows, TreesToWalk trees, double* sums) const;
  // Writes rows × trees positions among each tree's nodes.
  void find_leaves(const std::uint64_t* cells, std::size_t rows, std::int32_t* leaves) const;

  const Model& model;
  std::vector<WalkColumn> columns;       // columns[i] is cell i + 1
  std::vector<std::uint32_t> column_of;  // each feature's cell
  Buffer<WalkNode> nodes;                // a spare leaf, then each tree's nodes in their own order
  std::vector<std::uint32_t> roots;
  std::vector<std::uint32_t> first_outputs;  // of each tree
  std::size_t sure_steps = 1;                // which few rows end within
  LevelBits bits;
  bool has_subsets = false;
  bool has_ruled_nodes = false;  // which need the routing rule
  bool has_plain_leaves = true;  // one number each, and no equations
};

}  // namespace hornbeam
