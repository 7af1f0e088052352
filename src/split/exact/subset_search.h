// The best division of a categorical feature's levels into two subsets.
//
// For two classes, squared error and Poisson, the best subset is a cut in the order of the levels' means.
// Otherwise every subset is tried, up to `kMostExactLevels`; beyond that the levels are ordered by their
// class shares or medians.
//
// The best of very many subsets gains much by chance: for L levels in n rows, up to (L − 2) / (n − 2) of the
// node's impurity, which for an id is all of it. A column of more than `kMostExactLevels` is charged that.
// Splits that do not pay the charge would outlast real ones in pruning, and make a forest overconfident, so
// only a tree that is not to be pruned makes them, and only where it has no other.
#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.h"
#include "criterion/absolute_error.h"
#include "split/exact/node_levels.h"
#include "split/exact/sweep.h"

namespace hornbeam {

inline constexpr std::size_t kMostExactLevels = 12;

inline bool is_charged(std::uint32_t rank_count) { return rank_count - 1 > kMostExactLevels; }

class SubsetSearch {
 public:
  SubsetSearch(Kernel& kernel, Sweep& sweep) : kernel_(kernel), sweep_(sweep), levels_(kernel) {}

  // Where a cut is found, `listed` gets the ascending ranks that do not go with the missing values.
  Cut search(const PreparedNode& node, const RankView& ranks, double to_beat,
             std::vector<std::uint32_t>& listed);

 private:
  struct LevelRows {
    double rows = 0;
    double weight = 0;
  };

  Cut search_tallies(const PreparedNode& node, const Bar& bar);
  Cut search_in_order(const Tallies& node, const Bar& bar);
  Cut search_every_subset(const Tallies& node, const Bar& bar);
  Cut search_medians(const PreparedNode& node, const Bar& bar);
  Cut search_in_order_of_medians(const PreparedNode& node, const Bar& bar);
  Cut search_subsets_by_medians(const PreparedNode& node, std::uint32_t first, std::uint32_t count,
                                const Bar& bar);

  template <class PositionOf>
  void order_levels(const PositionOf& position_of);
  bool may_try_every_subset() const;
  void mark_first_in_order(std::size_t count);
  void mark_subset(std::uint32_t subset);
  void list_levels(Cut& cut, std::vector<std::uint32_t>& listed) const;

  Kernel& kernel_;
  Sweep& sweep_;
  NodeLevels levels_;
  Buffer<std::uint64_t> order_;  // levels
  Buffer<std::int64_t> sums_;
  Buffer<std::uint32_t> keys_;
  Buffer<bool> goes_left_;  // by level
  SubsetCosts subset_costs_;
  std::vector<LevelRows> level_rows_;
  CutList cuts_;
};

}  // namespace hornbeam
