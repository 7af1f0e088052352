#include "assess/examples.h"

#include <algorithm>

#include "base/random.h"

namespace hornbeam {

std::vector<double> constant_of(const Targets& targets, const Schema& schema,
                                std::span<const std::uint32_t> rows) {
  std::vector<double> constant(std::max<std::size_t>(schema.classes.size(), 1), 0);
  // Summing around one of the values makes the mean of equal values exact.
  const bool is_mean = schema.task == Task::regression && targets.exposures.empty() && !rows.empty();
  const double origin = is_mean ? targets.values[rows.front()] : 0;
  double total = 0;
  for (const std::uint32_t row : rows) {
    total += targets.weight(row) * targets.exposure(row);
    if (schema.task == Task::classification) {
      constant[static_cast<std::size_t>(targets.values[row])] += targets.weight(row);
    } else {
      constant.front() += targets.weight(row) * (targets.values[row] - origin);
    }
  }
  for (double& value : constant) value = total > 0 ? origin + value / total : 0;
  return constant;
}

std::vector<std::uint32_t> weighted_rows(const Targets& targets) {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < targets.rows(); ++row) {
    if (targets.weight(row) > 0) rows.push_back(row);
  }
  return rows;
}

std::vector<std::uint32_t> draw_examples(std::vector<std::uint32_t> rows, std::size_t most) {
  Random(0).shuffle(std::span(rows));
  rows.resize(std::min(rows.size(), most));
  std::ranges::sort(rows);
  return rows;
}

}  // namespace hornbeam
