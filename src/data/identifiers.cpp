#include "data/identifiers.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <vector>

#include "data/columns.h"
#include "data/pooled.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

constexpr std::string_view kIdentifier = "looks like an id, with another value in nearly every row";
constexpr std::string_view kEmpty = "has no values";

// In a shorter column it is no surprise that all values differ; less is needed where the name agrees.
constexpr std::size_t kFewestRows = 20;
constexpr std::size_t kFewestRowsWithName = 10;

bool is_id_name(std::string_view name) {
  const std::string key = level_key(name);
  const bool camel =
      name.size() > 2 && (name.ends_with("Id") || name.ends_with("ID")) && name[name.size() - 3] >= 'a';
  const bool last_word = key.size() > 2 && key.ends_with("id") && key.find_last_of(" _.-") == key.size() - 3;
  return camel || last_word || key == "id" || key.starts_with("id_") || key == "rowid" || key == "rownames" ||
         key == "row_number" || key == "rownumber" || is_index_name(name);
}

}  // namespace

bool is_index_name(std::string_view name) {
  return name.empty() || name == "Unnamed: 0" || name == "...1" || name == "__index_level_0__";
}

std::string_view reason_to_leave_out_text(const Column& column, std::span<const std::uint32_t> counts) {
  std::size_t rows = 0;
  std::size_t distinct = 0;
  std::size_t spaces = 0;
  for (const std::uint32_t count : counts) {
    rows += count;
    distinct += count > 0 ? 1 : 0;
  }
  if (rows == 0) return kEmpty;
  if (distinct * 2 <= rows || rows < (is_id_name(column.name) ? kFewestRowsWithName : kFewestRows)) return {};
  for (std::size_t i = 0; i < counts.size(); ++i)
    spaces += counts[i] > 0 ? static_cast<std::size_t>(std::ranges::count(column.levels[i], ' ')) : 0;
  if (spaces >= 3 * distinct) return "looks like free text";
  return distinct * 10 > rows * 9 ? kIdentifier : "";
}

std::string_view reason_to_leave_out_numbers(const Column& column, Collective* cluster) {
  if (pooled_count(has_values(column) ? 1 : 0, cluster) == 0) return kEmpty;
  // Distinct whole numbers may be prices or years, so here the name must say so too.
  if (column.kind != ColumnKind::number || !is_id_name(column.name)) return {};
  const std::size_t rows = pooled_count(column.rows, cluster);
  std::vector<std::int64_t> keys;
  std::size_t fractions = 0;
  for (const double value : read_all(column)) {
    if (std::isnan(value)) continue;
    fractions += value == std::trunc(value) ? 0 : 1;
    keys.push_back(std::bit_cast<std::int64_t>(value + 0.0));  // which makes -0 into 0
  }
  if (rows < kFewestRowsWithName || pooled_count(fractions, cluster) > 0) return {};
  return pooled_distinct(std::move(keys), cluster) * 10 > rows * 9 ? kIdentifier : "";
}

}  // namespace hornbeam
