#include "data/misfits.h"

#include <algorithm>

#include "base/fail.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

// Edit distances to thousands of levels would take far longer than scoring a few rows. A slip leaves the text
// before and after it alone, so of many levels only those that best share the text's two ends are compared.
std::vector<std::string> likely_levels(std::string_view text, const std::vector<std::string>& levels) {
  constexpr std::size_t kAllCompared = 100;
  constexpr std::size_t kShortlist = 16;
  if (levels.size() <= kAllCompared) return levels;
  const auto alike = [](char a, char b) { return (a | ' ') == (b | ' '); };  // ASCII case is that bit
  std::vector<std::string> best;
  std::ptrdiff_t most_shared = 0;
  for (const std::string& level : levels) {
    const auto [text_rest, level_rest] = std::ranges::mismatch(text, level, alike);
    const auto from_end = std::mismatch(text.rbegin(), std::reverse_iterator(text_rest), level.rbegin(),
                                        std::reverse_iterator(level_rest), alike);
    const std::ptrdiff_t shared = (text_rest - text.begin()) + (from_end.first - text.rbegin());
    if (shared > most_shared) best.clear();
    most_shared = std::max(most_shared, shared);
    if (shared == most_shared && best.size() < kShortlist) best.push_back(level);
  }
  return best;
}

}  // namespace

void Misfits::add(std::string_view text, std::size_t rows) {
  count_ += rows;
  if (rows <= commonest_count_) return;
  commonest_ = text;
  commonest_count_ = rows;
}

void Misfits::add(const Misfits& other) {
  if (other.commonest_count_ > commonest_count_) place_ = other.place_;
  add(other.commonest_, other.commonest_count_);
  count_ += other.count_ - other.commonest_count_;
}

std::string Misfits::describe(const Feature& feature) const {
  const std::string example = fmt::format("{}{}{}{}", count_ > commonest_count_ ? "such as " : "",
                                          quote(commonest_), place_.empty() ? "" : " on ", place_);
  if (feature.kind != ColumnKind::category) {
    return fmt::format("{} with something other than a {} ({})", counted(count_, "row"),
                       feature.kind == ColumnKind::date ? "date" : "number", example);
  }
  const auto nearest = nearest_name(commonest_, likely_levels(commonest_, feature.levels));
  return fmt::format("{} with a level unseen in training ({}; {})", counted(count_, "row"), example,
                     nearest ? "the nearest known level is " + quote(*nearest)
                             : "the known levels are " + quote_list(feature.levels, 3));
}

void Misfits::check(const Feature& feature, std::size_t rows, std::size_t fitting) const {
  constexpr std::size_t kSmallestBatch = 100;
  constexpr std::size_t kManyLevels = 500;
  constexpr std::size_t kMoreThanSlips = 5;
  // New rows of a column such as a postcode are often mostly new, and then the few known ones vouch for it.
  const bool vouched = feature.levels.size() >= kManyLevels && fitting * 10 >= rows;
  const bool mostly = rows >= kSmallestBatch && count_ * 2 > rows && !vouched;
  const bool other_kind = feature.kind != ColumnKind::category && fitting == 0 && count_ >= kMoreThanSlips;
  if (!mostly && !other_kind) return;
  fail(ErrorKind::data,
       "most of column {} is unknown to the model: it has {}, out of {}. Is it the right column, "
       "written as it was in training?",
       quote(feature.name), describe(feature), fmt::group_digits(rows));
}

void Misfits::report(const Feature& feature, Notices& notices) const {
  if (count_ == 0) return;
  notices.push_back(
      fmt::format("Column {} has {}, which counts as missing.", quote(feature.name), describe(feature)));
}

}  // namespace hornbeam
