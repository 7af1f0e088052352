// Collects one column's cells. Where the first rows show numbers or dates, cells are parsed as they come and
// only the odd ones are kept as text; otherwise all are kept, as codes of their distinct texts. What the
// column is gets settled at the end, from all its rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "data/survey.h"
#include "hornbeam/dictionary.h"
#include "hornbeam/table.h"
#include "io/csv/chunk.h"

namespace hornbeam::csv {

// A column's cells, before the texts among them have a meaning.
class RawColumn {
 public:
  std::vector<std::string> texts;
  std::vector<std::uint32_t> counts;  // each text's rows
  Notation notation;                  // of the cells that were parsed
  std::size_t parsed = 0;

  // Both take what each text stands for, and use up the cells. Codes need all cells to be texts.
  Column to_values(std::string name, ColumnKind kind, std::span<const double> value_of_text);
  Column to_categories(std::string name, std::span<const std::int32_t> code_of_text,
                       std::vector<std::string> levels);
  // For a column that began with values but turned out to hold levels.
  void make_all_texts();
  // The first row that holds one of these texts.
  std::size_t first_row(const std::vector<bool>& texts_wanted) const;

 private:
  friend class ColumnBuilder;

  struct OddCell {
    std::uint32_t row;
    std::int32_t text;
  };

  bool has_values() const { return notation.kind != ColumnKind::category; }

  std::size_t rows_ = 0;
  Buffer<double> values_;  // with `odd_cells_`, or else `codes_`
  std::vector<OddCell> odd_cells_;
  Buffer<std::int32_t> codes_;
};

class ColumnBuilder {
 public:
  ColumnBuilder(std::size_t position, const Notation& notation, const Conventions& conventions);

  std::size_t position() const { return position_; }
  // Makes room for `rows` more. If it must grow, it grows to `expected` rows in all.
  void reserve(std::size_t rows, std::size_t expected);
  void append(const Chunk& chunk, std::span<const Record> rows);
  // The cells since the last call.
  RawColumn take();
  // Later cells are parsed as the earlier ones turned out to be written.
  void adopt(const Notation& notation);

 private:
  void append_values(const Chunk& chunk, std::span<const Record> rows);
  double read_value(std::string_view text, std::size_t row);

  std::size_t position_;
  const Conventions* conventions_;
  RawColumn column_;
  Dictionary dictionary_;
  std::size_t empty_cells_ = 0;
  std::string last_odd_text_;  // such as "NA", which is not worth parsing twice
};

// A cell's text without its outer spaces, or Excel's ="007" around it.
std::string_view bare_text(std::string_view cell);

}  // namespace hornbeam::csv
