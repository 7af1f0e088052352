// Integers that sort as doubles do, so that a value and a position can be sorted together as one word.
#pragma once

#include <bit>
#include <cstdint>

namespace hornbeam {

// Not for NaN. Both zeros get the same key, and no key is 0.
inline std::uint64_t order_key(double value) {
  const auto bits = std::bit_cast<std::int64_t>(value + 0.0);
  return static_cast<std::uint64_t>(bits) ^ (static_cast<std::uint64_t>(bits >> 63) | 1ULL << 63);
}

}  // namespace hornbeam
