// Where a file's table starts, and what its columns are called.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/csv.h"
#include "io/csv/chunk.h"
#include "io/csv/chunker.h"

namespace hornbeam::csv {

struct Repeat {
  std::size_t column = 0;
  std::size_t original = 0;  // the earlier column that the header gives the same name
};

struct Layout {
  Dialect dialect;
  // Distinct. As in pandas, a missing name is "Unnamed: 3", and a second "a" is "a.1". Without a header they
  // are x0, x1, ...
  std::vector<std::string> names;
  std::vector<std::string> header;  // as the file has it; empty without one
  std::vector<Repeat> repeats;
  bool has_index = false;  // the first column is R's or pandas' row names
  // Every column has empty cells, so a row of them is more likely a row with nothing known than a spacer.
  bool rows_can_be_empty = false;
  std::size_t first_line = 1;  // of the rows
  Chunk sample;                // the first rows
  Notices notices;

  std::size_t width() const { return names.size(); }
};

// Leaves the chunker at the first row. `expected` are names that the header is likely to hold.
Layout read_layout(Chunker& chunker, const std::string& file, const CsvOptions& options,
                   std::span<const std::string> expected);

[[noreturn]] void fail_at(const Fault& fault, std::size_t first_line, const std::string& file);

}  // namespace hornbeam::csv
