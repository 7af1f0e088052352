#include "data/columns.h"

#include <algorithm>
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

void read_sparse(const Sparse& cells, std::size_t begin, double absent, std::span<double> out) {
  std::ranges::fill(out, absent);
  auto row = std::ranges::lower_bound(cells.rows, static_cast<std::int32_t>(begin));
  for (; row != cells.rows.end() && static_cast<std::size_t>(*row) < begin + out.size(); ++row)
    out[static_cast<std::size_t>(*row) - begin] = cells.values[row - cells.rows.begin()];
}

std::vector<double> read_all(const Column& column) {
  std::vector<double> values(column.rows);
  column.read(0, values);
  return values;
}

}  // namespace hornbeam
