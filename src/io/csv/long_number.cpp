#include "io/csv/long_number.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace hornbeam::csv {
namespace {
namespace eight_bytes {

static_assert(std::endian::native == std::endian::little);
constexpr std::uint64_t kOnes = 0x0101010101010101;

// The digit values of `count` characters, from none to eight, with zeros in front.
std::uint64_t load(const char* text, std::size_t count) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof(word));
  const std::size_t half_shift = 32 - 4 * count;
  return (word ^ (kOnes * '0')) << half_shift << half_shift;
}

// The high bit of each byte that is no digit.
std::uint64_t others(std::uint64_t word) { return ((word + kOnes * 0x76) | word) & (kOnes * 0x80); }

std::uint32_t value(std::uint64_t word) {
  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
  return static_cast<std::uint32_t>(word * 10000 + (word >> 32));
}

}  // namespace eight_bytes

// As in e5 or E-05, after a mantissa of some length.
int take_exponent(const char* text, std::size_t& size) {
  if (size < 8) return 0;
  const auto count = static_cast<std::size_t>(
      std::countl_zero(eight_bytes::others(eight_bytes::load(text + size - 8, 8))) / 8);
  if (count == 0 || count > 3) return 0;
  const char* digits = text + size - count;
  const std::size_t sign = digits[-1] == '-' || digits[-1] == '+' ? 1 : 0;
  if ((*(digits - 1 - sign) | ' ') != 'e') return 0;
  size -= count + sign + 1;
  const auto exponent = static_cast<int>(eight_bytes::value(eight_bytes::load(digits, count)));
  return digits[-1] == '-' ? -exponent : exponent;
}

// A double as programs print it: up to seven digits, the mark, and eight or more, with 19 significant at
// most, and perhaps an exponent.
bool read_precise_number(const char* text, std::size_t size, char decimal, double& value) {
  const int exponent = take_exponent(text, size);
  static constexpr std::array<std::uint64_t, 9> kPowers = {1,       10,        100,        1'000,      10'000,
                                                           100'000, 1'000'000, 10'000'000, 100'000'000};
  const auto mark =
      static_cast<std::size_t>(std::countr_zero(eight_bytes::others(eight_bytes::load(text, 8))) / 8);
  if (mark == 8 || text[mark] != decimal || size < mark + 9) return false;
  const std::size_t places = size - mark - 1;
  std::uint64_t digits = eight_bytes::value(eight_bytes::load(text, mark));
  if (places + mark * static_cast<std::size_t>(digits != 0) > 19) return false;
  std::uint64_t others = 0;
  std::size_t left = places;
  for (std::size_t part = 0; part < 3; ++part) {
    const std::size_t count = std::min<std::size_t>(left, 8);
    const std::uint64_t word = eight_bytes::load(text + size - left, count);
    others |= eight_bytes::others(word);
    digits = digits * kPowers[count] + eight_bytes::value(word);
    left -= count;
  }
  value = fast_float::integer_times_pow10(digits, exponent - static_cast<int>(places));
  return others == 0;
}

bool read_magnitude(const char* text, std::size_t size, char decimal, double& value) {
  if (read_precise_number(text, size, decimal, value)) return true;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal);
  const auto [end, error] = fast_float::from_chars_advanced(text, text + size, value, options);
  return error == std::errc() && end == text + size && *text != '-' && value >= 0;
}

}  // namespace

// Signs cannot be predicted, so no branch depends on them.
bool read_long_number(std::string_view cell, char decimal, double& value) {
  const auto minus = static_cast<std::uint64_t>(cell.front() == '-');
  double magnitude = 0;
  if (!read_magnitude(cell.data() + minus, cell.size() - minus, decimal, magnitude)) return false;
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) | minus << 63);
  return true;
}

}  // namespace hornbeam::csv
