#include "explain/shap_row.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "predict/rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "explain/shap_row.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "explain/shap_factors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {
using namespace shap;

HWY_INLINE std::uint32_t child_taken(const ShapPart& part, const ShapTest& test, double cell) {
  const Node& split = test.split;
  if (split.kind() == NodeKind::threshold) {
    return static_cast<std::uint32_t>(cell > split.threshold()) |
           (static_cast<std::uint32_t>(std::isnan(cell)) & split.missing_child());
  }
  if (test.bits == ShapTest::kOneLevel)
    return static_cast<std::uint32_t>(cell == test.level) ^ split.missing_child();
  if (test.bits == ShapTest::kNoBits) return part.tree->child_of_level(split, cell);
  return LevelBits::test(part.bits.words(), test.bits + level_index(cell, test.level));
}

// kVectors is 0 where the compiler is not to know how many vectors the points fill.
template <std::size_t kVectors>
class RowPasses {
 public:
  RowPasses(const RowPlan& plan, ShapScratch& scratch)
      : plan_(plan),
        size_(hwy::RoundUpTo(plan.part.points, kLanes)),
        meets_(scratch.flags.room_for(slots())),
        products_(scratch.states.room_for(slots() * size())),
        factors_(scratch.factors.room_for(slots() * size())) {}

  // Gives each branch its product, times the value where it is a leaf, and its credit factor.
  HWY_INLINE void go_down(const double* cells, std::size_t stride) const {
    std::array<Points, kVectors> points;
    for (std::size_t i = 0; i < kVectors; ++i) points[i] = points_of(plan_.part, i * kLanes);
    meets_[0] = 1;
    std::fill_n(products_, size(), 1.0);
    std::size_t first = 1;
    for (const RowSplit& split : plan_.splits) {
      const std::uint32_t taken =
          child_taken(plan_.part, split.test, cells[split.test.split.feature() * stride]);
      const std::uint32_t met = meets_[split.before];
      meets_[first] = met & (1 - taken);
      meets_[first + 1] = met & taken;
      for (std::size_t q = 0; q < size(); q += kLanes)
        part_ways(split, kVectors > 0 ? points[q / kLanes] : points_of(plan_.part, q), q, first, taken, met);
      first += 2;
    }
  }

  // Sums the products over the leaves below each branch, and multiplies its factor by that.
  HWY_INLINE void go_up() const {
    const std::span splits(plan_.splits);
    for (std::size_t i = splits.size(); i-- > 0;) {
      const std::size_t above = splits[i].parent * size();
      for (std::size_t q = 0; q < size(); q += kLanes) {
        const std::size_t left = (2 * i + 1) * size() + q;
        const std::size_t right = left + size();
        const V of_left = hn::Load(d, products_ + left);
        const V of_right = hn::Load(d, products_ + right);
        hn::Store(hn::Add(of_left, of_right), d, products_ + above + q);
        hn::Store(hn::Mul(of_left, hn::Load(d, factors_ + left)), d, factors_ + left);
        hn::Store(hn::Mul(of_right, hn::Load(d, factors_ + right)), d, factors_ + right);
      }
    }
  }

  // kPoints is 0 where the compiler is not to know their number.
  template <std::size_t kPoints>
  HWY_INLINE void add_up(double* credits, std::size_t stride) const {
    const std::size_t points = kPoints > 0 ? kPoints : plan_.part.points;
    for (const RowPlan::Credit credit : plan_.credits) {
      const double* terms = factors_ + credit.slot * size();
      double sum = terms[0];
      for (std::size_t q = 1; q < points; ++q) sum += terms[q];
      credits[credit.feature * stride] += sum;
    }
  }

 private:
  std::size_t slots() const { return 2 * plan_.splits.size() + 1; }
  std::size_t size() const { return kVectors > 0 ? kVectors * kLanes : size_; }

  HWY_INLINE void part_ways(const RowSplit& split, const Points& points, std::size_t q, std::size_t first,
                            std::size_t taken, std::uint32_t met) const {
    const hn::RebindToSigned<D> flags;
    const auto has_met = hn::RebindMask(d, hn::Gt(hn::Set(flags, met), hn::Zero(flags)));
    const V above = hn::Load(d, products_ + split.parent * size() + q);
    const Meeting before = meeting(points, split.z_before);
    const auto store = [&](std::size_t child, const Factors& factors) HWY_ATTR {
      const V ratio = hn::IfThenElse(has_met, factors.ratio, hn::Set(d, split.shares[child]));
      const std::size_t at = (first + child) * size() + q;
      hn::Store(hn::Mul(hn::Mul(above, ratio), hn::Set(d, split.values[child])), d, products_ + at);
      hn::Store(hn::IfThenElseZero(has_met, factors.credit), d, factors_ + at);
    };
    store(taken, if_taken(points, before, split.z_before * split.shares[taken]));
    store(1 - taken, if_refused(points, before, split.z_before * split.shares[1 - taken]));
  }

  const RowPlan& plan_;
  std::size_t size_;
  // By slot.
  std::uint32_t* HWY_RESTRICT meets_;
  double* HWY_RESTRICT products_;
  double* HWY_RESTRICT factors_;
};

template <std::size_t kVectors, std::size_t kPoints>
HWY_NOINLINE void follow(const RowPlan& plan, const ShapRows& rows, ShapScratch& scratch) {
  const RowPasses<kVectors> passes(plan, scratch);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    passes.go_down(rows.cells + row, rows.stride);
    passes.go_up();
    passes.template add_up<kPoints>(rows.credits + row, rows.stride);
  }
}

// A point beyond the plan's own has no weight, and adds an exact zero.
void credit_each_row(const RowPlan& plan, const ShapRows& rows, ShapScratch& scratch) {
  constexpr auto vectors_for = [](std::size_t points) { return (points + kLanes - 1) / kLanes; };
  const std::size_t points = plan.part.points;
  if (points <= 4) return follow<vectors_for(4), 4>(plan, rows, scratch);
  if (points <= 6) return follow<vectors_for(6), 6>(plan, rows, scratch);
  if (points <= 8) return follow<vectors_for(8), 8>(plan, rows, scratch);
  follow<0, 0>(plan, rows, scratch);
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(credit_each_row);

RowPlan::RowPlan(ShapPlan plan) : part(std::move(plan.part)) {
  // How many splits lie at lesser depths, and then those too that have been met at each depth.
  std::vector<std::uint32_t> passed(plan.depth + 2);
  for (const ShapBranch& branch : plan.branches) passed[branch.depth + 1] += branch.opens_split ? 1 : 0;
  std::partial_sum(passed.begin(), passed.end(), passed.begin());
  splits.resize(passed.back());
  credits.reserve(plan.branches.size());
  std::vector<std::uint32_t> slots(plan.branches.size() + 1);  // by the branches' numbers
  for (std::uint32_t number = 1; number <= plan.branches.size(); ++number) {
    const ShapBranch& branch = plan.branches[number - 1];
    if (branch.opens_split) {
      splits[passed[branch.depth]++] = {.test = branch.test,
                                        .z_before = branch.z_before,
                                        .parent = slots[branch.parent],
                                        .before = slots[branch.before]};
    }
    const std::uint32_t place = passed[branch.depth] - 1;
    RowSplit& split = splits[place];
    split.shares[branch.child] = branch.share;
    split.values[branch.child] = branch.is_leaf ? branch.value : 1;
    slots[number] = 2 * place + 1 + branch.child;
    for (std::uint32_t ended = number, left = branch.is_leaf ? branch.closes + 1 : 0; left > 0; --left) {
      credits.push_back({slots[ended], plan.branches[ended - 1].test.split.feature()});
      ended = plan.branches[ended - 1].parent;
    }
  }
}

void add_credits(const RowPlan& plan, const ShapRows& rows, ShapScratch& scratch) {
  HWY_DYNAMIC_DISPATCH(credit_each_row)(plan, rows, scratch);
}

}  // namespace hornbeam
#endif
