// Levels: their one order, which spellings in a training column are one level, and how a later table's
// texts find the levels that a model knows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/lazy.h"
#include "hornbeam/table.h"

namespace hornbeam {

inline constexpr std::int32_t kMissingCode = -1;

// Whole numbers by value, then other texts by bytes.
bool level_less(std::string_view a, std::string_view b);

// A category column's codes.
Strided<std::int32_t> codes_of(const Column& column);
// The number of rows of each level of a category column. A code without a level is an error.
std::vector<std::uint32_t> count_levels(const Column& column);

// The levels that a feature gets from its training column: used, not blank, distinct and in order.
std::vector<std::string> training_levels(const Column& column, std::span<const std::uint32_t> counts);

// Matches exactly first; then ignoring ASCII case, outer spaces and Unicode form; then by value, so that
// "12.0" finds "12" and "1" finds "true". A loose match counts only where one level alone fits.
class LevelMatcher {
 public:
  // Borrows the levels, which are distinct. `any_case` also ignores the case of letters outside ASCII.
  explicit LevelMatcher(std::span<const std::string> levels, bool any_case = false)
      : levels_(levels), any_case_(any_case), codes_(kLoosenesses) {}

  // May be called from many threads at once.
  std::optional<std::int32_t> find(std::string_view text) const;
  // The exact matches of many texts, and `kMissingCode` for the others.
  std::vector<std::int32_t> find_exactly(std::span<const std::string> texts) const;

 private:
  using Codes = std::unordered_map<std::string, std::int32_t>;
  static constexpr std::size_t kLoosenesses = 4;

  std::int32_t search_exactly(std::string_view text) const;
  Codes index_levels(std::size_t looseness) const;
  std::string key(std::string_view text, std::size_t looseness) const;

  std::span<const std::string> levels_;
  bool any_case_;
  // One map for each looseness. Exact matches in ordered levels need none, so they are filled on demand.
  std::vector<Lazy<Codes>> codes_;
};

}  // namespace hornbeam
