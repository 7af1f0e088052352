#include "data/date_text.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <span>
#include <utility>

#include "hornbeam/text.h"

namespace hornbeam {
namespace {

constexpr auto kMonths =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                     "september", "october", "november", "december"});
constexpr auto kWeekdays = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

char lower(char c) { return static_cast<char>(c | 0x20); }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }

// A run of digits, or a month's name, which has no digits.
struct Part {
  int value = 0;
  int digits = 0;
  bool is_name() const { return digits == 0; }
};

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  char peek() const { return done() ? '\0' : rest_.front(); }

  bool take(std::string_view lower_word) {
    const auto same = [](char a, char b) { return (is_letter(a) ? lower(a) : a) == b; };
    if (!std::ranges::equal(rest_.substr(0, lower_word.size()), lower_word, same)) return false;
    rest_.remove_prefix(lower_word.size());
    return true;
  }

  // Returns the first character skipped, if any.
  char skip(std::string_view any_of) {
    const char first = peek();
    const std::size_t size = rest_.size();
    while (!done() && std::ranges::find(any_of, peek()) != any_of.end()) rest_.remove_prefix(1);
    return size == rest_.size() ? '\0' : first;
  }

  std::optional<Part> number(int most_digits) {
    Part part;
    for (; part.digits < most_digits && is_digit(peek()); rest_.remove_prefix(1))
      part = {part.value * 10 + (peek() - '0'), part.digits + 1};
    return part.digits > 0 ? std::optional(part) : std::nullopt;
  }

  // A name counts from 1, and may be cut to three letters or more.
  std::optional<Part> name(std::span<const std::string_view> names) {
    const auto size = static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_letter) - rest_.begin());
    for (std::size_t i = 0; size >= 3 && i < names.size(); ++i) {
      if (size <= names[i].size() && take(names[i].substr(0, size))) return Part{static_cast<int>(i) + 1, 0};
    }
    return std::nullopt;
  }

  bool at_clock() const { return rest_.size() >= 4 && (rest_[1] == ':' || rest_[2] == ':'); }

 private:
  std::string_view rest_;
};

std::optional<int> sixtieths(Cursor& cursor) {
  const auto part = cursor.number(2);
  return part && part->digits == 2 && part->value <= 60 ? std::optional(part->value) : std::nullopt;
}

std::optional<int> read_offset(Cursor& cursor) {
  if (cursor.take("z") || cursor.take("utc") || cursor.take("gmt")) cursor.skip(" ");
  if (cursor.done()) return 0;
  const char sign = cursor.skip("+-");
  const auto hours = cursor.number(2);
  cursor.take(":");
  const auto minutes = cursor.done() ? 0 : sixtieths(cursor);
  cursor.take(" utc");
  if (sign == '\0' || !hours || !minutes || !cursor.done()) return std::nullopt;
  return (sign == '-' ? -60 : 60) * (hours->value * 60 + *minutes);
}

double read_fraction(Cursor& cursor) {
  if (cursor.skip(".,") == '\0') return 0;
  const Part digits = cursor.number(9).value_or(Part{});
  double scale = 1;
  for (int i = 0; i < digits.digits; ++i) scale *= 10;
  return digits.value / scale;
}

// Seconds from midnight UTC. The clock must end the text.
std::optional<double> read_clock(Cursor& cursor) {
  const auto hour = cursor.number(2);
  if (!hour || !cursor.take(":")) return std::nullopt;
  const auto minute = sixtieths(cursor);
  const auto second = cursor.take(":") ? sixtieths(cursor) : 0;
  const double fraction = read_fraction(cursor);
  if (!cursor.take("\u202f")) cursor.skip(" ");
  int hours = hour->value;
  if (const bool late = cursor.take("pm") || cursor.take("p.m.");
      late || cursor.take("am") || cursor.take("a.m.")) {
    if (hours > 12) return std::nullopt;
    hours = hours % 12 + (late ? 12 : 0);
  }
  cursor.skip(" ");
  const auto offset = read_offset(cursor);
  if (!minute || !second || !offset || hours * 60 + *minute > 24 * 60) return std::nullopt;
  return hours * 3600 + *minute * 60 + *second - *offset + fraction;
}

std::optional<double> midnight(Part year, Part month, Part day) {
  namespace chrono = std::chrono;
  if ((year.digits != 4 && year.digits != 2) || month.digits > 2 || day.digits > 2 || day.is_name())
    return std::nullopt;
  constexpr int kPivot = 69;  // as POSIX has it
  if (year.digits == 2) year.value += year.value < kPivot ? 2000 : 1900;
  const chrono::year_month_day date{chrono::year(year.value),
                                    chrono::month(static_cast<unsigned>(month.value)),
                                    chrono::day(static_cast<unsigned>(day.value))};
  if (!date.ok() || year.value == 0) return std::nullopt;
  return static_cast<double>(chrono::sys_days(date).time_since_epoch().count()) * 86400;
}

WrittenDate in_any_order(std::optional<double> seconds) { return {{seconds, seconds, seconds}}; }

WrittenDate from_two_parts(Part a, Part b, char mark) {
  constexpr Part kFirst{1, 1};
  const auto [year, month] = a.digits == 4 ? std::pair(a, b) : std::pair(b, a);
  const bool clear = month.is_name() || (month.digits == 2 && (mark == '-' || mark == '/'));
  return in_any_order(clear && year.digits == 4 ? midnight(year, month, kFirst) : std::nullopt);
}

WrittenDate from_three_parts(Part a, Part b, Part c, std::span<const char, 3> marks) {
  if (a.is_name()) return in_any_order(midnight(c, a, b));
  if (b.is_name()) return in_any_order(a.digits == 4 ? midnight(a, b, c) : midnight(c, b, a));
  if (marks[0] != marks[1] || marks[0] == ' ' || marks[0] == ',' || marks[0] == '\0') return {};
  if (a.digits == 4) return in_any_order(midnight(a, b, c));
  if (marks[0] == '.' && c.digits == 2 && a.digits + b.digits < 4) return {};  // a version, such as 1.2.10
  return {{midnight(c, b, a), midnight(c, a, b), midnight(a, b, c)}};
}

WrittenDate read_day(Cursor& cursor) {
  std::array<Part, 3> parts;
  std::array<char, 3> marks{};
  std::size_t count = 0;
  for (; count < parts.size() && !cursor.done(); ++count) {
    const auto part = is_digit(cursor.peek()) ? cursor.number(4) : cursor.name(kMonths);
    if (!part) return {};
    parts[count] = *part;
    for (const std::string_view ordinal : {"st", "nd", "rd", "th"}) {
      if (!is_letter(cursor.peek()) || cursor.take(ordinal)) break;
    }
    marks[count] = cursor.skip(count < 2 ? "-/., " : "T,: ");
  }
  if (count == 2) return from_two_parts(parts[0], parts[1], marks[0]);
  if (count < 2 || (marks[2] == '\0' && !cursor.done())) return {};
  WrittenDate date = from_three_parts(parts[0], parts[1], parts[2], marks);
  date.short_year = parts[0].digits != 4 && parts[2].digits != 4;
  return date;
}

}  // namespace

std::optional<double> WrittenDate::value(std::optional<DateOrder> order) const {
  if (order) return in(*order);
  return in(DateOrder::dmy) == in(DateOrder::mdy) ? in(DateOrder::dmy) : std::nullopt;
}

std::string_view first_part(DateOrder order) {
  return std::array{"day", "month", "year"}[static_cast<std::size_t>(order)];
}

bool read_iso_date(std::string_view text, double& seconds) {
  constexpr std::size_t kDay = 10;
  constexpr std::size_t kDayAndClock = 19;
  if ((text.size() != kDay && text.size() < kDayAndClock) || text[4] != '-' || text[7] != '-') return false;
  bool fits = true;
  const auto pair_at = [&](std::size_t at, int limit) {
    const int value = (text[at] - '0') * 10 + (text[at + 1] - '0');
    fits = fits && is_digit(text[at]) && is_digit(text[at + 1]) && value < limit;
    return value;
  };
  const Part year{pair_at(0, 100) * 100 + pair_at(2, 100), 4};
  const auto day = midnight(year, {pair_at(5, 13), 2}, {pair_at(8, 32), 2});
  seconds = day.value_or(0);
  if (text.size() == kDay) return fits && day;
  seconds += pair_at(11, 24) * 3600 + pair_at(14, 60) * 60 + pair_at(17, 60);
  if (text.size() > kDayAndClock) {
    Cursor rest(text.substr(kDayAndClock));
    const double fraction = read_fraction(rest);
    const auto offset = read_offset(rest);
    // Added up as `read_clock` does, to be the same to the last bit.
    seconds = day.value_or(0) + (seconds - day.value_or(0) - offset.value_or(0) + fraction);
    fits = fits && offset;
  }
  return fits && day && (text[kDay] == 'T' || text[kDay] == ' ') && text[13] == ':' && text[16] == ':';
}

std::optional<WrittenDate> parse_written_date(std::string_view text) {
  Cursor cursor(text);
  if (cursor.name(kWeekdays)) cursor.skip("., ");
  const bool time_alone = cursor.at_clock();
  WrittenDate date = time_alone ? in_any_order(kTimeOfDayOrigin) : read_day(cursor);
  if (std::ranges::none_of(date.by_order, [](const auto& value) { return value.has_value(); }))
    return std::nullopt;
  if (cursor.done()) return date;
  const auto clock = read_clock(cursor);
  if (!clock || (time_alone && !is_time_of_day(kTimeOfDayOrigin + *clock))) return std::nullopt;
  for (auto& value : date.by_order) {
    if (value) *value += *clock;
  }
  return date;
}

}  // namespace hornbeam
