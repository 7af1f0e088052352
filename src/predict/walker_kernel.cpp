// The walker's loops. They are mostly scalar, since gathers are no faster than loads, but are compiled for
// each target for the sake of its shifts and its wide additions.
#include <algorithm>
#include <array>

#include "predict/walker.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/walker_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "predict/add_vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {

constexpr std::size_t kPairs = 256;  // of a row and a tree, in flight
constexpr std::size_t kAbreast = 4;
constexpr std::size_t kStepsAPass = 3;

// A row's cells, read back as the routing rule takes them.
struct DecodedRow {
  const Walker& walker;
  const std::int64_t* cells;

  double operator[](std::size_t feature) const {
    const std::uint32_t column = walker.column_of[feature];
    const WalkColumn& source = walker.columns[column - 1];
    const std::int64_t cell = cells[column];
    if (!source.is_category) return std::bit_cast<double>(Walker::in_order(cell));
    return cell < source.levels ? static_cast<double>(cell) : std::numeric_limits<double>::quiet_NaN();
  }
};

// Some rows in some trees. Pair i is row i % rows in tree i / rows.
class Flight {
 public:
  Flight(const Walker& walker, const std::int64_t* cells, std::size_t rows, TreeRange trees)
      : walker_(walker), rows_(rows), trees_(trees) {
    const std::size_t stride = walker.stride();
    std::size_t pair = 0;
    for (std::size_t tree = trees.first; tree < trees.last; ++tree) {
      const std::uint32_t root = walker.roots[tree];
      for (std::size_t row = 0; row < rows; ++row, ++pair) {
        at_[pair] = root;
        cells_[pair] = cells + row * stride;
        walking_[0][pair] = static_cast<std::uint16_t>(pair);
      }
    }
    at_[kPairs] = 0;
    cells_[kPairs] = cells;
    while (pair > 0) {
      walker.has_subsets ? walk<true>(pair) : walk<false>(pair);
      pair = walker.has_ruled_nodes ? follow_rule() : 0;
    }
  }

  const std::uint32_t* leaves(std::size_t tree) const { return &at_[(tree - trees_.first) * rows_]; }

 private:
  template <bool kSubsets>
  static HWY_INLINE std::uint32_t step(const WalkNode& node, const std::int64_t* cells,
                                       const std::uint64_t* words) {
    const auto cell = static_cast<std::uint64_t>(cells[node.column]);
    std::uint32_t next = node.child;
    if constexpr (kSubsets) {
      const auto bit = static_cast<std::uint32_t>(cell + static_cast<std::uint64_t>(node.key));
      next += LevelBits::test(words, bit & static_cast<std::uint32_t>(std::int32_t{node.set_mask}));
    }
    return next + (static_cast<std::int64_t>(cell + node.nudge) > node.key ? 1 : 0);
  }

  // Each pass takes every pair a few steps down, and lists for the next pass those that have yet to arrive.
  template <bool kSubsets>
  HWY_NOINLINE void walk(std::size_t count) {
    const WalkNode* nodes = walker_.nodes.data();
    const std::uint64_t* words = walker_.bits.words();
    std::uint16_t* now = walking_[0].data();
    std::uint16_t* next = walking_[1].data();
    for (; count > 0; std::swap(now, next)) {
      std::fill_n(now + count, kAbreast, kPairs);
      std::size_t kept = 0;
      for (const std::uint16_t* pairs = now; pairs < now + count; pairs += kAbreast) {
        std::array<std::uint32_t, kAbreast> at;
        std::array<const std::int64_t*, kAbreast> cells;
        HWY_UNROLL(8)
        for (std::size_t i = 0; i < kAbreast; ++i) {
          at[i] = at_[pairs[i]];
          cells[i] = cells_[pairs[i]];
        }
        HWY_UNROLL(64)
        for (std::size_t i = 0; i < kAbreast * kStepsAPass; ++i)
          at[i % kAbreast] = step<kSubsets>(nodes[at[i % kAbreast]], cells[i % kAbreast], words);
        HWY_UNROLL(8)
        for (std::size_t i = 0; i < kAbreast; ++i) {
          const std::uint16_t pair = pairs[i];
          at_[pair] = at[i];
          next[kept] = pair;
          kept += nodes[at[i]].column != 0 ? 1 : 0;
        }
      }
      count = kept;
    }
  }

  // Moves on the pairs that wait at a node for the routing rule. Lists and counts those with steps to go.
  std::size_t follow_rule() {
    std::size_t count = 0;
    std::size_t pair = 0;
    for (std::size_t t = trees_.first; t < trees_.last; ++t) {
      const Tree& tree = walker_.model.trees[t];
      const std::uint32_t root = walker_.roots[t];
      for (std::size_t row = 0; row < rows_; ++row, ++pair) {
        std::uint32_t& at = at_[pair];
        while (walker_.nodes[at].column == 0 && !tree.nodes[at - root].is_leaf()) {
          const Node& node = tree.nodes[at - root];
          at = root + node.first_child() + tree.child(node, DecodedRow{walker_, cells_[pair]});
        }
        if (walker_.nodes[at].column != 0) walking_[0][count++] = static_cast<std::uint16_t>(pair);
      }
    }
    return count;
  }

  const Walker& walker_;
  std::size_t rows_;
  TreeRange trees_;
  // The last pair is a spare that rests in a leaf, to fill out a group.
  std::array<std::uint32_t, kPairs + 1> at_;
  std::array<const std::int64_t*, kPairs + 1> cells_;
  std::array<std::array<std::uint16_t, kPairs + kAbreast>, 2> walking_;
};

// Calls visit(tree, first row, rows, their leaves), so that each row meets the trees in order. Many rows go
// through one tree at a time, and few rows through many.
template <class Visit>
HWY_INLINE void walk_all(const Walker& walker, const std::int64_t* cells, std::size_t rows, TreeRange trees,
                         const Visit& visit) {
  if (rows == 0) return;
  const std::size_t together = std::max<std::size_t>(1, kPairs / rows);
  for (std::size_t first = trees.first; first < trees.last; first += together) {
    const TreeRange group{first, std::min(trees.last, first + together)};
    for (std::size_t row = 0; row < rows; row += kPairs) {
      const std::size_t count = std::min(kPairs, rows - row);
      const Flight flight(walker, cells + row * walker.stride(), count, group);
      for (std::size_t tree = group.first; tree < group.last; ++tree)
        visit(tree, row, count, flight.leaves(tree));
    }
  }
}

void add_leaves(const Walker& walker, const std::int64_t* cells, std::size_t rows, TreeRange trees,
                double* sums) {
  const std::size_t outputs = walker.model.outputs();
  const WalkNode* nodes = walker.nodes.data();
  const auto add = [&](std::size_t t, std::size_t first, std::size_t count,
                       const std::uint32_t* at) HWY_ATTR {
    const Tree& tree = walker.model.trees[t];
    double* sum = sums + first * outputs + tree.first_output;
    if (walker.has_plain_leaves) {
      for (std::size_t i = 0; i < count; ++i) sum[i * outputs] += std::bit_cast<double>(nodes[at[i]].key);
    } else if (tree.equations.empty()) {
      const double* values = tree.values.data();
      add_vectors(count, tree.width, sum, outputs, [&](std::size_t i) { return values + nodes[at[i]].key; });
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        const DecodedRow row{walker, cells + (first + i) * walker.stride()};
        sum[i * outputs] += tree.equations[at[i] - walker.roots[t]].value(row);
      }
    }
  };
  walk_all(walker, cells, rows, trees, add);
}

void write_leaves(const Walker& walker, const std::int64_t* cells, std::size_t rows, std::int32_t* leaves) {
  const std::size_t trees = walker.roots.size();
  walk_all(walker, cells, rows, walker.all_trees(),
           [&](std::size_t tree, std::size_t first, std::size_t count, const std::uint32_t* at) {
             for (std::size_t i = 0; i < count; ++i)
               leaves[(first + i) * trees + tree] = static_cast<std::int32_t>(at[i] - walker.roots[tree]);
           });
}

// Rows are taken a few at a time, so that both the table's cells and ours stay in the first cache.
void encode_rows(const Walker& walker, const ReadCells& read, std::size_t begin, std::size_t rows,
                 std::int64_t* cells) {
  constexpr std::size_t kRows = 128;
  const std::size_t stride = walker.stride();
  std::array<double, kRows> values;
  std::array<std::int64_t, kRows> encoded;
  for (std::size_t first = 0; first < rows; first += kRows) {
    const std::size_t count = std::min(kRows, rows - first);
    std::int64_t* out = cells + first * stride;
    for (std::size_t i = 0; i < count; ++i) out[i * stride] = Walker::kLowest;
    for (const WalkColumn column : walker.columns) {
      read(column.feature, begin + first, {values.data(), count});
      if (column.is_category) {
        for (std::size_t i = 0; i < count; ++i) encoded[i] = level_index(values[i], column.levels);
      } else {
        for (std::size_t i = 0; i < count; ++i) encoded[i] = Walker::cell_of(values[i]);
      }
      ++out;
      for (std::size_t i = 0; i < count; ++i) out[i * stride] = encoded[i];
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
HWY_EXPORT(write_leaves);

void Walker::encode(const ReadCells& read, std::size_t begin, std::size_t rows, std::int64_t* cells) const {
  HWY_DYNAMIC_DISPATCH(encode_rows)(*this, read, begin, rows, cells);
}

void Walker::add(const std::int64_t* cells, std::size_t rows, TreeRange trees, double* sums) const {
  HWY_DYNAMIC_DISPATCH(add_leaves)(*this, cells, rows, trees, sums);
}

void Walker::find_leaves(const std::int64_t* cells, std::size_t rows, std::int32_t* leaves) const {
  HWY_DYNAMIC_DISPATCH(write_leaves)(*this, cells, rows, leaves);
}

}  // namespace hornbeam
#endif
