// The walker's inner loop: a few hundred pairs of a row and a node, taken down to their leaves together. It
// is mostly scalar, since gathers are no faster than loads, but is compiled for each target for the sake of
// its shifts and of compressing the pairs that still walk.
#if defined(HORNBEAM_PREDICT_FLIGHT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HORNBEAM_PREDICT_FLIGHT_INL_H_
#undef HORNBEAM_PREDICT_FLIGHT_INL_H_
#else
#define HORNBEAM_PREDICT_FLIGHT_INL_H_
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "predict/walker.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE::walking {
namespace hn = hwy::HWY_NAMESPACE;

// A row's cells, read back as the routing rule takes them.
struct DecodedRow {
  const Walker& walker;
  WalkCells row;

  double operator[](std::size_t feature) const {
    const std::uint32_t column = walker.column_of[feature];
    return walker.columns[column - 1].value(row.at(column, 0));
  }
};

class Flight {
 public:
  static constexpr std::size_t kPairs = 256;

  Flight(const Walker& walker, WalkCells cells) : walker_(walker), cells_(cells) {}

  // The caller fills in each pair's position and row.
  std::uint32_t* positions() { return at_.data(); }
  std::uint32_t* rows() { return row_.data(); }

  // Returns the positions of the pairs' leaves. It first looks for arrivals after `sure_steps`.
  const std::uint32_t* fly(std::size_t count, std::size_t sure_steps) {
    if (sure_steps >= walker_.most_steps) {
      step(count, sure_steps);
      return at_.data();
    }
    std::iota(pair_.data(), pair_.data() + count, 0U);
    const std::size_t between_checks = walker_.stays_in_cache() ? 4 : 3;
    for (std::size_t steps = sure_steps; count > 0; steps = between_checks) {
      step(count, steps);
      count = drop_arrivals(count);
    }
    return leaves_.data();
  }

 private:
  static constexpr std::size_t kAbreast = 4;
  static constexpr std::size_t kSlack = 16;  // a vector of 32-bit lanes
  using Lanes = std::array<std::uint32_t, kPairs + kSlack>;

  void step(std::size_t count, std::size_t steps) {
    // The last group is filled out with pairs that rest in the spare leaf.
    std::fill_n(&at_[count], kAbreast, 0);
    std::fill_n(&row_[count], kAbreast, 0);
    if (walker_.has_detours) return step_all<true, true>(count, steps);
    const std::size_t leaps = walker_.stays_in_cache() ? steps / 2 : 0;
    walker_.has_subsets ? leap_all<true>(count, leaps) : leap_all<false>(count, leaps);
    steps -= 2 * leaps;
    walker_.has_subsets ? step_all<true, false>(count, steps) : step_all<false, false>(count, steps);
  }

  // Two steps at a time, which spares loads and stores where no node has to be waited for.
  template <bool kSubsets>
  HWY_NOINLINE void leap_all(std::size_t count, std::size_t leaps) {
    const WalkNode* nodes = walker_.nodes.data();
    const std::uint64_t* words = walker_.bits.words();
    const WalkCells cells = cells_;
    const auto after = [&](std::uint32_t at, std::uint32_t row) HWY_ATTR {
      return nodes[at].next<kSubsets>(cells.at(nodes[at].column, row), words);
    };
    for (; leaps > 0; --leaps) {
      for (std::size_t first = 0; first < count; first += kAbreast) {
        std::array<std::uint32_t, kAbreast> halfway;
        HWY_UNROLL(4)
        for (std::size_t i = 0; i < kAbreast; ++i) halfway[i] = after(at_[first + i], row_[first + i]);
        HWY_UNROLL(4)
        for (std::size_t i = 0; i < kAbreast; ++i) at_[first + i] = after(halfway[i], row_[first + i]);
      }
    }
  }

  // Every pair takes one step before any takes the next, by when its next node has been fetched.
  template <bool kSubsets, bool kDetours>
  HWY_NOINLINE void step_all(std::size_t count, std::size_t steps) {
    const WalkNode* nodes = walker_.nodes.data();
    const std::uint64_t* words = walker_.bits.words();
    const WalkCells cells = cells_;
    for (; steps > 0; --steps) {
      std::size_t detoured = 0;
      for (std::size_t first = 0; first < count; first += kAbreast) {
        HWY_UNROLL(4)
        for (std::size_t i = first; i < first + kAbreast; ++i) {
          const WalkNode& node = nodes[at_[i]];
          const std::uint32_t next = node.next<kSubsets>(cells.at(node.column, row_[i]), words);
          if constexpr (kDetours) {
            noted_[detoured] = static_cast<std::uint32_t>(i);
            keys_[detoured] = node.key;
            detoured += node.nudge / WalkNode::kDetour;
          }
          at_[i] = next;
          hwy::Prefetch(nodes + next);
        }
      }
      if constexpr (kDetours) take_detours(detoured);
    }
  }

  // The noted pairs have been put at their first child, and move on to the right one.
  HWY_INLINE void take_detours(std::size_t count) {
    const Detours& detours = walker_.detours;
    for (std::size_t j = 0; j < count; ++j) {
      const std::uint64_t key = keys_[j];
      const std::uint32_t i = noted_[j];
      const WalkCells row = cells_.from_row(row_[i]);
      if (Detours::kind_of(key) == Detours::Kind::table) {
        at_[i] += detours.by_table(key, row);
      } else if (Detours::kind_of(key) == Detours::Kind::projection) {
        at_[i] += detours.by_projection(key, row);
      } else {
        at_[i] += by_rule(Detours::index_in(key), row);
      }
    }
  }

  HWY_NOINLINE std::uint32_t by_rule(std::uint32_t position, WalkCells row) const {
    const auto root = std::ranges::upper_bound(walker_.roots, position) - 1;
    const Tree& tree = walker_.trees[static_cast<std::size_t>(root - walker_.roots.begin())];
    return tree.child(tree.nodes[position - *root], DecodedRow{walker_, row});
  }

  // Notes where every pair is, keeps those that have yet to reach a leaf, and returns their number.
  std::size_t drop_arrivals(std::size_t count) {
    const WalkNode* nodes = walker_.nodes.data();
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t at = at_[i];
      leaves_[pair_[i]] = at;
      noted_[i] = nodes[at].child;
    }
    const hn::CappedTag<std::uint32_t, kSlack> d;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
      const auto walking =
          hn::And(hn::FirstN(d, count - i), hn::Ne(hn::LoadU(d, &noted_[i]), hn::LoadU(d, &at_[i])));
      for (Lanes* lanes : {&at_, &row_, &pair_})
        hn::StoreU(hn::Compress(hn::LoadU(d, lanes->data() + i), walking), d, lanes->data() + kept);
      kept += hn::CountTrue(d, walking);
    }
    return kept;
  }

  const Walker& walker_;
  WalkCells cells_;
  // Of the pairs still walking: the position, the row, and the pair's number.
  HWY_ALIGN Lanes at_;
  Lanes row_;
  Lanes pair_;
  Lanes leaves_;
  // Scratch for one pass.
  Lanes noted_;
  std::array<std::uint64_t, kPairs + kSlack> keys_;
};

}  // namespace hornbeam::HWY_NAMESPACE::walking
HWY_AFTER_NAMESPACE();

#endif
