#include "io/csv/plain_number.h"

#include <fast_float/fast_float.h>

#include <algorithm>

namespace hornbeam::csv {
namespace {

// A double as programs print it: up to seven digits, the mark, and eight or more, with 19 significant at
// most.
bool read_precise_number(const char* text, std::size_t size, char decimal, double& value) {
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
  value = fast_float::integer_times_pow10(digits, -static_cast<int>(places));
  return others == 0;
}

}  // namespace

bool read_long_number(const char* text, std::size_t size, char decimal, double& value) {
  if (read_precise_number(text, size, decimal, value)) return true;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal);
  const auto [end, error] = fast_float::from_chars_advanced(text, text + size, value, options);
  return error == std::errc() && end == text + size && *text != '-' && value >= 0;
}

}  // namespace hornbeam::csv
