// Finds the best split in one node's histogram, among the features of a slice. All sums are in the units of
// the node's cells.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "criterion/newton.h"
#include "split/cut.h"
#include "split/histogram/filler.h"

namespace hornbeam {

struct BinSums {
  std::int32_t residual = 0;
  std::int32_t hessian = 0;
  std::int32_t rows = 0;

  BinSums operator-(const BinSums& other) const {
    return {residual - other.residual, hessian - other.hessian, rows - other.rows};
  }
};

// Among many levels, some always look good by chance. These keep a category with many in check. A
// level that fails them in a node goes with the missing values there.
struct LevelRules {
  std::uint32_t min_rows = 1;
  double smoothing_rows = 0;  // levels are ordered as if each had so many more rows at the node's mean
  // What each level that a split lists takes off its gain, in multiples of what one level gains by chance.
  double cost = 0;
  // The share of searches that order the levels without a look at the residuals: at random, or by their rows
  // in the node. Such a split leaves the residuals' news to the splits below it.
  double blind_share = 0;
  // A category of few levels has only these two: its smoothing, and a cost that grows with each level it has.
  double few_smoothing_rows = 0;
  double few_cost_per_level = 0;
};

struct BinCandidate {
  double gain = Cut::kNone;   // before the node's split cost
  std::uint32_t feature = 0;  // position among the table's features
  // The last bin that goes left; of a category, the last of its ordered levels that does.
  std::uint32_t cut = 0;
  std::uint32_t level_count = 0;
  bool saw_missing = false;
  bool missing_left = false;
  BinSums left;
  BinSums all;

  // A total order, so that the winner does not depend on how the features are sliced. Ties go by the node's
  // random key, which favours no position.
  bool beats(const BinCandidate& rival, std::uint64_t key) const;
};

struct BinQuery {
  const std::int32_t* histogram = nullptr;
  // A histogram with weights in place of hessians, where `minimums.weight` is set.
  const std::int32_t* weights = nullptr;
  NewtonNode node;  // but for its sums
  LeafMinimums minimums;
  LevelRules level_rules;
  double random_cut_share = 0;  // of the nodes, in which each numeric feature offers one random cut
  double chance_gain = 0;
  std::uint64_t key = 0;
  std::span<const std::uint8_t> chosen;  // for each of the table's features; empty for all
  std::span<const int> directions;       // for each of the schema's features; empty without constraints
};

struct BinScratch {
  explicit BinScratch(std::size_t widest)
      : gains(widest + kBinAlignment), keys(widest + kBinAlignment), order(widest), planes(4 * widest) {}

  Buffer<float> gains;
  Buffer<std::uint32_t> keys;
  Buffer<std::uint32_t> order;
  Buffer<std::int32_t> planes;
};

// If a category wins, `levels` gets the bins that it ordered.
BinCandidate search_bins(const FeatureSlice& slice, const BinQuery& query, BinScratch& scratch,
                         std::uint16_t* levels);

}  // namespace hornbeam
