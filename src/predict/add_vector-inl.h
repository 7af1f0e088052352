// Adding leaves that hold a number for each class.
#if defined(HORNBEAM_PREDICT_ADD_VECTOR_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HORNBEAM_PREDICT_ADD_VECTOR_INL_H_
#undef HORNBEAM_PREDICT_ADD_VECTOR_INL_H_
#else
#define HORNBEAM_PREDICT_ADD_VECTOR_INL_H_
#endif

#include <hwy/highway.h>

#include <cstddef>

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Adds a vector of numbers from `k` on, if there are so many left, and returns where to go on.
template <class D>
HWY_INLINE std::size_t add_lanes(D d, const double* value, double* sum, std::size_t k, std::size_t width) {
  if (k + hn::Lanes(d) > width) return k;
  hn::StoreU(hn::Add(hn::LoadU(d, sum + k), hn::LoadU(d, value + k)), d, sum + k);
  return k + hn::Lanes(d);
}

// Adds the `width` numbers at value_of(row) to each row's sums. The ends go in ever narrower vectors, because
// a masked store would stall the next row's load.
template <class ValueOf>
HWY_INLINE void add_vectors(std::size_t rows, std::size_t width, double* sums, std::size_t stride,
                            const ValueOf& value_of) {
  const hn::ScalableTag<double> d;
  if (width == 2 && hn::Lanes(d) >= 2) {
    for (std::size_t row = 0; row < rows; ++row)
      add_lanes(hn::CappedTag<double, 2>(), value_of(row), sums + row * stride, 0, 2);
    return;
  }
  for (std::size_t row = 0; row < rows; ++row) {
    const double* value = value_of(row);
    double* sum = sums + row * stride;
    std::size_t k = 0;
    while (k + hn::Lanes(d) <= width) k = add_lanes(d, value, sum, k, width);
    k = add_lanes(hn::CappedTag<double, 4>(), value, sum, k, width);
    k = add_lanes(hn::CappedTag<double, 2>(), value, sum, k, width);
    if (k < width) sum[k] += value[k];
  }
}

}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
