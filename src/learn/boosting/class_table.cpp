#include "learn/boosting/class_table.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/random.h"
#include "criterion/newton.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/boosting/class_table.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers come after the one above.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "base/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {

constexpr std::size_t kWidestVector = 8;
using D = hn::CappedTag<double, kWidestVector>;
constexpr D d;
constexpr hn::RebindToSigned<D> di;

HWY_INLINE double dot(const double* a, const double* b, std::size_t size) {
  auto sum = hn::Zero(d);
  for (std::size_t k = 0; k < size; k += hn::Lanes(d))
    sum = hn::MulAdd(hn::LoadU(d, a + k), hn::LoadU(d, b + k), sum);
  return hn::ReduceSum(d, sum);
}

void scale_rows(double* HWY_RESTRICT cells, std::size_t classes, std::size_t stride,
                std::span<const std::uint16_t> leaves, const double* HWY_RESTRICT factors) {
  // A class that reached zero could never come back, and subnormal numbers are slow.
  const auto least = hn::Set(d, 1e-200);
  for (const std::uint16_t leaf : leaves) {
    const double* own = factors + leaf * stride;
    const auto share = hn::Set(d, 1 / dot(cells, own, classes));
    for (std::size_t k = 0; k < classes; k += hn::Lanes(d)) {
      const auto scaled = hn::Mul(hn::Mul(hn::Load(d, cells + k), hn::LoadU(d, own + k)), share);
      hn::Store(hn::Max(scaled, least), d, cells + k);
    }
    cells += stride;
  }
}

void group_derivatives(const double* cells, std::size_t classes, std::size_t stride,
                       std::span<const double> targets, const double* group, double* HWY_RESTRICT residuals,
                       double* HWY_RESTRICT hessians) {
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const double chance = dot(cells + i * stride, group, classes);
    residuals[i] = group[static_cast<std::uint32_t>(targets[i])] - chance;
    hessians[i] = chance * std::abs(1 - chance);
  }
}

void negative_logarithms(std::span<double> values) {
  each_vector(d, values.size(), [=](auto at) HWY_ATTR {
    at.store(hn::Neg(hn::Log(d, at.load(d, values.data()))), d, values.data());
  });
}

// A leaf has three runs of `stride` sums: the weight that each class has, the weight that it is expected to
// have, and its hessian. They are in units of the last place of `rounder`.
void add_to_class_sums(const double* cells, std::size_t classes, std::size_t stride, const LeafRows& rows,
                       const double* targets, const double* weights, double rounder,
                       std::int64_t* HWY_RESTRICT sums) {
  const auto shift = hn::Set(d, rounder);
  const auto add = [&](hn::Vec<D> values, std::int64_t* to) HWY_ATTR {
    const auto units = hn::Sub(hn::BitCast(di, hn::Add(values, shift)), hn::BitCast(di, shift));
    hn::Store(hn::Add(hn::Load(di, to), units), di, to);
  };
  const IndexRange shard = rows.shard;
  for (std::size_t row = shard.begin; row < shard.end; ++row) {
    const double weight = weights != nullptr ? weights[row] : 1;
    std::int64_t* own = sums + std::size_t{3} * rows.leaf_of_row[row] * stride;
    own[static_cast<std::uint32_t>(targets[row])] +=
        std::bit_cast<std::int64_t>(weight + rounder) - std::bit_cast<std::int64_t>(rounder);
    for (std::size_t k = 0; k < classes; k += hn::Lanes(d)) {
      const auto chance = hn::Load(d, cells + row * stride + k);
      const auto expected = hn::Mul(chance, hn::Set(d, weight));
      add(expected, own + stride + k);
      add(hn::NegMulAdd(expected, chance, expected), own + 2 * stride + k);
    }
  }
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(scale_rows);
HWY_EXPORT(group_derivatives);
HWY_EXPORT(negative_logarithms);
HWY_EXPORT(add_to_class_sums);

ClassTable::ClassTable(std::span<const double> targets, std::size_t classes)
    : targets_(targets),
      classes_(classes),
      stride_(hwy::RoundUpTo(classes, HWY_NAMESPACE::kWidestVector)),
      cells_(targets.size() * stride_) {}

void ClassTable::start(IndexRange rows, std::span<const double> scores) {
  std::vector<double> chances(stride_, 0);
  std::ranges::transform(scores, chances.begin(), [](double score) { return std::exp(score); });
  const double sum = std::accumulate(chances.begin(), chances.end(), 0.0);
  for (double& chance : chances) chance /= sum;
  for (std::size_t row = rows.begin; row < rows.end; ++row)
    std::ranges::copy(chances, &cells_[row * stride_]);
}

void ClassTable::add_steps(IndexRange rows, const std::uint16_t* leaf_of_row, std::span<const double> steps) {
  const std::size_t leaves = steps.size() / classes_;
  std::vector<double> factors(leaves * stride_, 0);
  for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
    for (std::size_t k = 0; k < classes_; ++k)
      factors[leaf * stride_ + k] = std::exp(steps[leaf * classes_ + k]);
  }
  HWY_DYNAMIC_DISPATCH(scale_rows)(cells_.data() + rows.begin * stride_, classes_, stride_,
                                   {leaf_of_row + rows.begin, rows.size()}, factors.data());
}

std::vector<double> ClassTable::draw_group(std::size_t round, std::uint64_t key) const {
  constexpr double kChanceToJoin = 0.3;
  Random random(key);
  std::vector<double> group(stride_, 0);
  for (std::size_t k = 0; k < classes_; ++k) group[k] = random.uniform() < kChanceToJoin ? 1 : 0;
  group[round % classes_] = 1;
  group[(round + 1 + random.below(classes_ - 1)) % classes_] = 0;
  return group;
}

void ClassTable::derivatives(IndexRange rows, std::span<const double> group, double* residuals,
                             double* hessians) const {
  HWY_DYNAMIC_DISPATCH(group_derivatives)(cells_.data() + rows.begin * stride_, classes_, stride_,
                                          targets_.subspan(rows.begin, rows.size()), group.data(), residuals,
                                          hessians);
}

void ClassTable::losses(IndexRange rows, double* losses) const {
  for (std::size_t row = rows.begin; row < rows.end; ++row)
    losses[row - rows.begin] = cells_[row * stride_ + static_cast<std::uint32_t>(targets_[row])];
  HWY_DYNAMIC_DISPATCH(negative_logarithms)({losses, rows.size()});
}

std::vector<double> ClassTable::leaf_steps(const LeafRows& rows, const RowValues& weights, double l2) const {
  const FixedPoint fixed(weights.size);
  Buffer<std::int64_t> sums(3 * rows.leaves * stride_);
  std::ranges::fill(sums.span(), 0);
  HWY_DYNAMIC_DISPATCH(add_to_class_sums)(cells_.data(), classes_, stride_, rows, targets_.data(),
                                          weights.values, fixed.rounder(), sums.data());
  rows.member.sum(sums.span());
  std::vector<double> steps(rows.leaves * classes_);
  for (std::size_t leaf = 0; leaf < rows.leaves; ++leaf) {
    const std::int64_t* own = &sums[3 * leaf * stride_];
    for (std::size_t k = 0; k < classes_; ++k) {
      const double residual = fixed.to_double(own[k] - own[stride_ + k]);
      steps[leaf * classes_ + k] =
          NewtonNode{residual, fixed.to_double(own[2 * stride_ + k]), l2}.free_step();
    }
  }
  return steps;
}

}  // namespace hornbeam
#endif
