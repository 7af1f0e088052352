#include "split/oblique/projection_kernel.h"

#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "split/oblique/projection_kernel.cpp"
#include <hwy/foreach_target.h>  // before any other Highway header
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

void add_term_lanes(const std::uint32_t* ranks, std::size_t size, const double* values, double weight,
                    double* sums) {
  const hn::ScalableTag<double> real;
  const hn::RebindToSigned<decltype(real)> index;
  const hn::Rebind<std::uint32_t, decltype(real)> key;
  for (std::size_t i = 0; i < size; i += hn::Lanes(real)) {
    const auto rank =
        hn::IfThenElseZero(hn::FirstN(index, size - i), hn::PromoteTo(index, hn::LoadU(key, ranks + i)));
    const auto term = hn::Mul(hn::Set(real, weight), hn::GatherIndex(real, values, rank));
    hn::StoreU(hn::Add(hn::LoadU(real, sums + i), term), real, sums + i);
  }
}

void spread_lanes(const double* sums, std::size_t size, std::uint32_t key_count, std::uint32_t* keys) {
  const hn::ScalableTag<double> real;
  const hn::Rebind<std::int32_t, decltype(real)> key;
  auto lowest = hn::Set(real, std::numeric_limits<double>::max());
  auto highest = hn::Neg(lowest);
  for (std::size_t i = 0; i < size; i += hn::Lanes(real)) {
    const auto sum = hn::LoadU(real, sums + i);
    const auto counts = hn::And(hn::IsFinite(sum), hn::FirstN(real, size - i));
    lowest = hn::MaskedMinOr(lowest, counts, lowest, sum);
    highest = hn::MaskedMaxOr(highest, counts, highest, sum);
  }
  const double low = hn::ReduceMin(real, lowest);
  const double last = key_count - 2;
  const double scale = last / (hn::ReduceMax(real, highest) - low);
  const auto factor = hn::Set(real, scale > 0 && std::isfinite(scale) ? scale : 1);
  for (std::size_t i = 0; i < size; i += hn::Lanes(real)) {
    const auto sum = hn::LoadU(real, sums + i);
    const auto place =
        hn::Clamp(hn::Mul(hn::Sub(sum, hn::Set(real, low)), factor), hn::Zero(real), hn::Set(real, last));
    const auto known = hn::IfThenZeroElse(hn::IsNaN(sum), hn::Add(place, hn::Set(real, 1)));
    hn::StoreU(hn::DemoteTo(key, known), key, reinterpret_cast<std::int32_t*>(keys + i));
  }
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(add_term_lanes);
HWY_EXPORT(spread_lanes);

void add_term(const std::uint32_t* ranks, std::size_t size, const double* values, double weight,
              double* sums) {
  HWY_DYNAMIC_DISPATCH(add_term_lanes)(ranks, size, values, weight, sums);
}

void spread_over_keys(const double* sums, std::size_t size, std::uint32_t key_count, std::uint32_t* keys) {
  HWY_DYNAMIC_DISPATCH(spread_lanes)(sums, size, key_count, keys);
}

}  // namespace hornbeam
#endif
