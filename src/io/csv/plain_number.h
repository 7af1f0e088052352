// Nearly all cells are plain decimals. Their lengths and signs are what a processor cannot predict, so these
// are read eight bytes at a time with no branch on either. Every value is correctly rounded.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace hornbeam::csv {
namespace eight_bytes {

static_assert(std::endian::native == std::endian::little);
inline constexpr std::uint64_t kOnes = 0x0101010101010101;

// The digit values of `count` characters, from none to eight, with zeros in front.
inline std::uint64_t load(const char* text, std::size_t count) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof(word));
  const std::size_t half_shift = 32 - 4 * count;
  return (word ^ (kOnes * '0')) << half_shift << half_shift;
}

// The high bit of each byte that is no digit.
inline std::uint64_t others(std::uint64_t word) { return ((word + kOnes * 0x76) | word) & (kOnes * 0x80); }

inline std::uint32_t value(std::uint64_t word) {
  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
  return static_cast<std::uint32_t>(word * 10000 + (word >> 32));
}

}  // namespace eight_bytes

// One to eight characters: digits, and at most one decimal mark. Both operands of the division are exact.
inline bool read_short_number(const char* text, std::size_t size, char decimal, double& value) {
  static constexpr std::array<double, 8> kScales = {1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1};
  const std::uint64_t word = eight_bytes::load(text, size);
  const std::uint64_t others = eight_bytes::others(word);
  if (others == 0) {  // a column's numbers tend to be all whole, or nearly none
    value = eight_bytes::value(word);
    return true;
  }
  const std::uint64_t mark_bit = others >> 7;
  const std::uint64_t mark = static_cast<std::uint8_t>(decimal ^ '0') * mark_bit;
  if ((others & (others - 1)) != 0 || (word & (mark_bit * 0xff)) != mark || size == 1) return false;
  const std::uint64_t before = mark_bit - 1;
  const std::uint32_t digits = eight_bytes::value(((word ^ mark) & ~before) | (word & before) << 8);
  value = digits / kScales[static_cast<std::size_t>(std::countr_zero(others) / 8)];
  return true;
}

// Anything else that a program might print, without its minus.
bool read_long_number(const char* text, std::size_t size, char decimal, double& value);

// The cell is not empty, and eight readable bytes follow it.
inline bool read_plain_number(std::string_view cell, char decimal, double& value) {
  const auto minus = static_cast<std::uint64_t>(cell.front() == '-');
  const char* text = cell.data() + minus;
  const std::size_t size = cell.size() - minus;
  double magnitude = 0;
  const bool is_short = size - 1 < 8 && read_short_number(text, size, decimal, magnitude);
  if (!is_short) {
    if (!read_long_number(text, size, decimal, value)) return false;
    magnitude = value;
  }
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) | minus << 63);
  return true;
}

}  // namespace hornbeam::csv
