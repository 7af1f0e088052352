// Tables as short texts, so that a test can state a whole result in a line.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "hornbeam/error.h"
#include "hornbeam/table.h"
#include "hornbeam/text.h"

namespace hornbeam {

// "1.5|_|2" for numbers with one missing; levels are in quotes.
inline std::string cells_text(const Column& column) {
  std::vector<double> cells(column.rows);
  column.read(0, cells);
  std::string text;
  for (const double cell : cells) {
    if (!text.empty()) text += '|';
    if (std::isnan(cell)) {
      text += '_';
    } else if (column.kind == ColumnKind::category) {
      text += "'" + column.levels.at(static_cast<std::size_t>(cell)) + "'";
    } else {
      text += column.kind == ColumnKind::date ? format_date(cell) : format_number(cell);
    }
  }
  return text;
}

// "a=1|2 b='x'|'y'"
inline std::string table_text(const Table& table) {
  std::string text;
  for (const Column& column : table.columns)
    text += (text.empty() ? "" : " ") + column.name + "=" + cells_text(column);
  return text;
}

template <class Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace hornbeam
