#include "io/csv/column_builder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>
#include <utility>

#include "data/date_text.h"
#include "data/levels.h"
#include "data/missing.h"
#include "io/csv/long_number.h"

namespace hornbeam::csv {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

template <class T>
void grow_cells(CellArray<T>& cells, std::size_t used, std::size_t capacity) {
  CellArray<T> larger(capacity);
  std::copy_n(cells.data(), used, larger.data());
  cells = std::move(larger);
}

// Turns the lanes' codes into one set, in order of first appearance, and counts the texts' rows.
class Renumbering {
 public:
  // `as_they_stand` says that the texts are not yet bare.
  Renumbering(std::span<Dictionary* const> dictionaries, bool as_they_stand) : ids_(dictionaries.size()) {
    Dictionary& all = *dictionaries.front();
    ids_.front().resize(all.size());
    std::iota(ids_.front().begin(), ids_.front().end(), 0);
    for (std::size_t lane = 1; lane < ids_.size(); ++lane)
      ids_[lane] = all.absorb(std::exchange(*dictionaries[lane], {}));
    texts_ = all.take_texts();
    if (as_they_stand) make_bare();
    tallies_.resize(texts_.size());
  }

  void renumber(std::size_t lane, std::span<std::int32_t> codes) {
    const std::int32_t* ids = ids_[lane].data();
    Tally* tallies = tallies_.data();
    for (std::int32_t& code : codes) {
      if (code < 0) continue;
      code = ids[code];
      if (code < 0) continue;
      Tally& tally = tallies[code];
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

  void make_bare() {
    const auto is_bare = [](const std::string& text) { return bare_text(text).size() == text.size(); };
    if (std::ranges::all_of(texts_, is_bare)) return;
    Dictionary bare;
    std::vector<std::int32_t> bare_ids(texts_.size());
    std::ranges::transform(texts_, bare_ids.begin(), [&](const std::string& text) {
      return bare_text(text).empty() ? kMissingCode : bare.code_of(bare_text(text));
    });
    texts_ = bare.take_texts();
    for (std::vector<std::int32_t>& ids : ids_) {
      for (std::int32_t& id : ids) id = bare_ids[static_cast<std::size_t>(id)];
    }
  }

  std::vector<std::vector<std::int32_t>> ids_;  // by lane and the lane's code
  std::vector<std::string> texts_;              // by id, as are the tallies
  std::vector<Tally> tallies_;
  std::int32_t next_code_ = 0;
};

}  // namespace

// The column's cells in consecutive rows of a chunk.
struct ColumnBuilder::Tile {
  Tile(const Chunk& chunk, std::size_t first_row, std::size_t rows)
      : chunk(chunk), first_row(first_row), rows(rows) {}

  std::string_view cell(std::size_t i) const { return chunk.view(fields[i]); }

  // Takes a bit for each row, and returns whether any of their cells changed.
  bool make_bare(std::uint64_t chosen) {
    bool any = false;
    for (; chosen != 0; chosen &= chosen - 1) {
      Field& field = fields[static_cast<std::size_t>(std::countr_zero(chosen))];
      const std::string_view bare = bare_text(chunk.view(field));
      any = any || bare.size() != field.size;
      field = {static_cast<std::uint32_t>(bare.data() - chunk.text.data()),
               static_cast<std::uint32_t>(bare.size())};
    }
    return any;
  }

  const Chunk& chunk;
  std::size_t first_row;
  std::size_t rows;
  std::array<Field, kTileRows> fields;
};

ColumnBuilder::ColumnBuilder(std::size_t position, const Notation& notation, const Conventions& conventions,
                             std::size_t lanes)
    : position_(position), conventions_(&conventions), lanes_(lanes) {
  adopt(notation);
}

void ColumnBuilder::adopt(const Notation& notation) {
  column_.notation = notation;
  Notation tried = notation;
  if (tried.decimal == 0) tried.decimal = conventions_->likelier_decimal();
  missing_values_ = missing_values(conventions_->missing, tried);
}

void ColumnBuilder::grow(std::size_t used, std::size_t capacity) {
  if (column_.has_values()) {
    grow_cells(column_.values, used, capacity);
  } else {
    grow_cells(column_.codes, used, capacity);
  }
}

void ColumnBuilder::expect(std::size_t begin, std::size_t end) const {
  if (column_.has_values()) {
    column_.values.expect(begin, end);
  } else {
    column_.codes.expect(begin, end);
  }
}

void ColumnBuilder::fill(std::size_t lane_index, const Chunk& chunk, std::span<const Record> records,
                         std::size_t first_row) {
  Lane& lane = lanes_[lane_index];
  if (!column_.has_values()) return fill_codes(lane, chunk, records, first_row);
  Tile tile{chunk, first_row, records.size()};
  const Field* fields = chunk.fields.data() + position_;
  for (std::size_t i = 0; i < records.size(); ++i) tile.fields[i] = fields[records[i].first_field];
  if (column_.notation.kind == ColumnKind::number && column_.notation.unit != "%") {
    fill_numbers(lane, tile);
  } else {
    fill_others(lane, tile);
  }
  if (!missing_values_.empty())
    lane.empty_cells += blank_out(missing_values_, column_.values.span().subspan(first_row, records.size()));
}

// Cells are taken as they stand. It is cheaper to make the distinct texts bare at the end.
void ColumnBuilder::fill_codes(Lane& lane, const Chunk& chunk, std::span<const Record> records,
                               std::size_t first_row) {
  static_assert(Chunk::kPadding >= Dictionary::kPaddedBytes && kMissingCode == Dictionary::kNone);
  const Field* fields = chunk.fields.data() + position_;
  std::array<std::string_view, kTileRows> texts;
  for (std::size_t i = 0; i < records.size(); ++i) texts[i] = chunk.view(fields[records[i].first_field]);
  lane.dictionary.codes_of_padded(std::span(texts).first(records.size()), column_.codes.data() + first_row);
}

// With the decimal mark still open, the likelier one is tried. The cells that bear it out are counted, and
// those that would mean something else with the other are noted.
void ColumnBuilder::fill_numbers(Lane& lane, Tile& tile) {
  const bool open = column_.notation.decimal == 0;
  const char mark = open ? conventions_->likelier_decimal() : column_.notation.decimal;
  double* out = column_.values.data() + tile.first_row;
  const std::uint64_t all = UINT64_MAX >> (kTileRows - tile.rows);
  const auto read_short = [&] {
    return read_short_numbers(tile.chunk.text.data(), {tile.fields.data(), tile.rows}, mark, out);
  };
  ShortNumbers found = read_short();
  if (tile.make_bare(all & ~found.read & ~found.empty)) found = read_short();
  for (std::uint64_t left = all & ~found.read & ~found.empty; left != 0; left &= left - 1) {
    const auto i = static_cast<std::size_t>(std::countr_zero(left));
    const std::string_view cell = tile.cell(i);
    if (cell == lane.last_odd_text || !read_long_number(cell, mark, out[i])) {
      out[i] = read_value(lane, cell, tile.first_row + i);
    } else if (open && cell.find(mark) != std::string_view::npos) {
      found.marked |= std::uint64_t{1} << i;
    }
  }
  if (found.empty != 0) lane.empty_cells += static_cast<std::size_t>(std::popcount(found.empty));
  if (!open || found.marked == 0) return;
  (mark == '.' ? lane.evidence.only_point : lane.evidence.only_comma) +=
      std::popcount(found.marked & ~found.doubtful);
  if (found.doubtful != 0) lane.doubts.push_back({tile.first_row, found.doubtful});
}

void ColumnBuilder::fill_others(Lane& lane, const Tile& tile) {
  const bool dates = column_.notation.kind == ColumnKind::date;
  double* out = column_.values.data() + tile.first_row;
  for (std::size_t i = 0; i < tile.rows; ++i) {
    const std::string_view cell = bare_text(tile.cell(i));
    if (!dates || !read_iso_date(cell, out[i])) out[i] = read_value(lane, cell, tile.first_row + i);
  }
}

double ColumnBuilder::read_value(Lane& lane, std::string_view text, std::size_t row) const {
  if (text.empty()) {
    ++lane.empty_cells;
    return kMissing;
  }
  if (text != lane.last_odd_text && !conventions_->lists_as_missing(text)) {
    if (const auto value = column_.notation.parse(text, &lane.evidence)) return *value;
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
  Renumbering renumbering(dictionaries, !column.has_values());
  std::vector<std::size_t> next_odd(lanes_.size());
  for (const auto [lane, rows] : stretches) {
    if (!column.has_values()) renumbering.renumber(lane, column.codes.span().subspan(column.rows, rows));
    column.rows += rows;
    const std::vector<OddCell>& odd = lanes_[lane].odd_cells;
    for (std::size_t& i = next_odd[lane]; i < odd.size() && odd[i].row < column.rows; ++i)
      renumbering.renumber(lane, {&column.odd_cells.emplace_back(odd[i]).text, 1});
  }
  std::move(renumbering).finish(column);
  if (column.has_values()) column.parsed_rows = column.rows - column.odd_cells.size();
  for (Lane& lane : lanes_) {
    column.parsed_rows -= lane.empty_cells;
    column.evidence.add(lane.evidence);
    for (const auto [first_row, rows] : lane.doubts) column.note_doubtful(first_row, rows);
    lane = {};
  }
  return column;
}

}  // namespace hornbeam::csv
