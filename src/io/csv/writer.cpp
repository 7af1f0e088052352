// Writing comma-separated text.
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "data/number_text.h"
#include "hornbeam/csv.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

// A spreadsheet runs what starts with one of = + - @, also after spaces or in full width. A signed number is
// only a number.
bool could_be_formula(std::string_view cell) {
  if (cell.starts_with('\t') || cell.starts_with('\r')) return true;
  cell = trim(cell);
  if (cell.starts_with('+') || cell.starts_with('-'))
    return cell.find_first_not_of("0123456789.,% ", 1) != cell.npos && !parse_plain_number(cell).has_value();
  static constexpr auto kStarts = std::to_array<std::string_view>({"=", "@", "＝", "＠", "＋", "－"});
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return cell.starts_with(start); });
}

// Semicolons and tabs too, because a spreadsheet may take them for separators.
bool needs_quotes(std::string_view cell) {
  return std::ranges::any_of(
      cell, [](char c) { return c == ',' || c == '"' || c == ';' || (c >= '\t' && c <= '\r'); });
}

}  // namespace

void CsvWriter::begin_cell() {
  if (cells_in_row_++ == 0) {
    row_begin_ = buffer_.size();
  } else {
    buffer_ += ',';
  }
}

void CsvWriter::text(std::string_view cell) {
  begin_cell();
  const std::string escaped = for_terminal_ ? terminal_safe(cell) : std::string();
  if (for_terminal_) cell = escaped;
  const bool quoted = needs_quotes(cell);
  if (quoted) buffer_ += '"';
  if (could_be_formula(cell)) buffer_ += '\'';
  if (!quoted) {
    buffer_ += cell;
    return;
  }
  for (const char c : cell) buffer_.append(c == '"' ? 2 : 1, c);
  buffer_ += '"';
}

void CsvWriter::number(double cell) {
  begin_cell();
  if (std::isnan(cell)) return;
  std::array<char, 32> digits;  // NOLINT(*-member-init): written before it is read
  buffer_.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), cell));
}

void CsvWriter::end_row() {
  // Readers skip an empty line, which would shift all later rows.
  if (cells_in_row_ == 1 && buffer_.size() == row_begin_) buffer_ += "\"\"";
  buffer_ += '\n';
  cells_in_row_ = 0;
}

}  // namespace hornbeam
