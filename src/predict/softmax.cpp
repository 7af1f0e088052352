#include "predict/softmax.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/softmax.cpp"
#include <hwy/foreach_target.h>  // before any other Highway header

#include <hwy/contrib/algo/transform-inl.h>
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

void softmax_rows(const double* raw, std::size_t size, std::size_t classes, double* out) {
  for (std::size_t row = 0; row < size; row += classes) {
    double highest = raw[row];
    for (std::size_t k = 1; k < classes; ++k) highest = std::max(highest, raw[row + k]);
    for (std::size_t k = 0; k < classes; ++k) out[row + k] = raw[row + k] - highest;
  }
  // Below this the result is zero anyway, and huge arguments would overflow the range reduction.
  const auto exp = [](auto d, auto x) HWY_ATTR { return hn::Exp(d, hn::Max(x, hn::Set(d, -800))); };
  hn::Transform(hn::ScalableTag<double>(), out, size, exp);
  for (std::size_t row = 0; row < size; row += classes) {
    double total = 0;
    for (std::size_t k = 0; k < classes; ++k) total += out[row + k];
    for (std::size_t k = 0; k < classes; ++k) out[row + k] /= total;
  }
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(softmax_rows);

void softmax(std::span<const double> raw, std::size_t classes, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(softmax_rows)(raw.data(), raw.size(), classes, out.data());
}

}  // namespace hornbeam
#endif
