// Finding the row of column names among a file's first records. The evidence is that names are words where
// the rows below have numbers or dates, and that they do not recur below as levels do.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hornbeam::csv {

using CellTexts = std::vector<std::string_view>;  // one record's, trimmed

struct HeaderPlace {
  std::size_t row = 0;  // the table's first; any before it are titles
  bool has_names = true;
  bool has_units = false;  // in the row after the names
};

// `rows` is not empty, and none is blank. The caller expects columns named as in `expected`, and may know
// whether there is a header and that no title is left.
HeaderPlace find_header(std::span<const CellTexts> rows, std::span<const std::string> expected,
                        std::optional<bool> has_names, bool starts_at_once);

// The number of cells up to the last that is not empty.
std::size_t extent_of(const CellTexts& cells);

}  // namespace hornbeam::csv
