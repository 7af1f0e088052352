// How each feature's values are grouped into *bins*. Bins come from rows chosen by their number in the whole
// table, so that all processes of a cluster agree on them however the rows are spread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/collective.h"
#include "base/executor.h"
#include "data/bound_table.h"

namespace hornbeam {

// A category with more levels than this has *many*, and its rare levels count as missing.
inline constexpr std::size_t kMostFewLevels = 64;
inline constexpr std::size_t kMostByteBins = 255;

struct FeatureBins {
  // The bins of values. Missing values have the next one.
  std::uint32_t count = 0;
  // Of a numeric feature: each bin's extreme sampled values.
  std::vector<double> lowest;
  std::vector<double> highest;
  // Of a category: each bin's level, ascending.
  std::vector<std::uint32_t> levels;
  // The bin that holds most of the sampled weight, and its share of that.
  std::uint32_t common_bin = 0;
  double common_share = 0;

  // The threshold that sends this bin and those below it left.
  double edge(std::uint32_t bin) const;
  // The last bin below the point that lies this share of the way from the values of `lower` to those of
  // `upper`.
  std::uint32_t bin_at(double share, std::uint32_t lower, std::uint32_t upper) const;
  // The edge, between two bins that hold a node's neighbouring values, that is nearest their midpoint.
  std::uint32_t cut_between(std::uint32_t lower, std::uint32_t upper) const;
};

struct BinningRules {
  std::uint32_t max_bins = kMostByteBins;
  std::uint32_t min_level_rows = 1;  // for a category with many levels
};

struct BinningSample {
  std::span<const std::uint32_t> rows;  // ascending, and all with some weight
  std::span<const double> weights;      // of every row of the table; empty for equal ones
  double largest_weight = 1;            // in the whole table
  std::uint64_t rows_in_all = 0;        // the size of all processes' samples together
};

// One for each feature of the schema.
std::vector<FeatureBins> find_bins(const BoundTable& table, const BinningSample& sample,
                                   const BinningRules& rules, Collective* cluster, Executor& executor);

}  // namespace hornbeam
