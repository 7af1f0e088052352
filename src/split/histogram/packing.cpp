#include "split/histogram/packing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "split/histogram/packing.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers come after the one above.
#include <hwy/highway.h>

#include "base/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {

void pack_cells(const CellScale& scale, const double* residuals, const double* hessians, std::size_t size,
                std::uint64_t* cells) {
  const hn::ScalableTag<double> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  // Adding this rounds to an integer, which is left in the low bits; the shifts drop the others.
  const auto rounder = hn::Set(d, 0x1.8p52);
  const auto one = hn::Set(d, 1);
  const auto per_residual = hn::Set(d, 1 / scale.residual_unit);
  const auto per_hessian = hn::Set(d, 1 / scale.hessian_unit);
  const auto cap = hn::Set(d, scale.hessian_cap);
  const auto low_bits = hn::Set(du, (std::uint64_t{1} << kResidualShift) - 1);
  each_vector(d, size, [=](auto at) HWY_ATTR {
    const auto residual = hn::Mul(at.load(d, residuals), per_residual);
    const auto hessian = hessians != nullptr ? at.load(d, hessians) : one;
    const auto units = hn::Max(hn::Mul(hn::Min(hessian, cap), per_hessian), one);
    const auto high = hn::ShiftLeft<kResidualShift>(hn::BitCast(du, hn::Add(residual, rounder)));
    const auto low =
        hn::And(hn::ShiftLeft<kHessianShift>(hn::BitCast(du, hn::Add(units, rounder))), low_bits);
    at.store(hn::Or3(high, low, hn::Set(du, 1)), du, cells);
  });
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {
namespace {

HWY_EXPORT(pack_cells);

// Rounding may add up to one unit a row, for which both limits leave room.
double unit_for(const WideSum& size, int field_bits) {
  const double of_block = std::min(size.value(), size.largest() * kRowsPerBlock);
  return std::max(of_block / (std::ldexp(1.0, field_bits) - 2 * kRowsPerBlock), size.value() * 0x1p-30);
}

struct TwoSums {
  WideSum residuals;
  WideSum hessians;

  TwoSums& operator+=(const TwoSums& other) {
    residuals += other.residuals;
    hessians += other.hessians;
    return *this;
  }
};

// A row that outweighs all others together fixes its side's step. It still does so at a fraction of its
// weight, which leaves digits for the others.
double cap_for(std::vector<double> hessians, const WideSum& all, Member& member) {
  constexpr double kMostTimesTheRest = 64;
  if (all.value() > all.largest() * (1 + 1 / kMostTimesTheRest)) return all.largest();
  std::erase(hessians, all.largest());
  WideSum rest;
  rest.add(hessians);
  const double cap = kMostTimesTheRest * member.total(rest).value();
  return cap > 0 ? cap : all.largest();
}

}  // namespace

CellScale choose_scale(const WideSum& residual_size, const WideSum& hessian_size, double l2) {
  // Keeps the penalty, in hessian units, far enough from the end of the floats to be squared.
  const double finest = l2 * 0x1p-40;
  const double residual_unit = unit_for(residual_size, 63 - kResidualShift);
  const double hessian_unit = std::max(unit_for(hessian_size, kResidualShift - kHessianShift), finest);
  if (!std::isnormal(residual_unit) || !std::isnormal(hessian_unit)) return {};
  return {residual_unit, hessian_unit, 0, hessian_size.largest()};
}

void measure_chance_gain(std::span<const double> residuals, const WideSum& hessian_size, Member& member,
                         CellScale& scale) {
  const double per_unit = 1 / scale.residual_unit;
  std::array<double, 512> block;
  WideSum squares;
  for (std::size_t begin = 0; begin < residuals.size(); begin += block.size()) {
    const std::size_t size = std::min(block.size(), residuals.size() - begin);
    for (std::size_t i = 0; i < size; ++i)
      block[i] = (residuals[begin + i] * per_unit) * (residuals[begin + i] * per_unit);
    squares.add({block.data(), size});
  }
  scale.chance_gain = member.total(squares).value() * scale.hessian_unit / hessian_size.value();
}

void pack(const CellScale& scale, const double* residuals, const double* hessians, std::size_t size,
          std::uint64_t* cells) {
  HWY_DYNAMIC_DISPATCH(pack_cells)(scale, residuals, hessians, size, cells);
}

CellScale repack(const Gradients& gradients, std::span<const std::uint32_t> rows, double l2, Member& member,
                 std::uint64_t* cells) {
  std::vector<double> residuals(rows.size());
  std::vector<double> hessians(rows.size(), 1);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    residuals[i] = gradients.residuals[rows[i]];
    if (gradients.hessians != nullptr) hessians[i] = gradients.hessians[rows[i]];
  }
  TwoSums sums;
  sums.residuals.add(residuals);
  sums.hessians.add(hessians);
  sums = member.total(sums);
  if (sums.hessians.value() == 0) return {};
  const double centre = sums.residuals.value() / sums.hessians.value();
  const double cap = cap_for(hessians, sums.hessians, member);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    residuals[i] -= centre * hessians[i];
    hessians[i] = std::min(hessians[i], cap);
  }
  TwoSums sizes;
  sizes.residuals.add_magnitudes(residuals);
  sizes.hessians.add(hessians);
  sizes = member.total(sizes);
  // What is left may be no more than the rounding of the centre.
  if (sizes.residuals.largest() <= 0x1p-44 * std::abs(centre) * cap) return {};
  CellScale scale = choose_scale(sizes.residuals, sizes.hessians, l2);
  if (scale.residual_unit == 0) return scale;
  scale.centre = centre;
  measure_chance_gain(residuals, sizes.hessians, member, scale);
  std::vector<std::uint64_t> packed(rows.size());
  pack(scale, residuals.data(), hessians.data(), rows.size(), packed.data());
  for (std::size_t i = 0; i < rows.size(); ++i) cells[rows[i]] = packed[i];
  member.exchange();
  return scale;
}

}  // namespace hornbeam
#endif
