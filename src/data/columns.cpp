#include "data/columns.h"

#include <cmath>

#include "base/fail.h"
#include "hornbeam/text.h"

namespace hornbeam {

void fail_length(const Column& column, std::size_t rows) {
  fail(ErrorKind::data, "column {} has {}, but the table has {}.", quote(column.name),
       counted(column.rows, "row"), fmt::group_digits(rows));
}

bool has_values(const Column& column) {
  double cell = 0;
  for (std::size_t row = 0; row < column.rows; ++row) {
    column.read(row, {&cell, 1});
    if (!std::isnan(cell)) return true;
  }
  return false;
}

std::vector<double> read_all(const Column& column) {
  std::vector<double> values(column.rows);
  column.read(0, values);
  return values;
}

}  // namespace hornbeam
