// Follows a SHAP plan for one row, with the quadrature's points in the vector lanes. Alone, a row would spend
// most of its time on mispredicted turns through the tree, so this keeps every branch's product and makes a
// few straight passes. The arithmetic, and its order, are those of the kernel for many rows.
#include <algorithm>
#include <cmath>

#include "explain/shap_plan.h"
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

HWY_INLINE std::uint32_t child_taken(const ShapPlan& plan, const ShapBranch& branch, double cell) {
  const Node& split = branch.split;
  if (split.kind() == NodeKind::threshold) {
    return static_cast<std::uint32_t>(cell > split.threshold()) |
           (static_cast<std::uint32_t>(std::isnan(cell)) & split.missing_child());
  }
  if (branch.bits == ShapBranch::kNoBits) return plan.tree->child_of_level(split, cell);
  return LevelBits::test(plan.bits.words(), branch.bits + level_index(cell, branch.levels));
}

HWY_INLINE hn::Mask<D> all_if(std::uint32_t flag) {
  const hn::RebindToSigned<D> bits;
  return hn::RebindMask(d, hn::Gt(hn::Set(bits, flag), hn::Zero(bits)));
}

// For each branch, by its number: the products, their sums over the leaves below, and the credit factors.
// kVectors is 0 where the compiler is not to know how many vectors the points fill.
template <std::size_t kVectors>
void follow(const ShapPlan& plan, const double* cells, double* credits, std::size_t stride,
            ShapScratch& scratch) {
  const std::size_t points = plan.points;
  const std::size_t size = kVectors > 0 ? kVectors * kLanes : hwy::RoundUpTo(points, kLanes);
  std::uint32_t* meets = scratch.flags.room_for(plan.branches.size() + 1);
  double* states = scratch.states.room_for((plan.branches.size() + 1) * 3 * size);
  meets[0] = 1;
  std::fill_n(states, 2 * size, 1.0);
  std::size_t next = 1;
  for (const ShapBranch& branch : plan.branches) {
    const std::uint32_t met = meets[branch.before];
    const std::uint32_t child = child_taken(plan, branch, cells[branch.split.feature() * stride]);
    const std::uint32_t takes = meets[next] = met & static_cast<std::uint32_t>(child == branch.child);
    double* here = states + next++ * 3 * size;
    for (std::size_t q = 0; q < size; q += kLanes) {
      const Factors at = factors_of(plan, branch, q);
      const V refused = hn::IfThenElse(all_if(met), at.ratio_refused, hn::Set(d, branch.share));
      const V product = hn::Mul(hn::Load(d, states + branch.parent * 3 * size + q),
                                hn::IfThenElse(all_if(takes), at.ratio_taken, refused));
      const V factor =
          hn::IfThenElse(all_if(takes), at.credit_taken, hn::IfThenElseZero(all_if(met), at.credit_refused));
      hn::Store(product, d, here + q);
      hn::Store(hn::Mul(product, hn::Set(d, branch.value)), d, here + size + q);
      hn::Store(factor, d, here + 2 * size + q);
    }
  }
  for (const std::uint32_t number : plan.postorder) {
    const ShapBranch& branch = plan.branches[number - 1];
    double* sums = states + (number * 3 + 1) * size;
    double* above = states + (branch.parent * 3 + 1) * size;
    for (std::size_t q = 0; q < size; q += kLanes) {
      const V sum = hn::Load(d, sums + q);
      hn::Store(hn::Add(hn::Load(d, above + q), sum), d, above + q);
      hn::Store(hn::Mul(sum, hn::Load(d, sums + size + q)), d, sums + q);
    }
  }
  for (const std::uint32_t number : plan.postorder) {
    const double* terms = states + (number * 3 + 1) * size;
    double credit = 0;
    for (std::size_t q = 0; q < points; ++q) credit += terms[q];
    credits[plan.branches[number - 1].split.feature() * stride] += credit;
  }
}

void credit_row(const ShapPlan& plan, const ShapRows& rows, std::size_t row, ShapScratch& scratch) {
  (plan.points <= kLanes ? follow<1> : follow<0>)(plan, rows.cells + row, rows.credits + row, rows.stride,
                                                  scratch);
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(credit_row);

void add_row_credits(const ShapPlan& plan, const ShapRows& rows, std::size_t row, ShapScratch& scratch) {
  HWY_DYNAMIC_DISPATCH(credit_row)(plan, rows, row, scratch);
}

}  // namespace hornbeam
#endif
