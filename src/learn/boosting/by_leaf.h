// Sums and quantiles over each leaf's rows. They are found from integers, so they do not depend on how the
// rows are sharded. All members of a team call these together, each with its own shard.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/team.h"
#include "base/wide_sum.h"

namespace hornbeam {

// The finest power of two in which every value rounds to 51 bits and their sum fits 63.
class FixedPoint {
 public:
  explicit FixedPoint(const WideSum& size)
      : unit_(std::ldexp(
            1.0, std::ilogb(std::max({size.value() * 0x1p-61, size.largest() * 0x1p-49, 0x1p-1000})))),
        rounder_(0x1.8p52 * unit_) {}

  std::int64_t from(double value) const {
    return std::bit_cast<std::int64_t>(value + rounder_) - std::bit_cast<std::int64_t>(rounder_);
  }
  double rounder() const { return rounder_; }
  double to_double(std::int64_t units) const { return static_cast<double>(units) * unit_; }

 private:
  double unit_;
  double rounder_;
};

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
