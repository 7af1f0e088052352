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

// A bit for each row.
struct ShortNumbers {
  std::uint64_t read = 0;
  std::uint64_t marked = 0;    // read, and with the decimal mark
  std::uint64_t doubtful = 0;  // marked like 1.234, where the mark could also separate thousands
  std::uint64_t empty = 0;
};

// Reads from one to `kTileRows` fields of a chunk's text, and writes NaN for the empty ones. Where most are
// too long it may read none, unless one could be empty or doubtful.
ShortNumbers read_short_numbers(const char* text, std::span<const Field> fields, char mark, double* out);

}  // namespace hornbeam::csv
