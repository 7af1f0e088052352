// A training table reduced to ranks, once per fit, and shared by all of its trees and folds.
//
// Rank 0 is a missing value. A number's rank counts its column's distinct values from 1, and a level's is
// its position in the schema plus 1. Ranks take 1, 2 or 4 bytes, whichever is enough, to save cache. The
// table owns its memory, so it outlives the user's columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "base/executor.h"
#include "data/bound_table.h"

namespace hornbeam {

class ListedTable;

inline constexpr std::uint32_t kMissingRank = 0;

// Calls `use` with the ranks as a pointer to their own type.
template <class Use>
decltype(auto) with_ranks(const std::uint8_t* bytes, std::uint32_t width, const Use& use) {
  if (width == 1) return use(bytes);
  if (width == 2) return use(reinterpret_cast<const std::uint16_t*>(bytes));
  return use(reinterpret_cast<const std::uint32_t*>(bytes));
}

struct RankedColumn {
  bool categorical = false;
  bool has_missing = false;
  std::uint32_t width = 1;             // bytes in a rank
  Buffer<std::uint8_t> ranks;          // one for each row or, in a sparse column, each listed row
  std::vector<double> values;          // by rank, in the form that the routing rule takes; values[0] is NaN
  std::uint32_t forgotten_values = 0;  // all of them or none; see learn/late_thresholds.h

  bool sparse = false;
  std::vector<std::uint32_t> listed_rows;  // ascending
  std::uint32_t unlisted_rank = 0;

  std::uint32_t rank_count() const { return static_cast<std::uint32_t>(values.size()) + forgotten_values; }
  std::uint32_t stored_rank(std::size_t i) const {
    return with_ranks(ranks.data(), width, [i](const auto* typed) -> std::uint32_t { return typed[i]; });
  }
  double value(std::uint32_t row) const { return values[sparse ? sparse_rank(row) : stored_rank(row)]; }
  // Copies the values of the rows from `begin` on to out[0], out[stride], ...
  void read(std::size_t begin, std::size_t count, double* out, std::size_t stride) const;

 private:
  std::uint32_t sparse_rank(std::uint32_t row) const;
};

struct RankedTable {
  std::size_t rows = 0;
  std::vector<RankedColumn> columns;  // one for each feature of the schema

  std::shared_ptr<const ListedTable> listed;  // null unless many columns are mostly one value

  bool has_sparse_columns() const;
  std::size_t bytes_per_row() const;
};

// One row, for the routing rule.
struct RankedRow {
  const RankedTable& table;
  std::uint32_t row;
  double operator[](std::uint32_t feature) const { return table.columns[feature].value(row); }
};

// A dense numeric column with more than `most_values` distinct values forgets them.
inline constexpr std::size_t kKeepAllValues = std::numeric_limits<std::size_t>::max();
RankedTable rank_table(const BoundTable& table, Executor& executor, std::size_t most_values = kKeepAllValues);

// Calls use(feature, its cells, thread) for each of the features. Those that will be ranked as sparse columns
// are not read. A thread holds the cells of up to `most_together` columns.
using ColumnUse = std::function<void(std::uint32_t, std::span<const double>, std::size_t)>;
void for_each_column(const BoundTable& table, std::span<const std::uint32_t> features, Executor& executor,
                     const ColumnUse& use, std::size_t most_together = 8);

}  // namespace hornbeam
