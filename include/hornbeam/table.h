// A table is a list of columns that borrow their cells, so that a data frame or a matrix is used in place.
// A missing number is NaN; a missing category is a negative code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace hornbeam {

// A date is a number of seconds since 1970-01-01 UTC, and differs from a number only in how it prints.
enum class ColumnKind : std::uint8_t { number, date, category };

// Which comes first in a date such as 01/02/03: the day, the month or the year.
enum class DateOrder : std::uint8_t { dmy, mdy, ymd };

// What a column's texts showed of the ways of writing that a few cells alone can leave open.
struct TextFormat {
  std::optional<DateOrder> date_order;  // none where no date could be read in two ways
  char decimal = 0;                     // the decimal mark; 0 where no number had a comma
};

template <class T>
struct Strided {
  const T* data = nullptr;
  std::ptrdiff_t stride = 1;  // in elements
  T operator[](std::size_t row) const { return data[static_cast<std::ptrdiff_t>(row) * stride]; }
};

// Rows ascend without repeats. A row that is not listed holds zero.
struct Sparse {
  std::span<const std::int32_t> rows;
  const double* values = nullptr;
};

// Categories are always 32-bit codes into the column's levels.
using Cells =
    std::variant<Strided<double>, Strided<float>, Strided<std::int32_t>, Strided<std::int64_t>, Sparse>;

struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::number;
  std::size_t rows = 0;
  Cells cells;
  std::vector<std::string> levels;    // in any order; unused ones are harmless
  std::shared_ptr<const void> owner;  // keeps the cells alive; null where the caller does
  // Of a column that was read from text: what its numbers were written in, such as "kg", the texts that the
  // user named as missing, and its format. A model keeps them, to read later tables alike.
  std::string unit;
  std::vector<std::string> missing_texts;
  TextFormat format;

  static Column numbers(std::string name, std::vector<double> values);
  static Column categories(std::string name, std::vector<std::int32_t> codes,
                           std::vector<std::string> levels);
  // An empty text is missing.
  static Column texts(std::string name, const std::vector<std::string>& values);

  // Copies the numbers or codes of the rows from `begin` on, with NaN for every missing cell.
  void read(std::size_t begin, std::span<double> out) const;
};

struct Table {
  std::vector<Column> columns;
  bool named = true;  // false for a bare matrix, whose columns x0, x1, ... are matched by position
  // Says where a row came from in a message, such as "line 12 of credit.csv". May be empty.
  std::function<std::string(std::size_t)> locate_row;

  std::size_t rows() const { return columns.empty() ? 0 : columns.front().rows; }
  std::string describe_row(std::size_t row) const;
  // The position of a column, matched as at prediction. An unknown name is an error that suggests the
  // nearest.
  std::size_t find(std::string_view name) const;
  std::optional<std::size_t> try_find(std::string_view name) const;
  // Each entry is a column's name, or else a comma-separated list of names.
  std::vector<std::size_t> find_all(std::span<const std::string> entries) const;
};

// Rows with their known answers. An exposure is one of the `features` table's columns.
struct Dataset {
  Table features;
  Column target;
  std::optional<Column> weight;
};

// Copies the given rows, in the given order.
Table take_rows(const Table& table, std::span<const std::uint32_t> rows);
Dataset take_rows(const Dataset& dataset, std::span<const std::uint32_t> rows);

// A column of numbers or dates, with a level for each distinct value. Once there are `most_levels`, the
// remaining rows are left missing, which lets a caller refuse a huge column early.
Column as_categories(const Column& column, std::size_t most_levels = SIZE_MAX);

// Things that the user should know but that stop nothing, each a whole sentence.
using Notices = std::vector<std::string>;

// Judges a category column that came as plain text, as the CSV reader judges its cells: texts that spell
// numbers or dates become those, spellings of "missing" become missing, and slips of case join their level.
Column interpret_text(Column text, Notices& notices);

}  // namespace hornbeam
