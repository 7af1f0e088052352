#include "hornbeam/sparse_rows.h"

#include <algorithm>
#include <limits>

#include "predict/engine.h"
#include "predict/link.h"

namespace hornbeam {
namespace {

constexpr std::size_t kCellsInATile = 1 << 20;
constexpr std::size_t kMostRowsInATile = 256;
constexpr std::size_t kTilesInABlock = 64;

bool is_well_formed(const SparseRows& rows) {
  const auto is_column = [&](std::int32_t column) { return static_cast<std::uint32_t>(column) < rows.width; };
  return rows.rows() > 0 && rows.starts.front() == 0 && std::ranges::is_sorted(rows.starts) &&
         std::ssize(rows.columns) == rows.starts.back() && rows.values.size() == rows.columns.size() &&
         std::ranges::all_of(rows.columns, is_column);
}

// The cells of a few rows at a time. They are set once to what an absent cell is, and after each few rows
// only the listed ones are set back.
class Tile {
 public:
  Tile(const Walker& walker, const SparseRows& rows, std::span<const std::uint32_t> places, std::size_t size,
       double absent)
      : rows_(rows),
        places_(places),
        memory_(walker.room_for(size)),
        cells_{memory_.data(), WalkCells::pitch_for(size)},
        absent_(cell_of(absent)) {
    std::ranges::fill(memory_.span(), absent_);
    std::fill_n(cells_.data, size, 0);
  }

  WalkCells load(std::size_t begin, std::size_t count) {
    if (absent_ != cell_of(0))
      each_cell(begin, count, [](std::uint64_t& cell, double) { cell = cell_of(0); });
    each_cell(begin, count,
              [](std::uint64_t& cell, double value) { cell = cell_of(number_in(cell) + value); });
    return cells_;
  }

  void clear(std::size_t begin, std::size_t count) {
    each_cell(begin, count, [absent = absent_](std::uint64_t& cell, double) { cell = absent; });
  }

 private:
  template <class Change>
  void each_cell(std::size_t begin, std::size_t count, const Change& change) {
    for (std::size_t row = 0; row < count; ++row) {
      const auto end = static_cast<std::size_t>(rows_.starts[begin + row + 1]);
      for (auto i = static_cast<std::size_t>(rows_.starts[begin + row]); i < end; ++i) {
        const std::uint32_t column = places_[static_cast<std::size_t>(rows_.columns[i])];
        if (column != 0) change(cells_.at(column, row), rows_.values[i]);
      }
    }
  }

  const SparseRows& rows_;
  std::span<const std::uint32_t> places_;  // the walker's column for each of the matrix's
  Buffer<std::uint64_t> memory_;
  WalkCells cells_;
  std::uint64_t absent_;
};

}  // namespace

bool takes_bare_numbers(const Schema& schema) {
  const auto is_number = [](const Feature& feature) { return feature.kind == ColumnKind::number; };
  return !schema.exposure_column && schema.missing_texts.empty() &&
         std::ranges::all_of(schema.features, is_number);
}

bool try_predict(const Predictor& predictor, const SparseRows& rows, std::span<double> out,
                 const PredictOptions& options) {
  const Model& model = predictor.model();
  const Engine& engine = predictor.engine();
  const std::size_t width = predictor.width();
  check_size(out.size(), rows.rows() * width);
  if (rows.width != model.schema.columns.size() || !engine.suits_sparse_rows(rows.rows(), options) ||
      !is_well_formed(rows))
    return false;
  const Walker& walker = engine.walker(options);
  const std::size_t size = std::clamp<std::size_t>(kCellsInATile / walker.room_for(1), 1, kMostRowsInATile);
  const double absent = model.schema.absent_is_missing ? std::numeric_limits<double>::quiet_NaN() : 0;
  const BlockPlan plan{rows.rows(), size * kTilesInABlock, engine.sparse_row_nanoseconds(), "Scoring"};
  for_each_block(plan, options, [&](const RowBlock& block) {
    Tile tile(walker, rows, engine.walker_columns(options), std::min(size, block.count), absent);
    std::vector<double> sums;
    for (std::size_t begin = block.begin, end = begin + block.count; begin < end; begin += size) {
      const std::size_t count = std::min(size, end - begin);
      sums.assign(count * model.outputs(), 0);
      walker.add(tile.load(begin, count), count, walker.all_trees(), sums.data());
      tile.clear(begin, count);
      sums_to_raw(model, sums);
      apply_link(model, sums, out.subspan(begin * width, count * width));
      block.checkpoint();
    }
  });
  return true;
}

}  // namespace hornbeam
