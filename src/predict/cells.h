// Rows as the walker takes them: integer cells that order as their doubles do. That keeps every comparison
// exact, and lets one addition send a missing value to either side.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "base/order_key.h"
#include "predict/rows.h"

namespace hornbeam {

inline constexpr std::uint64_t kCellSign = std::uint64_t{1} << 63;

// A missing value is the highest cell.
inline std::uint64_t cell_of(double x) {
  return std::isnan(x) ? std::numeric_limits<std::uint64_t>::max() : order_key(x);
}
inline double number_in(std::uint64_t cell) {
  return std::bit_cast<double>(cell ^ (((cell >> 63) - 1) | kCellSign));
}

// A feature that some node or equation reads.
struct WalkColumn {
  std::uint32_t feature = 0;
  std::uint32_t levels = 0;
  bool is_category = false;

  std::uint64_t cell(double x) const { return is_category ? level_index(x, levels) : cell_of(x); }
  double value(std::uint64_t cell) const {
    if (!is_category) return number_in(cell);
    return cell < levels ? static_cast<double>(cell) : std::numeric_limits<double>::quiet_NaN();
  }
};

// Some rows' cells, column by column. Column 0 is all zeros.
struct WalkCells {
  std::uint64_t* data = nullptr;
  std::size_t pitch = 0;  // from one column to the next

  // An odd number of cache lines, so that a row's cells do not compete for one set of the cache.
  static std::size_t pitch_for(std::size_t rows) { return rows <= 8 ? rows : (rows + 7) / 8 * 8 | 8; }

  std::uint64_t& at(std::size_t column, std::size_t row) const { return data[column * pitch + row]; }
  WalkCells from_row(std::size_t row) const { return {data + row, pitch}; }
};

}  // namespace hornbeam
