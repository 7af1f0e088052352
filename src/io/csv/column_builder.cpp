#include "io/csv/column_builder.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "data/levels.h"
#include "data/number_text.h"
#include "hornbeam/text.h"
#include "io/csv/short_number.h"

namespace hornbeam::csv {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

template <class T>
void grow(Buffer<T>& buffer, std::size_t used, std::size_t needed, std::size_t expected) {
  if (needed <= buffer.size()) return;
  Buffer<T> larger(std::max(needed, expected));
  std::copy_n(buffer.data(), used, larger.data());
  buffer = std::move(larger);
}

template <class T>
Column make_column(std::string name, ColumnKind kind, std::size_t rows, Buffer<T>& cells) {
  auto owned = std::make_shared<const Buffer<T>>(std::exchange(cells, {}));
  return {std::move(name), kind, rows, Strided<T>{owned->data()}, {}, owned};
}

bool read_long_number(std::string_view text, char decimal, double& value) {
  const fast_float::parse_options options(fast_float::chars_format::general, decimal);
  const auto [end, error] =
      fast_float::from_chars_advanced(text.data(), text.data() + text.size(), value, options);
  return error == std::errc() && end == text.data() + text.size() && !std::isnan(value);
}

}  // namespace

std::string_view bare_text(std::string_view cell) {
  if (!cell.empty() &&
      (static_cast<signed char>(cell.front()) <= ' ' || static_cast<signed char>(cell.back()) <= ' '))
    cell = trim(cell);
  if (cell.size() >= 3 && cell.starts_with("=\"") && cell.ends_with('"')) [[unlikely]]
    return cell.substr(2, cell.size() - 3);
  return cell;
}

Column RawColumn::to_values(std::string name, ColumnKind kind, std::span<const double> value_of_text) {
  if (!has_values()) {
    values_ = Buffer<double>(rows_);
    for (std::size_t row = 0; row < rows_; ++row)
      values_[row] = codes_[row] < 0 ? kMissing : value_of_text[codes_[row]];
    codes_ = {};
  }
  for (const auto [row, text] : odd_cells_) values_[row] = value_of_text[text];
  return make_column(std::move(name), kind, rows_, values_);
}

Column RawColumn::to_categories(std::string name, std::span<const std::int32_t> code_of_text,
                                std::vector<std::string> levels) {
  for (std::int32_t& code : codes_.span().first(rows_)) code = code < 0 ? kMissingCode : code_of_text[code];
  Column column = make_column(std::move(name), ColumnKind::category, rows_, codes_);
  column.levels = std::move(levels);
  return column;
}

void RawColumn::make_all_texts() {
  if (!has_values()) return;
  const Column spelled = as_categories(make_column("", notation.kind, rows_, values_));
  const Strided<std::int32_t> codes = codes_of(spelled);
  codes_ = Buffer<std::int32_t>(rows_);
  for (std::size_t row = 0; row < rows_; ++row)
    codes_[row] = codes[row] < 0 ? kMissingCode : codes[row] + static_cast<std::int32_t>(texts.size());
  for (const auto [row, text] : std::exchange(odd_cells_, {})) codes_[row] = text;
  const std::vector<std::uint32_t> spelled_counts = count_levels(spelled);
  texts.insert(texts.end(), spelled.levels.begin(), spelled.levels.end());
  counts.insert(counts.end(), spelled_counts.begin(), spelled_counts.end());
  notation = {};
  parsed = 0;
}

std::size_t RawColumn::first_row(const std::vector<bool>& texts_wanted) const {
  for (const auto [row, text] : odd_cells_) {
    if (texts_wanted[text]) return row;
  }
  for (std::size_t row = 0; !has_values() && row < rows_; ++row) {
    if (codes_[row] >= 0 && texts_wanted[codes_[row]]) return row;
  }
  return 0;
}

ColumnBuilder::ColumnBuilder(std::size_t position, const Notation& notation, const Conventions& conventions)
    : position_(position), conventions_(&conventions) {
  column_.notation = notation;
}

void ColumnBuilder::reserve(std::size_t rows, std::size_t expected) {
  if (column_.has_values()) {
    grow(column_.values_, column_.rows_, column_.rows_ + rows, expected);
  } else {
    grow(column_.codes_, column_.rows_, column_.rows_ + rows, expected);
  }
}

void ColumnBuilder::append(const Chunk& chunk, std::span<const Record> rows) {
  if (column_.has_values()) {
    append_values(chunk, rows);
  } else {
    const Field* fields = chunk.fields.data() + position_;
    std::int32_t* out = column_.codes_.data() + column_.rows_;
    for (const Record& row : rows) {
      const std::string_view text = bare_text(chunk.view(fields[row.first_field]));
      *out++ = text.empty() ? kMissingCode : dictionary_.code_of(text);
    }
  }
  column_.rows_ += rows.size();
}

void ColumnBuilder::append_values(const Chunk& chunk, std::span<const Record> rows) {
  const Field* fields = chunk.fields.data() + position_;
  const char* text = chunk.text.data();
  double* out = column_.values_.data() + column_.rows_;
  const bool plain = column_.notation.kind == ColumnKind::number && conventions_->missing.empty();
  // While the decimal mark is open, a digit stands in for it, so that only whole numbers are plain.
  const char decimal = column_.notation.decimal != 0 ? column_.notation.decimal : '0';
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Field field = fields[rows[i].first_field];
    const std::string_view cell(text + field.begin, field.size);
    if (plain && read_short_number(cell, decimal, out[i])) continue;
    if (cell.empty()) {
      out[i] = kMissing;
      ++empty_cells_;
    } else if (!plain || decimal == '0' || !read_long_number(cell, decimal, out[i])) {
      out[i] = read_value(bare_text(cell), column_.rows_ + i);
    }
  }
}

double ColumnBuilder::read_value(std::string_view text, std::size_t row) {
  if (text.empty()) {
    ++empty_cells_;
    return kMissing;
  }
  if (text != last_odd_text_ && !conventions_->lists_as_missing(text)) {
    if (const auto value = column_.notation.learn_and_parse(text)) return *value;
    last_odd_text_ = text;
  }
  column_.odd_cells_.push_back({static_cast<std::uint32_t>(row), dictionary_.code_of(text)});
  return kMissing;
}

RawColumn ColumnBuilder::take() {
  RawColumn column = std::exchange(column_, {});
  column_.notation = column.notation;
  column.texts = dictionary_.take_texts();
  column.counts.resize(column.texts.size());
  if (column.has_values()) {
    for (const auto [row, text] : column.odd_cells_) ++column.counts[text];
    column.parsed = column.rows_ - column.odd_cells_.size() - std::exchange(empty_cells_, 0);
  } else {
    for (std::size_t row = 0; row < column.rows_; ++row) {
      if (column.codes_[row] >= 0) ++column.counts[column.codes_[row]];
    }
  }
  return column;
}

void ColumnBuilder::adopt(const Notation& notation) {
  column_.notation = notation;
  last_odd_text_.clear();
}

}  // namespace hornbeam::csv
