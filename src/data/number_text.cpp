#include "data/number_text.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <tuple>
#include <utility>

#include "hornbeam/text.h"

namespace hornbeam {
namespace {

constexpr std::size_t kLongestMarker = 14;
constexpr std::size_t kLongestNumber = 400;

constexpr auto kMissing = std::to_array<std::string_view>(
    {"",        "?",      "n/a", "n.a.",    "null",   "(null)",  "<null>",        "<na>",    "\\n",
     "-nan",    "#n/a",   "#na", "#div/0!", "#ref!",  "#name?",  "#value!",       "#num!",   "#null!",
     "#spill!", "#calc!", "#nv", "#wert!",  "#zahl!", "#bezug!", "#getting_data", "#error!", "err:502"});
constexpr auto kMissingInThisCase = std::to_array<std::string_view>({"NaN", "nan", "NAN", "NaT"});
constexpr auto kNoValue =
    std::to_array<std::string_view>({"na", "nan", "n.a", "none", "nil", "missing", "(blank)", "undefined",
                                     "-", "--", "---", "–", "—", ".", ".."});
constexpr auto kCurrencies = std::to_array<std::string_view>(
    {"$",  "€",  "£",   "¥",   "₹",   "₩",   "₽",   "₺",   "₪",   "₱",  "฿",  "US$", "R$",
     "A$", "C$", "NZ$", "HK$", "USD", "EUR", "GBP", "CHF", "JPY", "zł", "kr", "Kč"});
// Other units need a space before them, or the code "12a" would be a number.
constexpr auto kCloseUnits = std::to_array<std::string_view>(
    {"%", "°", "°C", "°F", "kg", "mg", "km", "cm", "mm", "ml", "ms", "lb", "lbs"});

bool listed(std::span<const std::string_view> list, std::string_view text) {
  return std::ranges::find(list, text) != list.end();
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool all_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }

// The text's size where there is none. `find_first_of` would call memchr for every character.
template <class Test>
std::size_t first_where(std::string_view text, const Test& test) {
  return static_cast<std::size_t>(std::ranges::find_if(text, test) - text.begin());
}

// Makes full-width digits, typographic signs and every kind of space plain ASCII.
std::string plain_characters(std::string_view text) {
  static constexpr auto kChanges = std::to_array<std::pair<std::string_view, char>>(
      {{"−", '-'}, {"–", '-'}, {"’", '\''}, {"\u00a0", ' '}, {"\u202f", ' '}, {"\u2009", ' '}});
  constexpr std::string_view kFullWidth = "\xef\xbc";  // U+FF01 to U+FF3F follow ASCII's order
  std::string plain;
  while (!text.empty()) {
    std::size_t bytes = 1;
    char c = text.front();
    if (text.size() >= 3 && text.starts_with(kFullWidth)) {
      bytes = 3;
      c = static_cast<char>(static_cast<unsigned char>(text[2]) - 0x60);
    } else if (static_cast<unsigned char>(c) >= 0x80) {
      const auto* change =
          std::ranges::find_if(kChanges, [&](const auto& it) { return text.starts_with(it.first); });
      if (change != kChanges.end()) std::tie(bytes, c) = std::pair(change->first.size(), change->second);
    }
    plain += c;
    text.remove_prefix(bytes);
  }
  return plain;
}

// Thousands come in threes, after a first group without a leading zero; India's inner groups are twos.
bool append_whole_part(std::string_view whole, char decimal, std::string& digits) {
  std::size_t end = first_where(whole, std::not_fn(is_digit));
  digits += whole.substr(0, end);
  if (end == whole.size()) return true;
  const char mark = whole[end];
  if (end == 0 || end > 3 || whole.front() == '0') return false;
  if (mark != ' ' && mark != '\'' && mark != (decimal == '.' ? ',' : '.')) return false;
  while (end != std::string_view::npos) {
    whole.remove_prefix(end + 1);
    end = whole.find(mark);
    const std::string_view group = whole.substr(0, end);
    const bool indian = group.size() == 2 && mark == ',' && end != std::string_view::npos;
    if (!all_digits(group) || (group.size() != 3 && !indian)) return false;
    digits += group;
  }
  return true;
}

std::optional<double> parse_digits(std::string_view body, char decimal, bool negative, bool percent) {
  const std::size_t exponent = first_where(body, [](char c) { return c == 'e' || c == 'E'; });
  const std::size_t mark = std::min(body.find(decimal), exponent);
  std::string plain = negative ? "-" : "";
  if (!append_whole_part(body.substr(0, mark), decimal, plain)) return std::nullopt;
  if (mark < exponent) plain.append(".").append(body.substr(mark + 1, exponent - mark - 1));
  // A percentage is scaled as text, so that 7.1% is the very number that 0.071 is.
  plain.append(body.substr(exponent)).append(percent ? "e-2" : "");
  return parse_plain_number(plain);
}

// Strips a sign from either end of what surrounds the digits.
bool take_minus(std::string_view& affix) {
  affix = trim(affix);
  if (affix.empty()) return false;
  const char sign = affix.front() == '-' || affix.front() == '+' ? affix.front() : affix.back();
  if (sign != '-' && sign != '+') return false;
  affix = trim(affix.front() == sign ? affix.substr(1) : affix.substr(0, affix.size() - 1));
  return sign == '-';
}

bool take_brackets(std::string& before, std::string& after) {
  const std::size_t open = before.find('(');
  const std::size_t close = after.find(')');
  if (open == std::string::npos || close == std::string::npos) return false;
  before.erase(open, 1);
  after.erase(close, 1);
  return true;
}

bool is_unit_after(std::string_view unit, bool spaced) {
  constexpr std::size_t kLongestUnit = 12;
  if (unit.empty() || listed(kCurrencies, unit) || listed(kCloseUnits, unit)) return true;
  return spaced && unit.size() <= kLongestUnit && unit.find(' ') == std::string_view::npos;
}

}  // namespace

bool spells_missing(std::string_view text) {
  constexpr std::string_view kInitials = "?(<\\-#nNeE";
  if (text.size() > kLongestMarker ||
      (!text.empty() && std::ranges::find(kInitials, text[0]) == kInitials.end()))
    return false;
  const bool too_narrow = text.starts_with("###") && text.find_first_not_of('#') == std::string_view::npos;
  return too_narrow || listed(kMissingInThisCase, text) || listed(kMissing, level_key(text));
}

bool spells_no_value(std::string_view text) {
  return text.size() <= kLongestMarker && (listed(kNoValue, level_key(text)) || spells_missing(text));
}

std::optional<bool> parse_boolean(std::string_view text) {
  if (text.size() != 4 && text.size() != 5) return std::nullopt;
  const std::string key = level_key(text);
  return key == "true" || key == "false" ? std::optional(key == "true") : std::nullopt;
}

std::optional<double> parse_plain_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size() || std::isnan(value))
    return std::nullopt;
  return value;
}

std::optional<double> WrittenNumber::value(char decimal) const {
  if (ambiguous() && decimal == 0) return std::nullopt;
  return with_comma && (decimal == ',' || !with_point) ? with_comma : with_point;
}

std::optional<WrittenNumber> parse_written_number(std::string_view text) {
  if (text.size() > kLongestNumber) return std::nullopt;
  const std::string plain = plain_characters(text);
  std::size_t begin = first_where(plain, is_digit);
  if (begin == plain.size()) {
    const auto infinite = parse_plain_number(plain);
    return infinite ? std::optional(WrittenNumber{infinite, infinite, {}}) : std::nullopt;
  }
  std::size_t end = plain.size();
  while (!is_digit(plain[end - 1])) --end;
  if (begin > 0 && (plain[begin - 1] == '.' || plain[begin - 1] == ',')) --begin;
  if (end + 1 == plain.size() && plain[end] == '.') ++end;
  std::string opening = plain.substr(0, begin);
  std::string closing = plain.substr(end);
  if (trim(closing).ends_with('+')) return std::nullopt;  // "3+" is a level
  int minuses = take_brackets(opening, closing) ? 1 : 0;
  std::string_view before = opening;
  std::string_view after = closing;
  minuses += (take_minus(before) ? 1 : 0) + (take_minus(after) ? 1 : 0);
  const bool known = before.empty() ? is_unit_after(after, closing.starts_with(' '))
                                    : after.empty() && listed(kCurrencies, before);
  if (!known || minuses > 1) return std::nullopt;
  const std::string_view body = std::string_view(plain).substr(begin, end - begin);
  WrittenNumber number{parse_digits(body, '.', minuses > 0, after == "%"),
                       parse_digits(body, ',', minuses > 0, after == "%"),
                       std::string(before.empty() ? after : before)};
  if (!number.with_point && !number.with_comma) return std::nullopt;
  return number;
}

std::string number_level(double value) {
  constexpr double kLargestInteger = 0x1p63;
  if (std::abs(value) < kLargestInteger && value == std::trunc(value))
    return std::to_string(static_cast<std::int64_t>(value));
  return format_number(value);
}

std::optional<std::string> number_level(std::string_view text) {
  const auto value = parse_plain_number(text);
  if (!value) return std::nullopt;
  if (*value == 0) return "0";
  text.remove_prefix(text.find_first_not_of("+-0"));
  const std::size_t point = std::min(text.find('.'), text.size());
  const bool whole = all_digits(text.substr(0, point)) && text.find_first_not_of('0', point + 1) == text.npos;
  return whole ? (*value < 0 ? "-" : "") + std::string(text.substr(0, point)) : number_level(*value);
}

}  // namespace hornbeam
