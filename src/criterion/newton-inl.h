// The Newton gain of a vector of cuts. With a = H_left + λ, b = H_right + λ and m = G / (a + b),
//
//   G_left² / a + G_right² / b - G² / (H + λ)  =  (G_left - a m)² (a + b) / (a b) - split_cost.
//
// The right-hand form needs one division and subtracts no two large squares, so floats can carry it.
#if defined(HORNBEAM_CRITERION_NEWTON_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HORNBEAM_CRITERION_NEWTON_INL_H_
#undef HORNBEAM_CRITERION_NEWTON_INL_H_
#else
#define HORNBEAM_CRITERION_NEWTON_INL_H_
#endif

#include <hwy/highway.h>

#include "criterion/newton.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Made once for a node, and applied to all its features.
template <class D>
class NewtonGain {
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;

 public:
  explicit NewtonGain(const NewtonNode& node) : bounded_(node.bounds.binds()) {
    const double total = node.hessian + 2 * node.l2;
    const double mean = node.whole_residual() / total;
    const double held_back = node.step() - node.free_step();
    slope_ = static_cast<T>((node.residual - 2 * node.l2 * node.centre) / total);
    offset_ = static_cast<T>(node.l2 * mean);
    l2_ = static_cast<T>(node.l2);
    total_ = static_cast<T>(total);
    min_hessian_ = static_cast<T>(node.min_hessian);
    low_ = static_cast<T>(node.bounds.low - mean);
    high_ = static_cast<T>(node.bounds.high - mean);
    lost_to_bounds_ = static_cast<T>(held_back * held_back * (node.hessian + node.l2));
  }

  // The gain before `NewtonNode::split_cost`, which is the same for every cut. Negative where a side holds
  // too little hessian, or where the steps go against the feature's `direction` (1, -1, or 0 for either).
  HWY_INLINE V operator()(D d, V left_residual, V left_hessian, V right_hessian, int direction) const {
    const V a = hn::Add(left_hessian, hn::Set(d, l2_));
    const V b = hn::Add(right_hessian, hn::Set(d, l2_));
    const V expected = hn::Add(hn::Mul(left_hessian, hn::Set(d, slope_)), hn::Set(d, offset_));
    const V excess = hn::Sub(left_residual, expected);
    V gain = hn::Mul(hn::Div(hn::Mul(excess, hn::Set(d, total_)), hn::Mul(a, b)), excess);
    auto allowed = hn::Gt(hn::Min(left_hessian, right_hessian), hn::Set(d, min_hessian_));
    if (HWY_UNLIKELY(bounded_ || direction != 0)) {
      const V lost = hn::Add(loss_from_bounds(d, excess, a), loss_from_bounds(d, hn::Neg(excess), b));
      gain = hn::Add(hn::Sub(gain, lost), hn::Set(d, lost_to_bounds_));
      allowed = hn::And(allowed, hn::Le(hn::Mul(excess, hn::Set(d, static_cast<T>(direction))), hn::Zero(d)));
    }
    return hn::IfThenElse(allowed, gain, hn::Set(d, -1));
  }

 private:
  HWY_INLINE V loss_from_bounds(D d, V excess, V hessian) const {
    const V step = hn::Div(excess, hessian);
    const V held_back = hn::Sub(step, hn::Clamp(step, hn::Set(d, low_), hn::Set(d, high_)));
    return hn::Mul(hn::Mul(held_back, hessian), held_back);
  }

  bool bounded_;
  T slope_;
  T offset_;
  T l2_;
  T total_;
  T min_hessian_;
  T low_;  // the bounds, less m
  T high_;
  T lost_to_bounds_;  // by the node itself
};

}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
