#include "predict/rows.h"

#include "base/fail.h"

namespace hornbeam {

BoundTable bind(const Table& table, const Schema& schema, const PredictOptions& options) {
  Notices unheard;
  return {table, schema, options.notices != nullptr ? *options.notices : unheard};
}

std::vector<double> read_rows(const BoundTable& table, std::size_t begin, std::size_t count) {
  const std::size_t features = table.schema().features.size();
  std::vector<double> cells(count * features);
  std::vector<double> column(count);
  for (std::size_t feature = 0; feature < features; ++feature) {
    table.read(feature, begin, column);
    for (std::size_t row = 0; row < count; ++row) cells[row * features + feature] = column[row];
  }
  return cells;
}

void check_size(std::size_t given, std::size_t needed) {
  if (given != needed)
    fail(ErrorKind::usage, "the call needs room for {} numbers, and was given {}", needed, given);
}

}  // namespace hornbeam
