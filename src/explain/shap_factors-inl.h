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

// A vector of the quadrature's points.
struct Points {
  V t;
  V rest;  // 1 − t
  V weight;
  V refused_credit;
};

HWY_INLINE Points points_of(const ShapPart& part, std::size_t first) {
  const V t = hn::LoadU(d, &part.rule.points[first]);
  return {t, hn::Sub(hn::Set(d, 1), t), hn::LoadU(d, &part.rule.weights[first]),
          hn::LoadU(d, &part.refused_credits[first])};
}

// For a row that meets all of a feature's conditions so far. Before any, z is 1: f is 1 and the credit 0.
struct Meeting {
  V f;
  V over_f;
  V credit;
};

HWY_INLINE Meeting meeting(const Points& points, double z) {
  const V f = hn::Add(hn::Mul(hn::Set(d, z), points.rest), points.t);
  const V over_f = hn::Div(hn::Set(d, 1), f);
  return {f, over_f, hn::Mul(hn::Set(d, 1 - z), over_f)};
}

// What one more condition, which brings the share down to z, does for such a row.
struct Factors {
  V ratio;
  V credit;  // times the point's weight
};

HWY_INLINE Factors if_taken(const Points& points, const Meeting& before, double z) {
  const Meeting after = meeting(points, z);
  return {hn::Mul(after.f, before.over_f), hn::Mul(points.weight, hn::Sub(after.credit, before.credit))};
}

HWY_INLINE Factors if_refused(const Points& points, const Meeting& before, double z) {
  return {hn::Mul(hn::Mul(hn::Set(d, z), points.rest), before.over_f),
          hn::Mul(points.weight, hn::Sub(points.refused_credit, before.credit))};
}

}  // namespace hornbeam::HWY_NAMESPACE::shap
HWY_AFTER_NAMESPACE();

#endif
