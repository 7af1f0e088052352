#include "data/levels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>
#include <utility>

#include "base/fail.h"
#include "data/columns.h"
#include "data/number_text.h"
#include "hornbeam/dictionary.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

constexpr std::int32_t kSeveral = -2;

bool is_integer(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

template <class T>
std::string level_of(T value, ColumnKind kind) {
  if (kind == ColumnKind::date) return format_date(static_cast<double>(value));
  if constexpr (std::is_integral_v<T>) return std::to_string(value);
  // A float's 0.1 is the level "0.1", not the digits that widening would give it.
  if constexpr (std::is_same_v<T, float>) {
    if (value != std::trunc(value)) return fmt::to_string(value);
  }
  return number_level(static_cast<double>(value));
}

template <class T>
Column encode(const Column& column, const Strided<T>& cells, std::size_t most_levels) {
  constexpr int kSmall = 256;  // labels are nearly always small whole numbers, which need no hashing
  std::array<std::int32_t, kSmall> small_codes{};
  small_codes.fill(kMissingCode);
  std::unordered_map<T, std::int32_t> other_codes;
  std::vector<std::string> levels;
  std::vector<std::int32_t> codes(column.rows, kMissingCode);
  for (std::size_t row = 0; row < codes.size() && levels.size() < most_levels; ++row) {
    const T value = cells[row];
    if (std::isnan(value)) continue;
    const bool small = value >= 0 && value < kSmall && value == static_cast<T>(static_cast<int>(value));
    std::int32_t& code = small ? small_codes[static_cast<std::size_t>(value)]
                               : other_codes.try_emplace(value, kMissingCode).first->second;
    if (code == kMissingCode) {
      code = static_cast<std::int32_t>(levels.size());
      levels.push_back(level_of(value, column.kind));
    }
    codes[row] = code;
  }
  return Column::categories(column.name, std::move(codes), std::move(levels));
}

Column encode(const Column& column, const Sparse& /*cells*/, std::size_t most_levels) {
  const std::vector<double> dense = read_all(column);
  return encode(column, Strided<double>{dense.data()}, most_levels);
}

// The level must not be blank.
std::string_view without_spaces(std::string_view level) {
  level.remove_prefix(level.find_first_not_of(' '));
  return level.substr(0, level.find_last_not_of(' ') + 1);
}

// Numbers and booleans have one spelling, however the source wrote them.
bool respell_values(std::vector<std::string>& levels) {
  std::vector<std::string> numbers;
  std::vector<std::string> booleans;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const std::string_view text = levels[i];
    const bool padded = is_integer(text) && text.starts_with('0');  // a postcode keeps its zeros
    if (auto number = number_level(text)) numbers.push_back(padded ? levels[i] : std::move(*number));
    if (const auto boolean = parse_boolean(text)) booleans.emplace_back(*boolean ? "true" : "false");
    if (std::max(numbers.size(), booleans.size()) <= i) return false;
  }
  levels = std::move(numbers.empty() ? booleans : numbers);
  return true;
}

// Of levels that differ only in Unicode form, keeps the first in byte order.
void drop_other_forms(std::vector<std::string>& levels) {
  const auto is_normal = [](const std::string& level) { return normal_text(level) == level; };
  if (std::ranges::all_of(levels, is_normal)) return;
  std::ranges::sort(levels);
  std::unordered_map<std::string, std::string> first_form;
  for (std::string& level : levels) first_form.try_emplace(normal_text(level), std::move(level));
  levels.clear();
  for (auto& [normal, level] : first_form) levels.push_back(std::move(level));
}

}  // namespace

bool level_less(std::string_view a, std::string_view b) {
  const bool integer = is_integer(a);
  if (integer != is_integer(b)) return integer;
  if (!integer) return a < b;
  const bool negative = a.front() == '-';
  if (negative != (b.front() == '-')) return negative;
  if (negative) std::swap(a, b);
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

Strided<std::int32_t> codes_of(const Column& column) {
  if (const auto* codes = std::get_if<Strided<std::int32_t>>(&column.cells)) return *codes;
  fail(ErrorKind::usage, "the categories of column {} are not given as 32-bit codes", quote(column.name));
}

std::vector<std::uint32_t> count_levels(const Column& column) {
  const Strided<std::int32_t> codes = codes_of(column);
  std::vector<std::uint32_t> counts(column.levels.size());
  for (std::size_t row = 0; row < column.rows; ++row) {
    const std::int32_t code = codes[row];
    if (code < 0) continue;
    if (std::cmp_greater_equal(code, counts.size())) [[unlikely]]
      fail(ErrorKind::data, "column {} has the code {} but {}", quote(column.name), code,
           counted(counts.size(), "level"));
    ++counts[static_cast<std::size_t>(code)];
  }
  return counts;
}

Column as_categories(const Column& column, std::size_t most_levels) {
  return std::visit([&](const auto& cells) { return encode(column, cells, most_levels); }, column.cells);
}

std::vector<std::string> training_levels(const Column& column, std::span<const std::uint32_t> counts) {
  std::vector<std::string> levels;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0 && !trim(column.levels[i]).empty())
      levels.emplace_back(without_spaces(column.levels[i]));
  }
  if (!respell_values(levels)) drop_other_forms(levels);
  if (!std::ranges::is_sorted(levels, level_less)) std::ranges::sort(levels, level_less);
  levels.erase(std::ranges::unique(levels).begin(), levels.end());
  return levels;
}

std::string LevelMatcher::key(std::string_view text, std::size_t looseness) const {
  if (looseness == 0) return std::string(text);
  std::string normal = normal_text(text);
  if (looseness == 1) return normal;
  if (looseness == 2) return level_key(normal);
  if (const auto boolean = parse_boolean(normal)) return *boolean ? "1" : "0";
  if (auto number = number_level(std::string_view(normal))) return std::move(*number);
  return any_case_ ? name_key(normal) : level_key(normal);
}

LevelMatcher::Codes LevelMatcher::index_levels(std::size_t looseness) const {
  Codes codes(levels_.size());
  for (std::size_t i = 0; i < levels_.size(); ++i) {
    const auto [entry, is_new] = codes.emplace(key(levels_[i], looseness), static_cast<std::int32_t>(i));
    if (!is_new) entry->second = kSeveral;
  }
  return codes;
}

std::int32_t LevelMatcher::search_exactly(std::string_view text) const {
  const auto place = std::partition_point(levels_.begin(), levels_.end(),
                                          [&](const std::string& level) { return level_less(level, text); });
  return place != levels_.end() && *place == text ? static_cast<std::int32_t>(place - levels_.begin())
                                                  : kMissingCode;
}

std::vector<std::int32_t> LevelMatcher::find_exactly(std::span<const std::string> texts) const {
  // Hashing is far quicker than a binary search, but first needs a table of all the levels.
  constexpr std::size_t kLevelsPerSearch = 8;
  constexpr std::size_t kFewestToHash = 64;
  std::vector<std::int32_t> codes(texts.size());
  if (texts.size() < kFewestToHash || texts.size() * kLevelsPerSearch < levels_.size()) {
    std::ranges::transform(texts, codes.begin(),
                           [&](const std::string& text) { return search_exactly(text); });
    return codes;
  }
  Dictionary known;
  for (const std::string& level : levels_) known.code_of(level);
  std::ranges::transform(texts, codes.begin(), [&](const std::string& text) {
    const std::int32_t code = known.code_of(text);
    return std::cmp_less(code, levels_.size()) ? code : kMissingCode;
  });
  return codes;
}

std::optional<std::int32_t> LevelMatcher::find(std::string_view text) const {
  if (const std::int32_t code = search_exactly(text); code != kMissingCode) return code;
  for (std::size_t looseness = 0; looseness < kLoosenesses; ++looseness) {
    const Codes& codes = codes_[looseness].get([&] { return index_levels(looseness); });
    const auto entry = codes.find(key(text, looseness));
    if (entry == codes.end()) continue;
    return entry->second == kSeveral ? std::nullopt : std::optional(entry->second);
  }
  return std::nullopt;
}

}  // namespace hornbeam
