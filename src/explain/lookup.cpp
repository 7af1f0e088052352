// Finding the rows, features and levels that a user asks about.
#include <algorithm>

#include "base/fail.h"
#include "data/bound_table.h"
#include "data/levels.h"
#include "hornbeam/explain.h"
#include "hornbeam/text.h"

namespace hornbeam {

Table take_row(const Table& table, std::size_t row) {
  if (row >= table.rows())
    fail(ErrorKind::usage, "there is no row {} (counting from 0) in a table of {}", row,
         counted(table.rows(), "row"));
  return take_rows(table, std::vector{static_cast<std::uint32_t>(row)});
}

std::vector<double> read_row(const Schema& schema, const Table& table, std::size_t row) {
  const Table alone = take_row(table, row);
  Notices unheard;
  const BoundTable bound(alone, schema, unheard);
  std::vector<double> cells(schema.features.size());
  for (std::size_t f = 0; f < cells.size(); ++f) bound.read(f, 0, {&cells[f], 1});
  return cells;
}

double find_level(const Feature& feature, std::string_view level) {
  if (const auto found = LevelMatcher(feature.levels).find(level)) return *found;
  fail(ErrorKind::usage, "{} has no level {}.{}", quote(feature.name), quote(level),
       did_you_mean(level, feature.levels));
}

std::uint32_t find_feature(const Schema& schema, std::string_view name) {
  std::vector<std::string> names;
  names.reserve(schema.features.size());
  for (const Feature& feature : schema.features) names.push_back(feature.name);
  auto found = std::ranges::find(names, name);
  if (found == names.end() && std::ranges::count(schema.columns, name) > 0)
    fail(ErrorKind::usage, "column {} is not one of the model's features", quote(name));
  if (found == names.end()) found = std::ranges::find(names, name_key(name), name_key);
  if (found == names.end())
    fail(ErrorKind::usage, "the model has no feature {}.{}", quote(name), did_you_mean(name, names));
  return static_cast<std::uint32_t>(found - names.begin());
}

}  // namespace hornbeam
