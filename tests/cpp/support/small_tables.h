// Seeded random training tables, with every kind of column that the exact search treats differently.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "base/random.h"
#include "hornbeam/table.h"

namespace hornbeam::testing {

struct TableShape {
  std::size_t rows = 100;
  std::uint32_t classes = 0;  // 0 for a count, which suits every regression criterion
  bool weighted = false;
  bool missing = false;
  bool exposure = false;
  std::uint32_t levels = 6;
};

// `cells` holds the features by column as the routing rule takes them.
struct SmallTable {
  Dataset data;
  std::vector<std::vector<double>> cells;
  std::vector<double> targets;
  std::vector<double> weights;
  std::vector<double> exposures;

  std::vector<double> row(std::size_t i) const {
    std::vector<double> values;
    values.reserve(cells.size());
    for (const auto& column : cells) values.push_back(column[i]);
    return values;
  }
};

inline Column level_column(const std::string& name, const std::vector<double>& cells) {
  std::vector<std::string> texts;
  texts.reserve(cells.size());
  // Padded, so that the schema's order of levels is that of their numbers.
  for (const double x : cells)
    texts.push_back(std::isnan(x) ? "" : "L" + std::to_string(1000 + std::lround(x)));
  return Column::texts(name, texts);
}

// Columns: continuous, of 5 values, of about 40, mostly zero, then categories of 2 and of `levels` levels.
inline SmallTable small_table(const TableShape& shape, std::uint64_t seed) {
  Random random(seed);
  SmallTable table;
  table.cells.resize(6);
  for (std::size_t i = 0; i < shape.rows; ++i) {
    const auto whole = [&](std::size_t bound) { return static_cast<double>(random.below(bound)); };
    const std::vector<double> row{
        random.uniform(),           whole(5),
        whole(40) / 7 - 2,          whole(25) == 0 ? whole(9) - 4 : 0,
        static_cast<double>(i % 2), i < shape.levels ? static_cast<double>(i) : whole(shape.levels)};
    const double signal =
        std::sin(9 * row[0]) + row[1] / 4 + std::cos(row[2]) + row[3] / 3 + row[4] / 2 + std::sin(5 * row[5]);
    const double noisy = std::abs(signal + 3 * random.uniform());
    table.targets.push_back(shape.classes == 0
                                ? std::floor(noisy * noisy)
                                : std::fmod(std::floor(noisy * shape.classes / 5), shape.classes));
    table.weights.push_back(shape.weighted ? 0.1 + 3 * random.uniform() : 1);
    table.exposures.push_back(shape.exposure ? 0.2 + random.uniform() : 1);
    for (std::size_t j = 0; j < row.size(); ++j) {
      const bool lost = shape.missing && j != 3 && i >= shape.levels && random.uniform() < 0.04 * (1 + noisy);
      table.cells[j].push_back(lost ? std::numeric_limits<double>::quiet_NaN() : row[j]);
    }
  }
  std::vector<Column>& columns = table.data.features.columns;
  for (std::size_t j = 0; j < table.cells.size(); ++j) {
    const std::string name = "x" + std::to_string(j);
    columns.push_back(j < 4 ? Column::numbers(name, table.cells[j]) : level_column(name, table.cells[j]));
  }
  if (shape.exposure) columns.push_back(Column::numbers("exposure", table.exposures));
  table.data.target = Column::numbers("y", table.targets);
  if (shape.weighted) table.data.weight = Column::numbers("weight", table.weights);
  return table;
}

// Keeps the first column, and adds some that are mostly one value: the lowest, the highest, one in between
// or, with `missing`, none. The rare values are flags, counts or measurements.
inline SmallTable with_rare_values(SmallTable table, std::size_t count, bool missing) {
  constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
  Random random(count);
  std::vector<Column>& columns = table.data.features.columns;
  table.cells.resize(1);
  columns.resize(1);
  for (std::size_t j = 0; j < count; ++j) {
    const double common = std::array{0.0, 9.0, 2.0, missing ? kMissing : 0.0}[j % 4];
    std::vector<double> cells(table.targets.size(), common);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (random.uniform() > 0.2 / static_cast<double>(1 + j % 5)) continue;
      const double count_like = std::fmod(table.targets[i] + random.below(2), 5);
      cells[i] = std::array{1.0, count_like, count_like + random.uniform()}[j % 3];
      if (missing && j % 5 == 0 && random.below(4) == 0) cells[i] = kMissing;
    }
    columns.push_back(Column::numbers("rare" + std::to_string(j), cells));
    table.cells.push_back(std::move(cells));
  }
  return table;
}

}  // namespace hornbeam::testing
