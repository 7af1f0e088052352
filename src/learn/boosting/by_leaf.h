// Sums and quantiles over each leaf's rows. They are found from integers, so they do not depend on how the
// rows are sharded. All members of a team call these together, each with its own shard.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/team.h"
#include "base/wide_sum.h"

namespace hornbeam {

struct LeafRows {
  Member& member;
  IndexRange shard;
  const std::uint16_t* leaf_of_row;
  std::size_t leaves;
};

struct RowValues {
  const double* values;  // by row; null for ones
  const WideSum& size;   // the sum of their magnitudes over all shards
};

// For each of the arrays, each leaf's sum.
std::vector<std::vector<double>> sums_by_leaf(const LeafRows& rows, std::span<const RowValues> arrays);

// Each leaf's least value that has the given share of the weight at or below it; 0 for a leaf without weight.
std::vector<double> quantiles_by_leaf(const LeafRows& rows, const double* values, const RowValues& weights,
                                      double share);

}  // namespace hornbeam
