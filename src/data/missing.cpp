#include "data/missing.h"

#include <algorithm>
#include <limits>

#include "hornbeam/schema.h"
#include "hornbeam/text.h"

namespace hornbeam {

std::vector<double> missing_values(std::span<const std::string> texts, const Notation& notation) {
  std::vector<double> values;
  if (notation.kind == ColumnKind::category) return values;
  for (const std::string& text : texts) {
    auto value = notation.parse(trim(text));
    // Among percentages a bare -999 is no value, but it is what a table of numbers would hold.
    if (!value) value = Notation{notation.kind, notation.decimal}.parse(trim(text));
    if (value) values.push_back(*value);
  }
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

std::vector<double> missing_values(const Schema& schema, const Feature& feature) {
  const char decimal = feature.format.decimal != 0 ? feature.format.decimal : '.';
  return missing_values(schema.missing_texts,
                        {feature.kind, decimal, feature.unit, feature.format.date_order});
}

std::size_t blank_out(std::span<const double> missing, std::span<double> cells) {
  std::size_t count = 0;
  for (const double value : missing) {
    for (double& cell : cells) {
      count += cell == value ? 1 : 0;
      cell = cell == value ? std::numeric_limits<double>::quiet_NaN() : cell;
    }
  }
  return count;
}

}  // namespace hornbeam
