#include "hornbeam/text.h"

#include <fmt/format.h>
#include <simdutf.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <vector>

namespace hornbeam {
namespace {

// Edits count insertions, deletions, changes and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

struct Character {
  std::int32_t code = -1;  // negative for a byte that is not UTF-8
  std::size_t bytes = 1;
};

Character first_character(std::string_view text) {
  std::int32_t code = 0;
  const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                      static_cast<utf8proc_ssize_t>(text.size()), &code);
  return bytes > 0 ? Character{code, static_cast<std::size_t>(bytes)} : Character{};
}

bool moves_text(std::int32_t code) {
  return (code >= 0x80 && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

std::string lower_ascii(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

bool is_ascii(std::string_view text) { return simdutf::validate_ascii(text.data(), text.size()); }

bool is_narrow_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == '\0'; }
bool is_wide_space(std::string_view bytes) {
  return bytes == "\u202f" || bytes == "\u200b" || bytes == "\ufeff";
}

// Both give the bytes of one space, or 0.
std::size_t leading_space(std::string_view text) {
  if (text.empty()) return 0;
  if (static_cast<signed char>(text.front()) >= 0) return is_narrow_space(text.front()) ? 1 : 0;
  if (text.size() >= 3 && is_wide_space(text.substr(0, 3))) return 3;
  return text.size() >= 2 && text[0] == '\xc2' && text[1] == '\xa0' ? 2 : 0;
}

std::size_t trailing_space(std::string_view text) {
  if (text.empty()) return 0;
  if (static_cast<signed char>(text.back()) >= 0) return is_narrow_space(text.back()) ? 1 : 0;
  const char* end = text.data() + text.size();
  if (text.size() >= 3 && is_wide_space({end - 3, 3})) return 3;
  return text.size() >= 2 && end[-2] == '\xc2' && end[-1] == '\xa0' ? 2 : 0;
}

// Text that is not UTF-8 stays as it is.
std::string compose(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), static_cast<utf8proc_ssize_t>(text.size()),
      &mapped, static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
  if (size < 0) return std::string(text);
  return {reinterpret_cast<const char*>(mapped), static_cast<std::size_t>(size)};
}

std::string format_clock(std::chrono::microseconds since_midnight) {
  const std::chrono::hh_mm_ss clock(since_midnight);
  const std::string text =
      fmt::format("{:02}:{:02}:{:02}.{:06}", clock.hours().count(), clock.minutes().count(),
                  clock.seconds().count(), clock.subseconds().count());
  const std::size_t last = text.find_last_not_of('0');
  return text.substr(0, text[last] == '.' ? last : last + 1);
}

}  // namespace

std::optional<std::string> nearest_name(std::string_view name, std::span<const std::string> candidates) {
  constexpr std::size_t kCompared = 64;  // distances cost the product of the lengths
  const std::string key = name_key(name).substr(0, kCompared);
  const std::size_t allowed = std::max<std::size_t>(1, (key.size() + 1) / 3);
  const std::string* best = nullptr;
  std::size_t best_distance = SIZE_MAX;
  for (const std::string& candidate : candidates) {
    const std::string other = name_key(candidate).substr(0, kCompared);
    const std::size_t distance = edit_distance(key, other);
    const bool part =
        std::min(key.size(), other.size()) >= 3 && (other.find(key) != other.npos || key.starts_with(other));
    const bool close = distance <= allowed && distance < std::max(key.size(), other.size());
    if ((close || part) && distance < best_distance) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best != nullptr ? std::optional(*best) : std::nullopt;
}

std::string did_you_mean(std::string_view name, std::span<const std::string> candidates) {
  const auto nearest = nearest_name(name, candidates);
  return nearest ? fmt::format(" Did you mean {}?", quote(*nearest)) : "";
}

std::string terminal_safe(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    if (code == '\n' || code == '\r' || code == '\t') {
      safe += '\\';
      safe += "tn??r"[code - '\t'];
    } else if (code < ' ' || code == 0x7f) {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else if (moves_text(code)) {
      safe += fmt::format("\\u{:04x}", code);
    } else {
      safe += text.substr(0, bytes);
    }
    text.remove_prefix(bytes);
  }
  return safe;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kShownBytes = 80;
  std::size_t shown = 0;
  while (shown < std::min(text.size(), kShownBytes)) shown += first_character(text.substr(shown)).bytes;
  return fmt::format("'{}{}'", terminal_safe(text.substr(0, shown)), shown < text.size() ? "..." : "");
}

std::string quote_list(std::span<const std::string> texts, std::size_t most) {
  const std::size_t shown = texts.size() <= most + 1 ? texts.size() : most;  // "and 1 more" saves nothing
  std::string list;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) list += i + 1 == texts.size() ? " and " : ", ";
    list += quote(texts[i]);
  }
  return shown < texts.size() ? fmt::format("{} and {} more", list, texts.size() - shown) : list;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    width += code < 0 ? 1 : static_cast<std::size_t>(utf8proc_charwidth(code));
    text.remove_prefix(bytes);
  }
  return width;
}

std::string counted(std::size_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", noun);
  if (plural.empty()) return fmt::format("{} {}s", fmt::group_digits(count), noun);
  return fmt::format("{} {}", fmt::group_digits(count), plural);
}

std::string format_number(double value) { return fmt::to_string(value); }

std::string format_date(double seconds) {
  namespace chrono = std::chrono;
  constexpr double kYear10000 = 253402300800;
  if (std::isnan(seconds) || seconds < kTimeOfDayOrigin || seconds >= kYear10000)
    return format_number(seconds);
  // Far from 1970 a double no longer resolves microseconds, and their digits would be noise.
  const std::int64_t step = std::abs(seconds) < 4e9 ? 1 : 100;
  const auto steps = std::llround(seconds * (1e6 / static_cast<double>(step)));
  const chrono::sys_time<chrono::microseconds> time{chrono::microseconds(steps * step)};
  const auto day = chrono::floor<chrono::days>(time);
  if (is_time_of_day(seconds)) return format_clock(time - day);
  const chrono::year_month_day date(day);
  const std::string text =
      fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                  static_cast<unsigned>(date.day()));
  return time == day ? text : text + ' ' + format_clock(time - day);
}

std::string_view trim(std::string_view text) {
  for (std::size_t size = 0; (size = leading_space(text)) > 0;) text.remove_prefix(size);
  for (std::size_t size = 0; (size = trailing_space(text)) > 0;) text.remove_suffix(size);
  return text;
}

std::string level_key(std::string_view level) {
  level.remove_prefix(std::min(level.find_first_not_of(' '), level.size()));
  return lower_ascii(level.substr(0, level.find_last_not_of(' ') + 1));
}

std::string normal_text(std::string_view text) {
  text = trim(text);
  if (is_ascii(text)) return std::string(text);
  std::string normal = compose(text, 0);
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  std::size_t kept = 0;
  for (std::size_t i = 0; i < normal.size(); ++i) {
    const bool space = std::string_view(normal).substr(i).starts_with(kNoBreakSpace);
    normal[kept++] = space ? ' ' : normal[i];
    if (space) ++i;
  }
  normal.resize(kept);
  return normal;
}

std::string name_key(std::string_view name) {
  name = trim(name);
  if (is_ascii(name)) return lower_ascii(name);
  return compose(name, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
}

}  // namespace hornbeam
