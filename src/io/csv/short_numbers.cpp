#include "io/csv/short_numbers.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/csv/short_numbers.cpp"
#include <hwy/foreach_target.h>  // before any other Highway header

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hornbeam::csv::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::CappedTag<std::uint64_t, 8>;
using RealTag = hn::Rebind<double, WordTag>;
using Words = hn::Vec<WordTag>;
using Reals = hn::Vec<RealTag>;
using Mask = hn::Mask<RealTag>;

static_assert(std::endian::native == std::endian::little);
constexpr std::uint64_t kOnes = 0x0101010101010101;

HWY_INLINE Words words(std::uint64_t value) { return hn::Set(WordTag(), value); }
HWY_INLINE Reals reals(double value) { return hn::Set(RealTag(), value); }
HWY_INLINE Mask equal(Words a, std::uint64_t b) { return hn::RebindMask(RealTag(), hn::Eq(a, words(b))); }

// The cells' fields, and their first and last eight bytes.
struct Cells {
  using List = std::array<std::uint64_t, kTileRows + 8>;
  alignas(64) List fields;
  alignas(64) List firsts;
  alignas(64) List lasts;
};
static_assert(sizeof(Field) == 8 && offsetof(Field, size) == 4);

// The number that each lane's eight digit values spell, from its lowest byte to its highest.
HWY_INLINE Reals spelled(Words digits) {
  const hn::Repartition<std::int16_t, WordTag> pair_tag;
  const hn::Repartition<std::int32_t, WordTag> four_tag;
  const hn::Repartition<std::uint32_t, WordTag> half_tag;
  const auto pairs = hn::SatWidenMulPairwiseAdd(
      pair_tag, hn::BitCast(hn::Repartition<std::uint8_t, WordTag>(), digits),
      hn::BitCast(hn::Repartition<std::int8_t, WordTag>(), hn::Set(pair_tag, 10 | 1 << 8)));
  const auto fours = hn::BitCast(
      half_tag,
      hn::WidenMulPairwiseAdd(four_tag, pairs, hn::BitCast(pair_tag, hn::Set(four_tag, 100 | 1 << 16))));
  const Words whole = hn::Add(hn::MulEven(fours, hn::Set(half_tag, 10'000)),
                              hn::ShiftRight<32>(hn::BitCast(WordTag(), fours)));
  const Reals offset = reals(0x1p52);  // whose last bit is worth 1
  return hn::Sub(hn::Or(hn::BitCast(RealTag(), whole), offset), offset);
}

struct Digits {
  Reals value;  // as if the mark were not there
  Reals scale;  // ten to the power of the places after the mark; 0 without one
  Mask valid;
};

// Reads the first `counts` characters of each lane, which is at most eight.
HWY_INLINE Digits read_digits(Words text, Words counts, char decimal) {
  const hn::Repartition<std::uint8_t, WordTag> byte_tag;
  const Words half_shift = hn::Sub(words(32), hn::ShiftLeft<2>(counts));
  const Words word = hn::Shl(hn::Shl(hn::Xor(text, words(kOnes * '0')), half_shift), half_shift);
  const auto is_mark =
      hn::Eq(hn::BitCast(byte_tag, word), hn::Set(byte_tag, static_cast<std::uint8_t>(decimal ^ '0')));
  const Words marks = hn::BitCast(WordTag(), hn::VecFromMask(byte_tag, is_mark));
  const Words digits = hn::AndNot(marks, word);
  const Words mark_bit = hn::And(marks, words(kOnes));
  const Words below = hn::Sub(mark_bit, words(1));
  const Words above_nine =
      hn::BitCast(WordTag(), hn::SaturatedSub(hn::BitCast(byte_tag, digits), hn::Set(byte_tag, 9)));
  const Words before = hn::IfThenZeroElse(hn::Eq(marks, words(0)), below);
  const Words closed = hn::Or(hn::AndNot(before, digits), hn::ShiftLeft<8>(hn::And(before, digits)));
  return {spelled(closed), spelled(mark_bit), equal(hn::Or(above_nine, hn::And(mark_bit, below)), 0)};
}

HWY_INLINE Mask has_mark(const Digits& digits) { return hn::Gt(digits.scale, reals(0)); }

// With a mark there are at most 15 digits, so the value is exact. Without one it is rounded once.
HWY_INLINE Digits join(const Digits& first, const Digits& last) {
  const Reals shift = hn::IfThenElse(has_mark(last), reals(1e7), reals(1e8));
  return {hn::Add(hn::Mul(first.value, shift), last.value),
          hn::Add(hn::Mul(first.scale, reals(1e8)), last.scale),
          hn::AndNot(hn::And(has_mark(first), has_mark(last)), hn::And(first.valid, last.valid))};
}

// A minus is read as a leading zero, and then becomes the value's sign.
template <std::uint32_t Longest>
HWY_INLINE Digits read_cells(const Cells& cells, std::size_t row, Words sizes, char decimal) {
  const hn::Repartition<std::uint32_t, WordTag> half_tag;  // for which every target has a minimum
  const auto at_most = [&](std::uint32_t most) HWY_ATTR {
    return hn::BitCast(WordTag(), hn::Min(hn::BitCast(half_tag, sizes), hn::Set(half_tag, most)));
  };
  Words firsts = hn::Load(WordTag(), &cells.firsts[row]);
  const Words minus = hn::VecFromMask(WordTag(), hn::Eq(hn::And(firsts, words(0xff)), words('-')));
  firsts = hn::Xor(firsts, hn::And(minus, words('-' ^ '0')));
  Words lasts = firsts;
  if constexpr (Longest > 8)
    lasts = hn::IfThenElse(hn::Eq(sizes, at_most(8)), firsts, hn::Load(WordTag(), &cells.lasts[row]));
  Digits digits = read_digits(lasts, at_most(8), decimal);
  if constexpr (Longest > 8)
    digits = join(read_digits(firsts, hn::Sub(at_most(Longest), at_most(8)), decimal), digits);
  const Words unsigned_sizes = hn::Add(sizes, minus);
  const Mask no_digit = hn::Or(hn::Or(equal(sizes, 0), equal(unsigned_sizes, 0)),
                               hn::And(equal(unsigned_sizes, 1), has_mark(digits)));
  digits.valid = hn::And(hn::AndNot(no_digit, digits.valid), equal(hn::Xor(sizes, at_most(Longest)), 0));
  digits.value = hn::CopySignToAbs(digits.value, hn::BitCast(RealTag(), minus));
  return digits;
}

template <std::uint32_t Longest>
HWY_INLINE ShortNumbers read_tile(const Cells& cells, std::size_t rows, char mark, double* out) {
  const RealTag tag;
  ShortNumbers found;
  for (std::size_t row = 0; row < rows; row += hn::Lanes(tag)) {
    const Words sizes = hn::ShiftRight<32>(hn::Load(WordTag(), &cells.fields[row]));
    const Digits digits = read_cells<Longest>(cells, row, sizes, mark);
    const Mask read = digits.valid;
    Reals value = digits.value;
    if (!hn::AllFalse(tag, has_mark(digits))) {  // a column's numbers tend to be all whole, or nearly none
      const Mask thousands = hn::And(hn::Ge(hn::Abs(value), reals(1e3)), hn::Lt(hn::Abs(value), reals(1e6)));
      const Mask doubtful = hn::And(hn::Eq(digits.scale, reals(1e3)), thousands);
      found.doubtful |= hn::BitsFromMask(tag, hn::And(read, doubtful)) << row;
      value = hn::Div(value, hn::Max(digits.scale, reals(1)));  // both are exact
      found.marked |= hn::BitsFromMask(tag, hn::And(read, has_mark(digits))) << row;
    }
    hn::StoreN(hn::IfThenElse(read, value, hn::NaN(tag)), tag, out + row, rows - row);
    found.read |= hn::BitsFromMask(tag, read) << row;
    found.empty |= hn::BitsFromMask(tag, equal(sizes, 0)) << row;
  }
  found.empty &= UINT64_MAX >> (kTileRows - rows);
  return found;
}

ShortNumbers read_short(const char* text, std::span<const Field> fields, char mark, double* out) {
  const std::size_t rows = fields.size();
  std::uint32_t longest = 0;
  std::uint32_t shortest = UINT32_MAX;
  std::uint32_t too_long = 0;
  for (const Field field : fields) {
    too_long += field.size > 16 ? 1 : 0;
    longest = std::max(longest, field.size);
    shortest = std::min(shortest, field.size);
  }
  if (shortest > 8 && too_long * std::size_t{4} > rows * 3) return {};
  // These lines arrive while the cells are gathered.
  for (std::size_t row = 0; row < rows; row += 8) hwy::Prefetch(out + row);
  Cells cells;
  for (std::size_t row = 0; row < rows; ++row) {
    cells.fields[row] = std::bit_cast<std::uint64_t>(fields[row]);
    std::memcpy(&cells.firsts[row], text + static_cast<std::uint32_t>(cells.fields[row]), 8);
  }
  for (Cells::List* list : {&cells.fields, &cells.firsts, &cells.lasts}) std::fill_n(&(*list)[rows], 8, 0);
  if (longest <= 8) return read_tile<8>(cells, rows, mark, out);
  for (std::size_t row = 0; row < rows; ++row) {
    const auto field = std::bit_cast<Field>(cells.fields[row]);
    std::memcpy(&cells.lasts[row], text + field.begin + std::max(field.size, 8U) - 8, 8);
  }
  return read_tile<16>(cells, rows, mark, out);
}

}  // namespace
}  // namespace hornbeam::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam::csv {

HWY_EXPORT(read_short);

ShortNumbers read_short_numbers(const char* text, std::span<const Field> fields, char mark, double* out) {
  return HWY_DYNAMIC_DISPATCH(read_short)(text, fields, mark, out);
}

}  // namespace hornbeam::csv
#endif
