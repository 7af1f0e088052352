#include "io/csv/column_builder.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "data/date_text.h"
#include "data/levels.h"
#include "data/number_text.h"
#include "io/csv/plain_number.h"

namespace hornbeam::csv {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

template <class T>
void grow_buffer(Buffer<T>& buffer, std::size_t used, std::size_t capacity) {
  Buffer<T> larger(capacity);
  std::copy_n(buffer.data(), used, larger.data());
  buffer = std::move(larger);
}

// Turns the lanes' codes into one set, in order of first appearance, and counts the texts' rows.
class Renumbering {
 public:
  explicit Renumbering(std::span<Dictionary* const> dictionaries) : ids_(dictionaries.size()) {
    Dictionary& all = *dictionaries.front();
    ids_.front().resize(all.size());
    std::iota(ids_.front().begin(), ids_.front().end(), 0);
    for (std::size_t lane = 1; lane < ids_.size(); ++lane) {
      for (const std::string& text : dictionaries[lane]->take_texts())
        ids_[lane].push_back(all.code_of(text));
    }
    texts_ = all.take_texts();
    tallies_.resize(texts_.size());
  }

  void renumber(std::size_t lane, std::span<std::int32_t> codes) {
    const std::int32_t* ids = ids_[lane].data();
    Tally* tallies = tallies_.data();
    for (std::int32_t& code : codes) {
      if (code < 0) continue;
      Tally& tally = tallies[ids[code]];
      if (tally.rows++ == 0) [[unlikely]]
        tally.code = next_code_++;
      code = tally.code;
    }
  }

  void finish(RawColumn& column) && {
    column.texts.resize(texts_.size());
    column.counts.resize(texts_.size());
    for (std::size_t id = 0; id < texts_.size(); ++id) {
      column.texts[tallies_[id].code] = std::move(texts_[id]);
      column.counts[tallies_[id].code] = tallies_[id].rows;
    }
  }

 private:
  struct Tally {
    std::int32_t code = 0;
    std::uint32_t rows = 0;
  };

  std::vector<std::vector<std::int32_t>> ids_;  // by lane and the lane's code
  std::vector<std::string> texts_;              // by id, as are the tallies
  std::vector<Tally> tallies_;
  std::int32_t next_code_ = 0;
};

}  // namespace

ColumnBuilder::ColumnBuilder(std::size_t position, const Notation& notation, const Conventions& conventions,
                             std::size_t lanes)
    : position_(position), conventions_(&conventions), column_{.notation = notation}, lanes_(lanes) {}

void ColumnBuilder::grow(std::size_t used, std::size_t capacity) {
  if (column_.has_values()) {
    grow_buffer(column_.values, used, capacity);
  } else {
    grow_buffer(column_.codes, used, capacity);
  }
}

template <class Read>
void ColumnBuilder::fill_values(Lane& lane, const Chunk& chunk, std::span<const Record> records,
                                std::size_t first_row, const Read& read_plain) {
  const Field* fields = chunk.fields.data() + position_;
  const char* text = chunk.text.data();
  double* out = column_.values.data() + first_row;
  for (std::size_t i = 0; i < records.size(); ++i) {
    const Field field = fields[records[i].first_field];
    const std::string_view cell(text + field.begin, field.size);
    if (cell.empty()) {
      out[i] = kMissing;
      ++lane.empty_cells;
    } else if (!read_plain(cell, out[i])) [[unlikely]] {
      out[i] = read_value(lane, bare_text(cell), first_row + i);
    }
  }
}

void ColumnBuilder::fill(std::size_t lane_index, const Chunk& chunk, std::span<const Record> records,
                         std::size_t first_row) {
  Lane& lane = lanes_[lane_index];
  const auto fill_with = [&](const auto& read) { fill_values(lane, chunk, records, first_row, read); };
  const char decimal = column_.notation.decimal;
  if (!column_.has_values()) {
    const Field* fields = chunk.fields.data() + position_;
    std::int32_t* out = column_.codes.data() + first_row;
    for (const Record& record : records) {
      const std::string_view text = bare_text(chunk.view(fields[record.first_field]));
      *out++ = text.empty() ? kMissingCode : lane.dictionary.code_of(text);
    }
  } else if (column_.notation.kind == ColumnKind::date && conventions_->missing.empty()) {
    fill_with(read_iso_date);
  } else if (column_.notation.unit == "%") {
    fill_with([](std::string_view, double&) { return false; });
  } else if (decimal != 0 && conventions_->missing.empty()) {
    fill_with(
        [decimal](std::string_view cell, double& value) { return read_plain_number(cell, decimal, value); });
  } else {
    // With the decimal mark still open, the likelier one is tried, except before just three digits.
    const char mark = decimal != 0 ? decimal : conventions_->likelier_decimal();
    fill_with([&](std::string_view cell, double& value) {
      if (decimal == 0 && cell.size() > 4 && cell[cell.size() - 4] == mark) return false;
      if (column_.notation.kind == ColumnKind::date || conventions_->lists_as_missing(cell)) return false;
      if (!read_plain_number(cell, mark, value)) return false;
      if (value != std::trunc(value)) ++(mark == '.' ? lane.parsed.only_point : lane.parsed.only_comma);
      return true;
    });
  }
}

double ColumnBuilder::read_value(Lane& lane, std::string_view text, std::size_t row) const {
  if (text.empty()) {
    ++lane.empty_cells;
    return kMissing;
  }
  if (text != lane.last_odd_text && !conventions_->lists_as_missing(text)) {
    if (const auto value = column_.notation.parse(text, &lane.parsed)) return *value;
    lane.last_odd_text = text;
  }
  lane.odd_cells.push_back({static_cast<std::uint32_t>(row), lane.dictionary.code_of(text)});
  return kMissing;
}

RawColumn ColumnBuilder::take(std::span<const Stretch> stretches) {
  RawColumn column = std::exchange(column_, {.notation = column_.notation});
  std::vector<Dictionary*> dictionaries;
  dictionaries.reserve(lanes_.size());
  for (Lane& lane : lanes_) dictionaries.push_back(&lane.dictionary);
  Renumbering renumbering(dictionaries);
  std::vector<std::size_t> next_odd(lanes_.size());
  for (const auto [lane, rows] : stretches) {
    if (!column.has_values()) renumbering.renumber(lane, column.codes.span().subspan(column.rows, rows));
    column.rows += rows;
    const std::vector<OddCell>& odd = lanes_[lane].odd_cells;
    for (std::size_t& i = next_odd[lane]; i < odd.size() && odd[i].row < column.rows; ++i)
      renumbering.renumber(lane, {&column.odd_cells.emplace_back(odd[i]).text, 1});
  }
  std::move(renumbering).finish(column);
  if (column.has_values()) column.parsed.rows = column.rows - column.odd_cells.size();
  for (Lane& lane : lanes_) {
    column.parsed.rows -= lane.empty_cells;
    column.parsed.only_point += lane.parsed.only_point;
    column.parsed.only_comma += lane.parsed.only_comma;
    column.parsed.short_years |= lane.parsed.short_years;
    lane = {};
  }
  return column;
}

}  // namespace hornbeam::csv
