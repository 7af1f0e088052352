// The walker's loops. They are mostly scalar, since gathers are no faster than loads, but are compiled for
// each target for the sake of its shifts and its wide additions.
#include <algorithm>
#include <array>
#include <numeric>

#include "predict/walker.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/walker_kernel.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "predict/add_vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {

constexpr std::size_t kPairs = 256;  // of a row and a tree, in flight
constexpr std::size_t kAbreast = 4;
constexpr std::size_t kStepsBetweenChecks = 3;
constexpr std::size_t kStepsInACrown = 8;
constexpr std::size_t kSlack = 16;  // a vector of 32-bit lanes

// A row's cells, read back as the routing rule takes them.
struct DecodedRow {
  const Walker& walker;
  const std::uint64_t* cells;

  double operator[](std::size_t feature) const {
    const std::uint32_t column = walker.column_of[feature];
    const WalkColumn& source = walker.columns[column - 1];
    const std::uint64_t cell = cells[column];
    if (!source.is_category) return Walker::number_in(cell);
    return cell < source.levels ? static_cast<double>(cell) : std::numeric_limits<double>::quiet_NaN();
  }
};

// Some rows in some trees, walked to their leaves. Pair i is row i % rows in tree i / rows.
class Flight {
 public:
  Flight(const Walker& walker, const std::uint64_t* cells, std::size_t rows, TreesToWalk trees)
      : walker_(walker), cells_(cells), rows_(rows), trees_(trees) {
    board();
    std::size_t count = rows * (trees.last - trees.first);
    const std::size_t behind = trees.starts == nullptr ? 0 : std::min(kStepsInACrown, walker.sure_steps - 1);
    for (std::size_t steps = walker.sure_steps - behind; count > 0; steps = kStepsBetweenChecks) {
      walker.has_subsets ? step_all<true>(count, steps) : step_all<false>(count, steps);
      if (walker.has_ruled_nodes) follow_rule(count);
      count = drop_arrivals(count);
    }
  }

  const std::uint32_t* leaves() const { return leaves_.data(); }

 private:
  using Lanes = std::array<std::uint32_t, kPairs + kSlack>;

  void board() {
    const std::size_t trees = trees_.last - trees_.first;
    const std::uint32_t* roots = walker_.roots.data() + trees_.first;
    const auto stride = static_cast<std::uint32_t>(walker_.stride());
    std::iota(pair_.data(), pair_.data() + rows_ * trees, 0U);
    if (rows_ == 1 && trees_.starts == nullptr) {
      std::copy_n(roots, trees, at_.data());
      std::fill_n(row_.data(), trees, 0);
      return;
    }
    for (std::size_t tree = 0; tree < trees; ++tree) {
      std::fill_n(&at_[tree * rows_], rows_, roots[tree]);
      for (std::uint32_t row = 0; row < rows_; ++row) row_[tree * rows_ + row] = row * stride;
    }
    for (std::size_t pair = 0; trees_.starts != nullptr && pair < rows_ * trees; ++pair) {
      at_[pair] = trees_.starts[pair];
      hwy::Prefetch(&walker_.nodes[at_[pair]]);
    }
  }

  // Every pair takes one step before any takes the next, by when its next node has been fetched.
  template <bool kSubsets>
  HWY_NOINLINE void step_all(std::size_t count, std::size_t steps) {
    const WalkNode* nodes = walker_.nodes.data();
    const std::uint64_t* words = walker_.bits.words();
    const std::uint64_t* cells = cells_;
    // The last group is filled out with pairs that rest in the spare leaf.
    std::fill_n(&at_[count], kAbreast, 0);
    std::fill_n(&row_[count], kAbreast, 0);
    for (; steps > 0; --steps) {
      for (std::size_t first = 0; first < count; first += kAbreast) {
        HWY_UNROLL(4)
        for (std::size_t i = first; i < first + kAbreast; ++i) {
          const WalkNode& node = nodes[at_[i]];
          const std::uint64_t cell = cells[row_[i] + node.column];
          std::uint32_t next = node.child + (cell + node.nudge > node.key ? 1 : 0);
          if constexpr (kSubsets) {
            const auto bit = static_cast<std::uint32_t>(cell + node.key);
            next += LevelBits::test(words, bit & static_cast<std::uint32_t>(std::int32_t{node.set_mask}));
          }
          at_[i] = next;
          hwy::Prefetch(nodes + next);
        }
      }
    }
  }

  // Moves on the pairs that wait at a node for the routing rule.
  void follow_rule(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t t = trees_.first + pair_[i] / static_cast<std::uint32_t>(rows_);
      const Tree& tree = walker_.model.trees[t];
      const std::uint32_t root = walker_.roots[t];
      while (walker_.nodes[at_[i]].column == 0 && !tree.nodes[at_[i] - root].is_leaf()) {
        const Node& node = tree.nodes[at_[i] - root];
        at_[i] = root + node.first_child() + tree.child(node, DecodedRow{walker_, cells_ + row_[i]});
      }
    }
  }

  // Notes where every pair is, keeps those that have yet to reach a leaf, and returns their number.
  std::size_t drop_arrivals(std::size_t count) {
    const WalkNode* nodes = walker_.nodes.data();
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < count; ++i) {
      leaves_[pair_[i]] = at_[i];
      column_[i] = nodes[at_[i]].column;
    }
    const hn::CappedTag<std::uint32_t, kSlack> d;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
      const auto walking = hn::And(hn::FirstN(d, count - i), hn::Ne(hn::LoadU(d, &column_[i]), hn::Zero(d)));
      for (Lanes* lanes : {&at_, &row_, &pair_})
        hn::StoreU(hn::Compress(hn::LoadU(d, lanes->data() + i), walking), d, lanes->data() + kept);
      kept += hn::CountTrue(d, walking);
    }
    return kept;
  }

  const Walker& walker_;
  const std::uint64_t* cells_;
  std::size_t rows_;
  TreesToWalk trees_;
  // Of the pairs still walking: the node, where the row's cells start, and the pair's number.
  HWY_ALIGN Lanes at_;
  Lanes row_;
  Lanes pair_;
  Lanes column_;
  Lanes leaves_;
};

// Calls visit(trees, first row, rows, their leaves by tree), so that each row meets the trees in order. Many
// rows go through one tree at a time, and few rows through many.
template <class Visit>
HWY_INLINE void walk_all(const Walker& walker, const std::uint64_t* cells, std::size_t rows,
                         TreesToWalk trees, const Visit& visit) {
  if (rows == 0) return;
  const std::size_t together = std::max<std::size_t>(1, kPairs / rows);
  for (std::size_t first = trees.first; first < trees.last; first += together) {
    TreesToWalk group{first, std::min(trees.last, first + together)};
    for (std::size_t row = 0; row < rows; row += kPairs) {
      const std::size_t count = std::min(kPairs, rows - row);
      if (trees.starts != nullptr) group.starts = trees.starts + (first - trees.first) * rows + row;
      visit(group, row, count, Flight(walker, cells + row * walker.stride(), count, group).leaves());
    }
  }
}

HWY_INLINE void add_tree(const Walker& walker, std::size_t position, const std::uint64_t* cells,
                         std::size_t rows, const std::uint32_t* at, double* sums) {
  const std::size_t outputs = walker.model.outputs();
  const WalkNode* nodes = walker.nodes.data();
  const Tree& tree = walker.model.trees[position];
  sums += walker.first_outputs[position];
  if (walker.has_plain_leaves) {
    for (std::size_t i = 0; i < rows; ++i) sums[i * outputs] += std::bit_cast<double>(nodes[at[i]].key);
  } else if (tree.equations.empty()) {
    const double* values = tree.values.data();
    add_vectors(rows, tree.width, sums, outputs, [&](std::size_t i) { return values + nodes[at[i]].key; });
  } else {
    for (std::size_t i = 0; i < rows; ++i) {
      const DecodedRow row{walker, cells + i * walker.stride()};
      sums[i * outputs] += tree.equations[at[i] - walker.roots[position]].value(row);
    }
  }
}

// One row's plain leaves. With one output, the sum stays in a register.
HWY_INLINE void add_row(const Walker& walker, TreesToWalk trees, const std::uint32_t* at, double* sums) {
  const WalkNode* nodes = walker.nodes.data();
  const std::span leaves(at, trees.last - trees.first);
  if (walker.model.outputs() == 1) {
    double sum = *sums;
    for (const std::uint32_t leaf : leaves) sum += std::bit_cast<double>(nodes[leaf].key);
    *sums = sum;
    return;
  }
  const std::uint32_t* output = &walker.first_outputs[trees.first];
  for (const std::uint32_t leaf : leaves) sums[*output++] += std::bit_cast<double>(nodes[leaf].key);
}

void add_leaves(const Walker& walker, const std::uint64_t* cells, std::size_t rows, TreesToWalk trees,
                double* sums) {
  const auto add = [&](TreesToWalk group, std::size_t first, std::size_t count, const std::uint32_t* at)
                       HWY_ATTR {
                         if (rows == 1 && walker.has_plain_leaves) return add_row(walker, group, at, sums);
                         for (std::size_t tree = group.first; tree < group.last; ++tree, at += count)
                           add_tree(walker, tree, cells + first * walker.stride(), count, at,
                                    sums + first * walker.model.outputs());
                       };
  walk_all(walker, cells, rows, trees, add);
}

void write_leaves(const Walker& walker, const std::uint64_t* cells, std::size_t rows, std::int32_t* leaves) {
  const std::size_t trees = walker.roots.size();
  const auto write = [&](TreesToWalk group, std::size_t first, std::size_t count, const std::uint32_t* at) {
    for (std::size_t tree = group.first; tree < group.last; ++tree) {
      for (std::size_t row = first; row < first + count; ++row)
        leaves[row * trees + tree] = static_cast<std::int32_t>(*at++ - walker.roots[tree]);
    }
  };
  walk_all(walker, cells, rows, walker.all_trees(), write);
}

// Rows are taken a few at a time, so that both the table's cells and ours stay in the first cache.
void encode_rows(const Walker& walker, const ReadCells& read, std::size_t begin, std::size_t rows,
                 std::uint64_t* cells) {
  constexpr std::size_t kRows = 128;
  const std::size_t stride = walker.stride();
  std::array<double, kRows> values;
  std::array<std::uint64_t, kRows> encoded;
  for (std::size_t first = 0; first < rows; first += kRows) {
    const std::size_t count = std::min(kRows, rows - first);
    std::uint64_t* out = cells + first * stride;
    for (std::size_t i = 0; i < count; ++i) out[i * stride] = 0;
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

void Walker::encode(const ReadCells& read, std::size_t begin, std::size_t rows, std::uint64_t* cells) const {
  HWY_DYNAMIC_DISPATCH(encode_rows)(*this, read, begin, rows, cells);
}

void Walker::add(const std::uint64_t* cells, std::size_t rows, TreesToWalk trees, double* sums) const {
  HWY_DYNAMIC_DISPATCH(add_leaves)(*this, cells, rows, trees, sums);
}

void Walker::find_leaves(const std::uint64_t* cells, std::size_t rows, std::int32_t* leaves) const {
  HWY_DYNAMIC_DISPATCH(write_leaves)(*this, cells, rows, leaves);
}

}  // namespace hornbeam
#endif
