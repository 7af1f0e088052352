#include "learn/boosting/row_passes.h"

#include <bit>
#include <vector>

#include "base/random.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/boosting/row_passes.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers come after the one above.
#include <hwy/highway.h>

#include "base/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {

constexpr hn::ScalableTag<double> d;
constexpr hn::RebindToSigned<hn::ScalableTag<double>> di;
constexpr hn::Rebind<std::uint16_t, hn::ScalableTag<double>> d16;

void multiply_all(const double* values, const double* weights, std::size_t size, double* products) {
  each_vector(d, size, [=](auto at) HWY_ATTR {
    at.store(hn::Mul(at.load(d, values), at.load(d, weights)), d, products);
  });
}

// The compiler vectorises this for each target, with the one definition of `subkey`.
std::size_t draw_all(RowDraw draw, std::size_t begin, std::size_t end, double* HWY_RESTRICT drawn) {
  std::size_t count = 0;
  for (std::size_t row = begin; row < end; ++row) {
    const std::uint64_t lot = subkey(draw.key, draw.numbers != nullptr ? draw.numbers[row] : row);
    const auto weight = std::bit_cast<std::uint64_t>(draw.weights != nullptr ? draw.weights[row] : 1.0);
    const std::uint64_t kept = weight & -static_cast<std::uint64_t>(lot <= draw.limit);
    drawn[row] = std::bit_cast<double>(kept);
    count += kept << 1 != 0 ? 1 : 0;
  }
  return count;
}

void add_values(std::span<const double> values, const std::uint16_t* leaf_of_row, std::span<double> scores) {
  if (values.size() > hn::Lanes(d)) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < scores.size(); ++i) scores[i] += values[leaf_of_row[i]];
    return;
  }
  const auto table = hn::LoadN(d, values.data(), values.size());
  each_vector(d, scores.size(), [=](auto at) HWY_ATTR {
    const auto leaves = hn::IndicesFromVec(d, hn::PromoteTo(di, at.load(d16, leaf_of_row)));
    at.store(hn::Add(at.load(d, scores.data()), hn::TableLookupLanes(table, leaves)), d, scores.data());
  });
}

template <std::size_t kLeaves>
void add_to_few_leaves(std::span<const double> values, double rounder, const std::uint16_t* leaf_of_row,
                       std::span<std::int64_t> sums) {
  hn::Vec<decltype(di)> totals[kLeaves];
  for (auto& total : totals) total = hn::Zero(di);
  const auto shift = hn::Set(d, rounder);
  each_vector(d, values.size(), [&](auto at) HWY_ATTR {
    const auto units =
        hn::Sub(hn::BitCast(di, hn::Add(at.load(d, values.data()), shift)), hn::BitCast(di, shift));
    const auto leaves = hn::PromoteTo(di, at.load(d16, leaf_of_row));
    for (std::size_t leaf = 0; leaf < kLeaves; ++leaf) {
      totals[leaf] = hn::MaskedAddOr(totals[leaf], hn::Eq(leaves, hn::Set(di, leaf)), totals[leaf], units);
    }
  });
  for (std::size_t leaf = 0; leaf < sums.size(); ++leaf) sums[leaf] += hn::ReduceSum(di, totals[leaf]);
}

void add_to_any_leaves(std::span<const double> values, double rounder, const std::uint16_t* leaf_of_row,
                       std::span<std::int64_t> sums) {
  if (sums.size() <= 2) return add_to_few_leaves<2>(values, rounder, leaf_of_row, sums);
  if (sums.size() <= hn::Lanes(d))
    return add_to_few_leaves<hn::MaxLanes(d)>(values, rounder, leaf_of_row, sums);
  // Neighbouring rows add to different copies, so that an addition need not wait for the one before.
  constexpr std::size_t kCopies = 4;
  std::vector<std::int64_t> copies(kCopies * sums.size(), 0);
  const auto add = [=, copy = copies.data()](std::size_t row, std::size_t k) {
    copy[leaf_of_row[row] * kCopies + k] +=
        std::bit_cast<std::int64_t>(values[row] + rounder) - std::bit_cast<std::int64_t>(rounder);
  };
  std::size_t row = 0;
  for (; row + kCopies <= values.size(); row += kCopies) {
    for (std::size_t k = 0; k < kCopies; ++k) add(row + k, k);
  }
  for (; row < values.size(); ++row) add(row, 0);
  for (std::size_t i = 0; i < copies.size(); ++i) sums[i / kCopies] += copies[i];
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(multiply_all);
HWY_EXPORT(draw_all);
HWY_EXPORT(add_values);
HWY_EXPORT(add_to_any_leaves);

void multiply(const double* values, const double* weights, std::size_t size, double* products) {
  HWY_DYNAMIC_DISPATCH(multiply_all)(values, weights, size, products);
}

std::size_t draw_rows(const RowDraw& draw, std::size_t begin, std::size_t end, double* drawn) {
  return HWY_DYNAMIC_DISPATCH(draw_all)(draw, begin, end, drawn);
}

void add_leaf_values(std::span<const double> values, const std::uint16_t* leaf_of_row,
                     std::span<double> scores) {
  HWY_DYNAMIC_DISPATCH(add_values)(values, leaf_of_row, scores);
}

void add_to_leaves(std::span<const double> values, double rounder, const std::uint16_t* leaf_of_row,
                   std::span<std::int64_t> sums) {
  HWY_DYNAMIC_DISPATCH(add_to_any_leaves)(values, rounder, leaf_of_row, sums);
}

}  // namespace hornbeam
#endif
