// Nearly all numbers are plain decimals of up to 16 characters. Their lengths, signs and gaps are what a
// processor cannot predict, so a column's cells are read side by side in vectors, eight characters to a lane,
// with no branch on any of those. Every value is correctly rounded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "io/csv/chunk.h"

namespace hornbeam::csv {

inline constexpr std::size_t kTileRows = 64;

// One column's cells in up to `kTileRows` records of a chunk.
struct Tile {
  const char* text;
  const Field* fields;  // from the column's position on
  std::span<const Record> records;

  Field field(std::size_t row) const { return fields[records[row].first_field]; }
  std::string_view cell(std::size_t row) const { return {text + field(row).begin, field(row).size}; }
};

// A bit for each row.
struct ShortNumbers {
  std::uint64_t read = 0;
  std::uint64_t marked = 0;  // read, and with the decimal mark
  std::uint64_t empty = 0;
};

// Writes NaN for the cells that it does not read. With `mark_is_open`, those include any such as 1.234, in
// which the mark could separate thousands.
ShortNumbers read_short_numbers(const Tile& tile, char mark, bool mark_is_open, double* out);

}  // namespace hornbeam::csv
