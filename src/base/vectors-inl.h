// Walking arrays a vector at a time. The last elements go through the same code as the others, so that an
// element's result does not depend on where its array ends.
#if defined(HORNBEAM_BASE_VECTORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HORNBEAM_BASE_VECTORS_INL_H_
#undef HORNBEAM_BASE_VECTORS_INL_H_
#else
#define HORNBEAM_BASE_VECTORS_INL_H_
#endif

#include <hwy/highway.h>

#include <cstddef>

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// One vector's place in some parallel arrays. Only the last needs masks, which slow loads and stores down.
template <bool kWhole>
struct VectorPlace {
  std::size_t first;
  std::size_t count;

  template <class D>
  HWY_INLINE hn::Vec<D> load(D d, const hn::TFromD<D>* array) const {
    return kWhole ? hn::LoadU(d, array + first) : hn::LoadN(d, array + first, count);
  }
  template <class D>
  HWY_INLINE void store(hn::Vec<D> vector, D d, hn::TFromD<D>* array) const {
    kWhole ? hn::StoreU(vector, d, array + first) : hn::StoreN(vector, d, array + first, count);
  }
};

// Calls `step` with each `VectorPlace`.
template <class D, class Step>
HWY_INLINE HWY_FLATTEN void each_vector(D d, std::size_t size, Step step) {
  std::size_t first = 0;
  for (; first + hn::Lanes(d) <= size; first += hn::Lanes(d)) step(VectorPlace<true>{first, hn::Lanes(d)});
  if (first < size) step(VectorPlace<false>{first, size - first});
}

}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
