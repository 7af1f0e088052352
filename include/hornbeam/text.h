// Small conversions between values and the text that people read and type, each written once.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace hornbeam {

// The candidate that `name` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest_name(std::string_view name, std::span<const std::string> candidates);
// " Did you mean 'x'?", to end a message with, or nothing.
std::string did_you_mean(std::string_view name, std::span<const std::string> candidates);

// Shows control codes, direction overrides and invalid UTF-8 as escapes such as \n and \x1b, so that the
// text stays on its line and cannot drive a terminal.
std::string terminal_safe(std::string_view text);
// A user's text as a message shows it: in single quotes, safe for a terminal, and cut short if it is long.
std::string quote(std::string_view text);
// The first `most` texts, quoted: "'a', 'b' and 7 more".
std::string quote_list(std::span<const std::string> texts, std::size_t most = 5);
// The number of terminal cells that the text fills.
std::size_t display_width(std::string_view text);
// "1 row", "12,345 rows". The plural adds an s unless it is given.
std::string counted(std::size_t count, std::string_view noun, std::string_view plural = {});

// The shortest text that reads back as the same number, in any locale: "12", "0.1", "1e+300", "inf".
std::string format_number(double value);
// Seconds since 1970 in ISO 8601: "2024-03-09", with " 14:30:00" and any fraction unless it is midnight.
// A time of day prints as "14:30:00", and any other value outside the years 1 to 9999 as a number.
std::string format_date(double seconds);
// A time without a date counts from this midnight, on the eve of the year 1, where no real date lies.
inline constexpr double kTimeOfDayOrigin = -62135683200;
inline bool is_time_of_day(double seconds) {
  return seconds >= kTimeOfDayOrigin && seconds < kTimeOfDayOrigin + 86400;
}

// Without outer spaces, tabs, line ends, no-break spaces and NUL padding.
std::string_view trim(std::string_view text);
// Trimmed, with accents composed (NFC) and no-break spaces made plain.
std::string normal_text(std::string_view text);
// What two spellings of one level share: the text without outer ASCII spaces, in lower ASCII case.
std::string level_key(std::string_view level);
// What two spellings of one column name share: trimmed, case-folded and in one Unicode form (NFKC).
std::string name_key(std::string_view name);

}  // namespace hornbeam
