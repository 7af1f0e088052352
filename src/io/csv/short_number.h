// Most cells are numbers of a few digits. These are read eight bytes at a time, with no branch on their
// length, which the processor could not predict.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace hornbeam::csv {

// Reads one to eight characters, which are digits and at most one decimal mark. Eight bytes must be readable.
// Both operands of the division are exact, so the value is correctly rounded.
inline bool read_short_number(std::string_view text, char decimal, double& value) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  constexpr std::uint64_t kHighBits = kOnes * 0x80;
  static constexpr std::array<double, 9> kScales = {1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1, 1};

  const std::size_t size = text.size();
  if (size - 1 >= 8) return false;
  std::uint64_t word = 0;
  std::memcpy(&word, text.data(), 8);                // NOLINT(bugprone-suspicious-stringview-data-usage)
  word = (word ^ (kOnes * '0')) << (64 - 8 * size);  // digit values, with zeros in front

  const std::uint64_t others = ((word + kOnes * 0x76) | word) & kHighBits;
  const int place = std::countr_zero(others) / 8;  // 8 without a mark
  const std::uint64_t mark_bit = others >> 7;
  const std::uint64_t mark = static_cast<std::uint8_t>(decimal ^ '0') * mark_bit;
  if ((others & (others - 1)) != 0 || (word & (mark_bit * 0xff)) != mark || (size == 1 && others != 0))
    return false;
  const std::uint64_t before = mark_bit - static_cast<std::uint64_t>(others != 0);
  word = ((word ^ mark) & ~before) | (word & before) << 8;

  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
  const auto digits = static_cast<std::uint32_t>(word * 10000 + (word >> 32));
  value = digits / kScales[static_cast<std::size_t>(place)];
  return true;
}

}  // namespace hornbeam::csv
