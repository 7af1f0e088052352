// Follows a SHAP plan with rows in the vector lanes.
#include <algorithm>

#include "explain/shap_plan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "explain/shap_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "explain/shap_factors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {
using namespace shap;

// A few vectors of rows on their way through one tree. For each depth it keeps `children` and `meets`, and
// then for each point the product of f down to there and its sum over the leaves below, times their values.
template <std::size_t kVectors>
class Tile {
 public:
  static constexpr std::size_t kRows = kVectors * kLanes;

  Tile(const ShapPlan& plan, const ShapRows& rows, std::size_t first, const double* factors,
       Buffer<double>& scratch)
      : plan_(plan),
        factors_(factors),
        points_(plan.part.points),
        stride_(rows.stride),
        cells_(rows.cells + first),
        credits_(rows.credits + first),
        level_size_((2 + 2 * points_) * kRows),
        levels_(scratch.room_for((plan.depth + 1) * level_size_)) {
    std::fill_n(levels_, level_size_, 1.0);
  }

  HWY_INLINE void run() const {
    for (std::uint32_t i = 0; i < plan_.branches.size(); ++i) {
      const ShapBranch& branch = plan_.branches[i];
      if (branch.opens_split) route(branch);
      if (!branch.is_leaf) {
        pass<true, false>(i);
        continue;
      }
      pass<true, true>(i);
      std::uint32_t above = branch.parent;
      for (std::uint32_t left = branch.closes; left > 0; --left, above = plan_.branches[above - 1].parent)
        pass<false, true>(above - 1);
    }
  }

 private:
  // Which child each row takes at the split above this depth.
  double* children(std::size_t depth) const { return levels_ + depth * level_size_; }
  // 1 where the row meets every condition so far on the feature of the branch at this depth, else 0.
  double* meets(std::size_t depth) const { return children(depth) + kRows; }

  HWY_INLINE void route(const ShapBranch& branch) const {
    const ShapTest& test = branch.test;
    const Node& split = test.split;
    const double* cells = cells_ + split.feature() * stride_;
    double* out = children(branch.depth);
    if (split.kind() == NodeKind::threshold) {
      const V threshold = hn::Set(d, split.threshold());
      const V of_missing = hn::Set(d, split.missing_child());
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < kRows; i += kLanes) {
        const V x = hn::Load(d, cells + i);
        const V side = hn::IfThenElseZero(hn::Gt(x, threshold), hn::Set(d, 1));
        hn::Store(hn::IfThenElse(hn::IsNaN(x), of_missing, side), d, out + i);
      }
    } else if (test.bits == ShapTest::kOneLevel) {
      const V of_others = hn::Set(d, split.missing_child());
      const V of_level = hn::Set(d, 1 - split.missing_child());
      for (std::size_t i = 0; i < kRows; i += kLanes) {
        const auto is_level = hn::Eq(hn::Load(d, cells + i), hn::Set(d, test.level));
        hn::Store(hn::IfThenElse(is_level, of_level, of_others), d, out + i);
      }
    } else if (test.bits != ShapTest::kNoBits) {
      for (std::size_t i = 0; i < kRows; i += kLanes)
        hn::Store(test_bits(test, hn::Load(d, cells + i)), d, out + i);
    } else {
      for (std::size_t i = 0; i < kRows; ++i) out[i] = plan_.part.tree->child_of_level(split, cells[i]);
    }
  }

  HWY_INLINE V test_bits(const ShapTest& test, V cells) const {
    const hn::RebindToSigned<D> signed_tag;
    const hn::RebindToUnsigned<D> tag;
    const auto level =
        hn::ConvertInRangeTo(signed_tag, hn::IfThenElse(hn::IsNaN(cells), hn::Set(d, test.level), cells));
    const std::uint64_t* words = plan_.part.bits.words() + test.bits / 64;
    const auto word =
        test.level < 64 ? hn::Set(tag, *words) : hn::GatherIndex(tag, words, hn::ShiftRight<6>(level));
    const auto shifted = hn::Shr(word, hn::And(hn::BitCast(tag, level), hn::Set(tag, 63)));
    return hn::IfThenElseZero(hn::RebindMask(d, hn::TestBit(shifted, hn::Set(tag, 1))), hn::Set(d, 1));
  }

  // Goes down a branch, comes up it, or for a leaf both at once.
  template <bool kDown, bool kUp>
  HWY_INLINE void pass(std::size_t index) const {
    const ShapBranch& branch = plan_.branches[index];
    const double* HWY_RESTRICT factors = factors_ + index * 4 * points_;
    const V child = hn::Set(d, branch.child);
    const V share = hn::Set(d, branch.share);
    const V value = hn::Set(d, branch.value);
    const double* met_before = meets(branch.depth_before);
    double* here = children(branch.depth);
    double* credits = credits_ + branch.test.split.feature() * stride_;
    const std::size_t level_size = level_size_;
    const std::size_t points = points_;
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < kRows; i += kLanes) {
      const auto met = hn::Gt(hn::Load(d, met_before + i), hn::Zero(d));
      const auto takes = hn::MaskedEq(met, hn::Load(d, here + i), child);
      if constexpr (!kUp) hn::Store(hn::IfThenElseZero(takes, hn::Set(d, 1)), d, here + kRows + i);
      V credit = hn::Zero(d);
      double* below = here + 2 * kRows + i;
      for (std::size_t q = 0; q < points; ++q, below += 2 * kRows) {
        double* above = below - level_size;
        V product = hn::Load(d, kDown ? above : below + kRows);
        if constexpr (kDown) {
          const V refused = hn::IfThenElse(met, hn::Set(d, factors[points + q]), share);
          product = hn::Mul(product, hn::IfThenElse(takes, hn::Set(d, factors[q]), refused));
        }
        if constexpr (kUp) {
          const V sum = kDown ? hn::Mul(product, value) : product;
          hn::Store(hn::Add(hn::Load(d, above + kRows), sum), d, above + kRows);
          const V factor =
              hn::IfThenElse(takes, hn::Set(d, factors[2 * points + q]), hn::Set(d, factors[3 * points + q]));
          credit = hn::Add(credit, hn::Mul(sum, factor));
        } else {
          hn::Store(product, d, below);
          hn::Store(hn::Zero(d), d, below + kRows);
        }
      }
      if constexpr (kUp)
        hn::Store(hn::Add(hn::Load(d, credits + i), hn::IfThenElseZero(met, credit)), d, credits + i);
    }
  }

  const ShapPlan& plan_;
  const double* factors_;
  std::size_t points_;
  std::size_t stride_;
  const double* cells_;
  double* credits_;
  std::size_t level_size_;
  double* levels_;
};

// For each branch, at every point: the ratios if taken and if refused, and then the credits likewise.
const double* tabulate_factors(const ShapPlan& plan, Buffer<double>& memory) {
  const std::size_t points = plan.part.points;
  double* out = memory.room_for(plan.branches.size() * 4 * points);
  for (const ShapBranch& branch : plan.branches) {
    for (std::size_t q = 0; q < points; q += kLanes) {
      const Points at = points_of(plan.part, q);
      const Meeting before = meeting(at, branch.z_before);
      const Factors taken = if_taken(at, before, branch.z_before * branch.share);
      const Factors refused = if_refused(at, before, branch.z_before * branch.share);
      hn::StoreN(taken.ratio, d, out + q, points - q);
      hn::StoreN(refused.ratio, d, out + points + q, points - q);
      hn::StoreN(taken.credit, d, out + 2 * points + q, points - q);
      hn::StoreN(refused.credit, d, out + 3 * points + q, points - q);
    }
    out += 4 * points;
  }
  return memory.data();
}

void credit_rows(const ShapPlan& plan, const ShapRows& rows, ShapScratch& scratch) {
  const double* factors = tabulate_factors(plan, scratch.factors);
  std::size_t first = 0;
  for (; first + Tile<4>::kRows <= rows.rows; first += Tile<4>::kRows)
    Tile<4>(plan, rows, first, factors, scratch.states).run();
  for (; first < rows.rows; first += Tile<1>::kRows)
    Tile<1>(plan, rows, first, factors, scratch.states).run();
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(credit_rows);

void add_credits(const ShapPlan& plan, const ShapRows& rows, ShapScratch& scratch) {
  HWY_DYNAMIC_DISPATCH(credit_rows)(plan, rows, scratch);
}

}  // namespace hornbeam
#endif
