// What a branch does to the product and to the credit, with the quadrature's points in the vector lanes.
#if defined(HORNBEAM_EXPLAIN_SHAP_FACTORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HORNBEAM_EXPLAIN_SHAP_FACTORS_INL_H_
#undef HORNBEAM_EXPLAIN_SHAP_FACTORS_INL_H_
#else
#define HORNBEAM_EXPLAIN_SHAP_FACTORS_INL_H_
#endif

#include <hwy/highway.h>

#include "explain/shap_plan.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE::shap {
namespace hn = hwy::HWY_NAMESPACE;

using D = hn::CappedTag<double, kShapLanes>;
using V = hn::Vec<D>;
inline constexpr D d;
inline constexpr std::size_t kLanes = hn::MaxLanes(d);

// For a row that has met the feature's conditions so far, and takes the branch or is refused by it.
struct Factors {
  V ratio_taken;
  V ratio_refused;
  V credit_taken;  // times the point's weight
  V credit_refused;
};

// At the points from `first` on. Before any branch on a feature z is 1, which makes f 1 and the credit 0.
HWY_INLINE Factors factors_of(const ShapPlan& plan, const ShapBranch& branch, std::size_t first) {
  const V t = hn::LoadU(d, &plan.rule.points[first]);
  const V weight = hn::LoadU(d, &plan.rule.weights[first]);
  const V one = hn::Set(d, 1);
  const V z_before = hn::Set(d, branch.z_before);
  const V z = hn::Set(d, branch.z_before * branch.share);
  const V f_refused = hn::Mul(z, hn::Sub(one, t));
  const V f = hn::Add(f_refused, t);
  const V f_before = hn::Add(hn::Mul(z_before, hn::Sub(one, t)), t);
  // One division serves for both reciprocals.
  const V over_both = hn::Div(one, hn::Mul(f, f_before));
  const V over_f_before = hn::Mul(over_both, f);
  const V credit = hn::Mul(hn::Sub(one, z), hn::Mul(over_both, f_before));
  const V credit_before = hn::Mul(hn::Sub(one, z_before), over_f_before);
  return {hn::Mul(f, over_f_before), hn::Mul(f_refused, over_f_before),
          hn::Mul(weight, hn::Sub(credit, credit_before)),
          hn::Mul(weight, hn::Sub(hn::LoadU(d, &plan.refused_credits[first]), credit_before))};
}

}  // namespace hornbeam::HWY_NAMESPACE::shap
HWY_AFTER_NAMESPACE();

#endif
