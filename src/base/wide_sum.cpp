#include "base/wide_sum.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/wide_sum.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers come after the one above.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// Adding 1.5 × 2^52 units to a number rounds it to whole units, and leaves their count in the low bits. The
// digits are valid only if the largest term, which is returned, is below 2^47 of the upper units.
double sum_digits(std::span<const double> terms, bool magnitudes, double upper_unit,
                  std::array<std::int64_t, 2>& digits) {
  const hn::ScalableTag<double> d;
  const hn::RebindToSigned<decltype(d)> di;
  const auto upper_shift = hn::Set(d, 0x1.8p52 * upper_unit);
  const auto lower_shift = hn::Set(d, 0x1.8p4 * upper_unit);
  const auto sign = hn::Set(d, magnitudes ? -0.0 : 0.0);
  auto upper = hn::Zero(di);
  auto lower = hn::Zero(di);
  auto largest = hn::Zero(di);
  const auto add = [&](hn::Vec<decltype(d)> signed_term) HWY_ATTR {
    const auto term = hn::AndNot(sign, signed_term);
    const auto rounded = hn::Add(term, upper_shift);
    const auto rest = hn::Add(hn::Sub(term, hn::Sub(rounded, upper_shift)), lower_shift);
    upper = hn::Add(upper, hn::Sub(hn::BitCast(di, rounded), hn::BitCast(di, upper_shift)));
    lower = hn::Add(lower, hn::Sub(hn::BitCast(di, rest), hn::BitCast(di, lower_shift)));
    largest = hn::Max(largest, hn::BitCast(di, hn::Abs(term)));
  };
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= terms.size(); i += hn::Lanes(d)) add(hn::LoadU(d, terms.data() + i));
  add(hn::LoadN(d, terms.data() + i, terms.size() - i));
  digits = {hn::ReduceSum(di, upper), hn::ReduceSum(di, lower)};
  return hwy::BitCastScalar<double>(hn::ReduceMax(di, largest));
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {
namespace {

HWY_EXPORT(sum_digits);

constexpr int kDigitBits = 48;
constexpr double kTooLarge = 0x1p1000;

}  // namespace

void WideSum::make_room_for(double term) {
  if (term <= largest_) return;
  largest_ = term < kTooLarge ? term : std::numeric_limits<double>::infinity();
  const int exponent = std::ilogb(std::min(largest_, kTooLarge));
  for (; exponent >= upper_exponent_ + kDigitBits - 1; upper_exponent_ += kDigitBits) {
    lower_ = upper_;
    upper_ = 0;
  }
}

void WideSum::add(std::span<const double> terms, bool magnitudes) {
  constexpr std::size_t kTermsPerWord = 1 << 12;
  while (!terms.empty()) {
    const auto block = terms.first(std::min(terms.size(), kTermsPerWord));
    const std::int64_t exponent = upper_exponent_;
    const double unit = std::ldexp(1.0, static_cast<int>(exponent));
    std::array<std::int64_t, 2> digits{};
    make_room_for(HWY_DYNAMIC_DISPATCH(sum_digits)(block, magnitudes, unit, digits));
    if (exponent != upper_exponent_) continue;  // again, on the higher digits
    upper_ += digits[0];
    lower_ += digits[1];
    terms = terms.subspan(block.size());
  }
}

WideSum& WideSum::operator+=(const WideSum& other) {
  WideSum aligned = other;
  aligned.make_room_for(largest_);
  make_room_for(other.largest_);
  upper_ += aligned.upper_;
  lower_ += aligned.lower_;
  return *this;
}

double WideSum::value() const {
  if (std::isinf(largest_)) return largest_;
  const Digit whole = upper_ * (Digit{1} << kDigitBits) + lower_;
  return std::ldexp(static_cast<double>(whole), static_cast<int>(upper_exponent_ - kDigitBits));
}

}  // namespace hornbeam
#endif
