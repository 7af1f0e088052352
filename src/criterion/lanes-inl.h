// The vector types of the exact search, and its conversions between tallies and doubles.
#if defined(HORNBEAM_CRITERION_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HORNBEAM_CRITERION_LANES_INL_H_
#undef HORNBEAM_CRITERION_LANES_INL_H_
#else
#define HORNBEAM_CRITERION_LANES_INL_H_
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using RealTag = hn::ScalableTag<double>;
using WordTag = hn::ScalableTag<std::int64_t>;
using KeyTag = hn::ScalableTag<std::uint32_t>;
using HalfKeyTag = hn::Rebind<std::uint32_t, RealTag>;  // as many keys as a vector has doubles
using Reals = hn::Vec<RealTag>;
using Words = hn::Vec<WordTag>;
using Keys = hn::Vec<KeyTag>;

inline constexpr RealTag kReal;
inline constexpr WordTag kWord;
inline constexpr KeyTag kKey;
inline constexpr HalfKeyTag kHalfKey;
inline constexpr std::size_t kWordLanes = hn::MaxLanes(kWord);
inline constexpr std::size_t kKeyLanes = hn::MaxLanes(kKey);

constexpr std::size_t whole_vectors(std::size_t words) {
  return (words + kWordLanes - 1) & ~(kWordLanes - 1);
}

// Adding this to a double of under 51 bits leaves it, rounded, in the low bits. That converts both ways in
// two instructions, where AVX2 has none for 64-bit integers.
inline constexpr double kRoundingShift = 0x1.8p52;

HWY_INLINE Reals to_reals(Words words) {
  const Reals shift = hn::Set(kReal, kRoundingShift);
  return hn::Sub(hn::BitCast(kReal, hn::Add(words, hn::BitCast(kWord, shift))), shift);
}

HWY_INLINE Words to_words(Reals reals) {
  const Reals shift = hn::Set(kReal, kRoundingShift);
  return hn::Sub(hn::BitCast(kWord, hn::Add(reals, shift)), hn::BitCast(kWord, shift));
}

HWY_INLINE Words load_as_words(const std::uint32_t* keys) {
  return hn::BitCast(kWord, hn::PromoteTo(hn::RebindToUnsigned<WordTag>(), hn::LoadU(kHalfKey, keys)));
}

}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
