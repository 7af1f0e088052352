#include "data/ranks.h"

#include <algorithm>
#include <numeric>

#include "data/listing.h"
#include "data/ranker.h"

namespace hornbeam {
namespace {

// Denser columns than one in so many rows are quicker to search, and no larger, with a rank for every row.
constexpr std::size_t kSparseRatio = 16;

const Sparse* sparse_cells(const BoundTable& table, std::size_t feature) {
  const Sparse* cells = std::get_if<Sparse>(table.plain_cells(feature));
  return cells != nullptr && cells->rows.size() * kSparseRatio < table.rows() ? cells : nullptr;
}

RankedColumn rank_sparse(const Sparse& cells, Ranker& ranker) {
  std::vector<double> listed(cells.values, cells.values + cells.rows.size());
  listed.push_back(0);
  RankedColumn column = ranker.rank_numbers(listed);
  column.sparse = true;
  column.listed_rows.assign(cells.rows.begin(), cells.rows.end());
  column.unlisted_rank = column.stored_rank(cells.rows.size());
  return column;
}

// Neighbouring columns of a row-major matrix share cache lines, so they are read together, a block of rows
// at a time.
void read_together(const BoundTable& table, std::span<const std::uint32_t> features, double* out) {
  constexpr std::size_t kBlock = 512;
  const std::size_t rows = table.rows();
  for (std::size_t begin = 0; begin < rows; begin += kBlock) {
    for (std::size_t i = 0; i < features.size(); ++i) {
      if (sparse_cells(table, features[i]) != nullptr) continue;
      table.read(features[i], begin, {out + i * rows + begin, std::min(kBlock, rows - begin)});
    }
  }
}

std::size_t columns_read_together(const BoundTable& table, std::size_t threads, std::size_t most) {
  constexpr std::size_t kMostCells = 4 << 20;
  const auto is_strided = []<class Stored>(const Stored& cells) {
    if constexpr (std::is_same_v<Stored, Sparse>) {
      return false;
    } else {
      return cells.stride != 1;
    }
  };
  const Cells* cells = table.schema().features.empty() ? nullptr : table.plain_cells(0);
  if (cells == nullptr || !std::visit(is_strided, *cells)) return 1;
  return std::clamp<std::size_t>(
      std::min(kMostCells / table.rows(), table.schema().features.size() / threads / 2), 1, most);
}

void forget_values(RankedColumn& column) {
  column.forgotten_values = column.rank_count();
  column.values = std::vector<double>();
}

}  // namespace

std::uint32_t RankedColumn::sparse_rank(std::uint32_t row) const {
  const auto found = std::ranges::lower_bound(listed_rows, row);
  if (found == listed_rows.end() || *found != row) return unlisted_rank;
  return stored_rank(static_cast<std::size_t>(found - listed_rows.begin()));
}

void RankedColumn::read(std::size_t begin, std::size_t count, double* out, std::size_t stride) const {
  if (!sparse) {
    with_ranks(ranks.data(), width, [&](const auto* typed) {
      for (std::size_t i = 0; i < count; ++i) out[i * stride] = values[typed[begin + i]];
    });
    return;
  }
  for (std::size_t i = 0; i < count; ++i) out[i * stride] = 0;
  auto listed = static_cast<std::size_t>(std::ranges::lower_bound(listed_rows, begin) - listed_rows.begin());
  for (; listed < listed_rows.size() && listed_rows[listed] < begin + count; ++listed) {
    out[(listed_rows[listed] - begin) * stride] = values[stored_rank(listed)];
  }
}

bool RankedTable::has_sparse_columns() const { return std::ranges::any_of(columns, &RankedColumn::sparse); }

std::size_t RankedTable::bytes_per_row() const {
  std::size_t bytes = 0;
  for (const RankedColumn& column : columns) bytes += column.width;
  return bytes;
}

void for_each_column(const BoundTable& table, std::span<const std::uint32_t> features, Executor& executor,
                     const ColumnUse& use, std::size_t most_together) {
  const std::size_t rows = table.rows();
  const std::size_t together = columns_read_together(table, executor.threads(), most_together);
  std::vector<Buffer<double>> buffers(executor.threads());
  executor.for_each((features.size() + together - 1) / together, [&](std::size_t task, std::size_t thread) {
    const auto some =
        features.subspan(task * together, std::min(together, features.size() - task * together));
    double* buffer = buffers[thread].room_for(together * rows);
    read_together(table, some, buffer);
    for (std::size_t i = 0; i < some.size(); ++i) use(some[i], {buffer + i * rows, rows}, thread);
  });
}

RankedTable rank_table(const BoundTable& table, Executor& executor, std::size_t most_values) {
  const std::vector<Feature>& features = table.schema().features;
  RankedTable ranked{table.rows(), std::vector<RankedColumn>(features.size())};
  std::vector<std::uint32_t> all(features.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<Ranker> rankers(executor.threads());
  executor.begin_stage("Ranking columns", features.size());
  for_each_column(table, all, executor,
                  [&](std::uint32_t feature, std::span<const double> cells, std::size_t thread) {
                    RankedColumn& column = ranked.columns[feature];
                    if (const Sparse* sparse = sparse_cells(table, feature)) {
                      column = rank_sparse(*sparse, rankers[thread]);
                    } else if (features[feature].kind == ColumnKind::category) {
                      column = Ranker::rank_levels(cells, features[feature].levels.size());
                    } else {
                      column = rankers[thread].rank_numbers(cells);
                      if (column.values.size() > most_values) forget_values(column);
                    }
                    executor.advance();
                  });
  ranked.listed = ListedTable::of(ranked);
  return ranked;
}

}  // namespace hornbeam
