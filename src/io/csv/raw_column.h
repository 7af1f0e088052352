// A column's cells, before the texts among them have a meaning. Where the first rows show numbers or dates,
// cells are parsed as they come and only the odd ones are kept as text; otherwise all are kept, as codes of
// their distinct texts. What the column is gets settled at the end, from all its rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "data/survey.h"
#include "hornbeam/table.h"
#include "io/csv/cell_array.h"

namespace hornbeam::csv {

// Moves the other cells up over the `erased` ones, whose positions ascend.
template <class T>
void close_gaps(std::span<T> cells, std::span<const std::size_t> erased) {
  for (std::size_t i = 0; i < erased.size(); ++i) {
    const std::size_t end = i + 1 < erased.size() ? erased[i + 1] : cells.size();
    std::move(cells.data() + erased[i] + 1, cells.data() + end, cells.data() + erased[i] - i);
  }
}

struct OddCell {
  std::uint32_t row = 0;
  std::int32_t text = 0;
};

struct RawColumn {
  Notation notation;  // of the cells that were parsed
  std::size_t rows = 0;
  CellArray<double> values;  // with `odd_cells`, or else `codes`
  std::vector<OddCell> odd_cells;
  CellArray<std::int32_t> codes;
  std::vector<std::string> texts;     // in order of their first rows
  std::vector<std::uint32_t> counts;  // each text's rows
  std::size_t parsed_rows = 0;        // that have a value, and no text
  Evidence evidence;                  // of those
  // Empty, or for each row whether it is written like 1.234 and was read with a decimal mark that was only
  // the likelier one.
  std::vector<std::uint8_t> doubtful;

  bool has_values() const { return notation.kind != ColumnKind::category; }

  void note_doubtful(std::size_t first_row, std::uint64_t bit_for_each_row);
  // The text of the first doubtful cell, or nothing.
  std::string doubtful_text(char tried_mark) const;
  // A row's value if the mark that was tried turns out to separate thousands.
  double as_thousands(std::size_t row) const;

  // Both take what each text stands for, and use up the cells. Categories need all cells to be texts.
  Column to_values(std::string name, ColumnKind kind, std::span<const double> value_of_text);
  Column to_categories(std::string name, std::span<const std::int32_t> code_of_text,
                       std::vector<std::string> levels);
  // For a column that began with values but turned out to hold levels.
  void make_all_texts();
  // Rows ascend. A text that is left without rows becomes empty.
  void erase_rows(std::span<const std::size_t> erased);
  std::size_t first_row_of(std::int32_t text) const;
};

}  // namespace hornbeam::csv
