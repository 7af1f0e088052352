// A feature's value in JSON.
#pragma once

#include <cmath>

#include "hornbeam/schema.h"
#include "hornbeam/text.h"
#include "json.h"

namespace hornbeam::cli {

// From the number that routing sees: a level or a date is text, and a missing value is null.
inline Json cell_json(const Feature& feature, double cell) {
  if (std::isnan(cell) || feature.kind == ColumnKind::number) return cell;
  return feature.kind == ColumnKind::date ? format_date(cell)
                                          : feature.levels[static_cast<std::size_t>(cell)];
}

}  // namespace hornbeam::cli
