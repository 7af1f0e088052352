// The walker's outer loops: rows to cells, cells to flights, and leaves to sums.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "predict/walker.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/walker_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "predict/add_vector-inl.h"
#include "predict/flight-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {
using namespace walking;

constexpr std::size_t kPairs = Flight::kPairs;
constexpr std::size_t kStepsInACrown = 8;

// Some of a block's rows, in a few trees.
struct Group {
  TreesToWalk trees;
  std::size_t first_row = 0;
  std::size_t rows = 0;
};

// Pair i is the group's row i % rows in its tree i / rows.
HWY_INLINE void board(Flight& flight, const Walker& walker, const Group& group, std::size_t block_rows) {
  const auto& [trees, first_row, rows] = group;
  std::uint32_t* positions = flight.positions();
  if (block_rows == 1 && trees.tips == nullptr) {
    std::copy(walker.roots.data() + trees.first, walker.roots.data() + trees.last, positions);
    std::fill_n(flight.rows(), trees.last - trees.first, 0);
    return;
  }
  for (std::size_t tree = trees.first; tree < trees.last; ++tree, positions += rows) {
    std::uint32_t* row = flight.rows() + (tree - trees.first) * rows;
    std::iota(row, row + rows, static_cast<std::uint32_t>(first_row));
    if (trees.tips == nullptr) {
      std::fill_n(positions, rows, walker.roots[tree]);
      continue;
    }
    const std::uint32_t* tips = trees.tips + tree * TreesToWalk::kTipsATree;
    const std::uint8_t* reached = trees.reached + tree * block_rows + first_row;
    for (std::size_t i = 0; i < rows; ++i) {
      const std::uint32_t tip = tips[reached[i]];
      positions[i] = tip;
      hwy::Prefetch(walker.nodes.data() + tip);
    }
  }
}

// Calls visit(group, its leaves' positions by tree), so that each row meets the trees in order. Many rows go
// through one tree at a time, and few rows through many.
template <class Visit>
HWY_INLINE void walk_all(const Walker& walker, WalkCells cells, std::size_t rows, TreesToWalk trees,
                         const Visit& visit) {
  if (rows == 0) return;
  const std::size_t together = std::max<std::size_t>(1, kPairs / rows);
  const std::size_t behind = trees.tips == nullptr ? 0 : std::min(kStepsInACrown, walker.sure_steps);
  Flight flight(walker, cells);
  for (std::size_t first = trees.first; first < trees.last; first += together) {
    const std::size_t last = std::min(trees.last, first + together);
    for (std::size_t row = 0; row < rows; row += kPairs) {
      const Group group{{first, last, trees.tips, trees.reached}, row, std::min(kPairs, rows - row)};
      board(flight, walker, group, rows);
      visit(group, flight.fly(group.rows * (last - first), walker.sure_steps - behind));
    }
  }
}

HWY_INLINE void add_tree(const Walker& walker, std::size_t number, WalkCells cells, std::size_t rows,
                         const std::uint32_t* at, double* sums) {
  const std::size_t outputs = walker.outputs;
  const WalkNode* nodes = walker.nodes.data();
  const Tree& tree = walker.trees[number];
  sums += walker.first_outputs[number];
  if (walker.has_plain_leaves) {
    for (std::size_t i = 0; i < rows; ++i) sums[i * outputs] += std::bit_cast<double>(nodes[at[i]].key);
  } else if (tree.equations.empty()) {
    const double* values = tree.values.data();
    add_vectors(rows, tree.width, sums, outputs, [&](std::size_t i) { return values + nodes[at[i]].key; });
  } else {
    for (std::size_t i = 0; i < rows; ++i) {
      const DecodedRow row{walker, cells.from_row(i)};
      sums[i * outputs] += tree.equations[at[i] - walker.roots[number]].value(row);
    }
  }
}

// One row's plain leaves. With one output, the sum stays in a register.
HWY_INLINE void add_row(const Walker& walker, TreesToWalk trees, const std::uint32_t* at, double* sums) {
  const WalkNode* nodes = walker.nodes.data();
  const std::span leaves(at, trees.last - trees.first);
  if (walker.outputs == 1) {
    double sum = *sums;
    for (const std::uint32_t leaf : leaves) sum += std::bit_cast<double>(nodes[leaf].key);
    *sums = sum;
    return;
  }
  const std::uint32_t* output = &walker.first_outputs[trees.first];
  for (const std::uint32_t leaf : leaves) sums[*output++] += std::bit_cast<double>(nodes[leaf].key);
}

void add_leaves(const Walker& walker, WalkCells cells, std::size_t rows, TreesToWalk trees, double* sums) {
  walk_all(walker, cells, rows, trees, [&](const Group& group, const std::uint32_t* at) HWY_ATTR {
    if (rows == 1 && walker.has_plain_leaves) return add_row(walker, group.trees, at, sums);
    for (std::size_t tree = group.trees.first; tree < group.trees.last; ++tree, at += group.rows)
      add_tree(walker, tree, cells.from_row(group.first_row), group.rows, at,
               sums + group.first_row * walker.outputs);
  });
}

void write_leaves(const Walker& walker, WalkCells cells, std::size_t rows, TreesToWalk trees,
                  std::uint32_t* leaves) {
  walk_all(walker, cells, rows, trees, [&](const Group& group, const std::uint32_t* at) HWY_ATTR {
    for (std::size_t tree = group.trees.first; tree < group.trees.last; ++tree, at += group.rows) {
      const std::uint32_t root = walker.roots[tree];
      std::uint32_t* out = leaves + (tree - trees.first) * rows + group.first_row;
      for (std::size_t i = 0; i < group.rows; ++i) out[i] = at[i] - root;
    }
  });
}

void add_listed_rows(const Walker& walker, WalkCells cells, std::span<const std::uint32_t> rows,
                     std::size_t number, double* sums) {
  const Tree& tree = walker.trees[number];
  Flight flight(walker, cells);
  for (std::size_t first = 0; first < rows.size(); first += kPairs) {
    const std::size_t count = std::min(kPairs, rows.size() - first);
    std::fill_n(flight.positions(), count, walker.roots[number]);
    std::copy_n(&rows[first], count, flight.rows());
    const std::uint32_t* at = flight.fly(count, walker.sure_steps);
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t key = walker.nodes[at[i]].key;
      double* sum = sums + rows[first + i] * walker.outputs + tree.first_output;
      if (walker.has_plain_leaves) {
        *sum += std::bit_cast<double>(key);
      } else {
        add_vectors(1, tree.width, sum, 0, [&](std::size_t) { return tree.values.data() + key; });
      }
    }
  }
}

void descend_rows(const Walker& walker, WalkCells cells, std::span<const std::uint32_t> rows,
                  std::uint32_t* positions) {
  const std::size_t first_steps = std::min<std::size_t>(6, walker.most_steps);
  Flight flight(walker, cells);
  for (std::size_t first = 0; first < rows.size(); first += kPairs) {
    const std::size_t count = std::min(kPairs, rows.size() - first);
    std::copy_n(positions + first, count, flight.positions());
    std::copy_n(&rows[first], count, flight.rows());
    std::copy_n(flight.fly(count, first_steps), count, positions + first);
  }
}

// Rows are taken a few at a time, so that those of a matrix stay in the cache from one column to the next.
void encode_rows(const Walker& walker, const ReadCells& read, std::size_t begin, std::size_t rows,
                 WalkCells cells) {
  constexpr std::size_t kRows = 128;
  std::array<double, kRows> values;
  std::fill_n(cells.data, rows, 0);
  for (std::size_t first = 0; first < rows; first += kRows) {
    const std::size_t count = std::min(kRows, rows - first);
    std::uint64_t* out = cells.data + first;
    for (const WalkColumn column : walker.columns) {
      read(column.feature, begin + first, {values.data(), count});
      out += cells.pitch;
      if (column.is_category) {
        for (std::size_t i = 0; i < count; ++i) out[i] = level_index(values[i], column.levels);
      } else {
        for (std::size_t i = 0; i < count; ++i) out[i] = cell_of(values[i]);
      }
    }
  }
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(encode_rows);
HWY_EXPORT(add_leaves);
HWY_EXPORT(add_listed_rows);
HWY_EXPORT(write_leaves);
HWY_EXPORT(descend_rows);

void Walker::encode(const ReadCells& read, std::size_t begin, std::size_t rows, WalkCells cells) const {
  HWY_DYNAMIC_DISPATCH(encode_rows)(*this, read, begin, rows, cells);
}

void Walker::add(WalkCells cells, std::size_t rows, TreesToWalk some, double* sums) const {
  HWY_DYNAMIC_DISPATCH(add_leaves)(*this, cells, rows, some, sums);
}

void Walker::add_listed(WalkCells cells, std::span<const std::uint32_t> rows, std::size_t tree,
                        double* sums) const {
  HWY_DYNAMIC_DISPATCH(add_listed_rows)(*this, cells, rows, tree, sums);
}

void Walker::find_leaves(WalkCells cells, std::size_t rows, TreesToWalk some, std::uint32_t* leaves) const {
  HWY_DYNAMIC_DISPATCH(write_leaves)(*this, cells, rows, some, leaves);
}

void Walker::descend(WalkCells cells, std::span<const std::uint32_t> rows, std::uint32_t* positions) const {
  HWY_DYNAMIC_DISPATCH(descend_rows)(*this, cells, rows, positions);
}

}  // namespace hornbeam
#endif
