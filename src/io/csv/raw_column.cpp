#include "io/csv/raw_column.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "data/levels.h"

namespace hornbeam::csv {
namespace {

template <class T>
Column make_column(std::string name, ColumnKind kind, std::size_t rows, CellArray<T>& cells) {
  auto owned = std::make_shared<const CellArray<T>>(std::exchange(cells, {}));
  return {std::move(name), kind, rows, Strided<T>{owned->data()}, {}, owned};
}

}  // namespace

void RawColumn::note_doubtful(std::size_t first_row, std::uint64_t bit_for_each_row) {
  doubtful.resize(rows);
  for (std::uint64_t left = bit_for_each_row; left != 0; left &= left - 1)
    doubtful[first_row + static_cast<std::size_t>(std::countr_zero(left))] = 1;
}

std::string RawColumn::doubtful_text(char tried_mark) const {
  for (std::size_t row = 0; row < doubtful.size(); ++row) {
    if (doubtful[row] == 0 || std::isnan(values[row])) continue;
    std::string text = fmt::format("{:.3f}", values[row]);
    std::ranges::replace(text, '.', tried_mark);
    return text;
  }
  return {};
}

double RawColumn::as_thousands(std::size_t row) const {
  return doubtful.empty() || doubtful[row] == 0 ? values[row] : std::round(values[row] * 1000);
}

Column RawColumn::to_values(std::string name, ColumnKind kind, std::span<const double> value_of_text) {
  if (!has_values()) {
    values = CellArray<double>(rows);
    for (std::size_t row = 0; row < rows; ++row)
      values[row] = codes[row] < 0 ? std::numeric_limits<double>::quiet_NaN() : value_of_text[codes[row]];
    codes = {};
  }
  for (const auto [row, text] : odd_cells) values[row] = value_of_text[text];
  return make_column(std::move(name), kind, rows, values);
}

Column RawColumn::to_categories(std::string name, std::span<const std::int32_t> code_of_text,
                                std::vector<std::string> levels) {
  std::int32_t next = 0;
  if (!std::ranges::all_of(code_of_text, [&](std::int32_t code) { return code == next++; })) {
    for (std::int32_t& code : codes.span().first(rows)) code = code < 0 ? kMissingCode : code_of_text[code];
  }
  Column column = make_column(std::move(name), ColumnKind::category, rows, codes);
  column.levels = std::move(levels);
  return column;
}

void RawColumn::make_all_texts() {
  if (!has_values()) return;
  const Column spelled = as_categories(make_column("", notation.kind, rows, values));
  const Strided<std::int32_t> spelled_codes = codes_of(spelled);
  codes = CellArray<std::int32_t>(rows);
  for (std::size_t row = 0; row < rows; ++row)
    codes[row] =
        spelled_codes[row] < 0 ? kMissingCode : spelled_codes[row] + static_cast<std::int32_t>(texts.size());
  for (const auto [row, text] : std::exchange(odd_cells, {})) codes[row] = text;
  const std::vector<std::uint32_t> spelled_counts = count_levels(spelled);
  texts.insert(texts.end(), spelled.levels.begin(), spelled.levels.end());
  counts.insert(counts.end(), spelled_counts.begin(), spelled_counts.end());
  notation = {};
  parsed_rows = 0;
  evidence = {};
  doubtful = {};
}

void RawColumn::erase_rows(std::span<const std::size_t> erased) {
  if (erased.empty()) return;
  const auto release = [&](std::int32_t text) {
    if (text >= 0 && --counts[text] == 0) texts[text].clear();
  };
  if (has_values()) {
    for (const std::size_t row : erased) parsed_rows -= std::isnan(values[row]) ? 0 : 1;
    std::vector<OddCell> left;
    for (const auto [row, text] : odd_cells) {
      const auto next = std::ranges::lower_bound(erased, row);
      if (next != erased.end() && *next == row) {
        release(text);
      } else {
        left.push_back({row - static_cast<std::uint32_t>(next - erased.begin()), text});
      }
    }
    odd_cells = std::move(left);
    close_gaps(values.span().first(rows), erased);
    if (!doubtful.empty()) {
      close_gaps(std::span(doubtful), erased);
      doubtful.resize(rows - erased.size());
    }
  } else {
    for (const std::size_t row : erased) release(codes[row]);
    close_gaps(codes.span().first(rows), erased);
  }
  rows -= erased.size();
}

std::size_t RawColumn::first_row_of(std::int32_t text) const {
  if (has_values()) return std::ranges::find(odd_cells, text, &OddCell::text)->row;
  return static_cast<std::size_t>(std::find(codes.data(), codes.data() + rows, text) - codes.data());
}

}  // namespace hornbeam::csv
