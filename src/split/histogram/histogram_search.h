// One team member's part in searching nodes. Each member keeps and scans the histograms of one slice of the
// features, and the members then agree on the best candidates. They divide the filling in one of two ways:
//
//   by rows      each holds a shard of the rows, fills all features, and passes the others their slices
//   by features  each holds all rows and fills its own slice, which spares a short table that exchange
//
// The sums are integers, so the outcome is the same.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/team.h"
#include "split/histogram/bin_search.h"
#include "split/histogram/filler.h"
#include "split/histogram/packing.h"

namespace hornbeam {

struct HistogramSettings {
  LeafMinimums minimums;
  double l2 = 0;
  double min_hessian = 0;
  // A split that gains less is not worth packing a node's rows anew.
  double negligible_gain = 0;
  std::size_t features_per_node = 0;
  std::vector<int> directions;  // of monotone constraints, by feature of the schema; empty without any
  LevelRules level_rules;
  double random_cut_share = 0;

  bool by_rows = true;
  // How many nodes are divided at once, the likeliest ones ahead of the grower's asking. That changes no
  // tree, and saves a cluster most of its round trips. It needs the grower's limits.
  std::size_t batch_size = 1;
  std::uint32_t max_depth = 0;
  std::uint32_t max_leaves = 0;
  std::uint64_t min_rows_to_split = 0;
};

// Shared by a team's members, with a cell for each row.
struct PackedRows {
  Buffer<std::uint64_t> cells;
  Buffer<std::uint64_t> weight_cells;  // only where leaves have a minimum weight
};

struct BinNode {
  static constexpr std::uint32_t kNoHistogram = ~0U;

  std::span<std::uint32_t> rows;  // those that this member holds
  std::uint64_t all_rows = 0;
  std::uint32_t depth = 0;
  std::uint64_t key = 0;
  CellScale scale;
  StepBounds bounds;
  bool splittable = false;

  std::uint32_t histogram = kNoHistogram;
  BinCandidate best;
  std::vector<std::uint16_t> levels;  // of `best`

  // Some of the node's rows, in the units of its cells.
  NewtonNode newton(const BinSums& sums, const HistogramSettings& settings) const;
};

// `filled` gets a histogram from its rows. `sibling`, if any, holds their parent's, and keeps the difference.
struct FillJob {
  BinNode* filled = nullptr;
  BinNode* sibling = nullptr;
};

class HistogramSearch {
 public:
  HistogramSearch(const BinnedTable& table, const HistogramSettings& settings, const PackedRows& packed,
                  Member& member);

  // Frees all histograms.
  void start_tree(double weight_unit);
  // Sets `best` in the jobs' splittable nodes. All members call this together.
  void run(std::span<const FillJob> jobs);
  void release(BinNode& node);

 private:
  std::int32_t* histogram_of(const BinNode& node) { return pool_[node.histogram].data(); }
  void acquire(BinNode& node);
  void fill(const BinNode& node, std::int32_t* histogram, std::size_t layer_size);
  void fill_by_rows(std::span<const FillJob> jobs);
  BinCandidate scan(const BinNode& node, std::uint16_t* levels);
  void choose_features(std::uint64_t key);
  void agree_on_best();
  bool worth_keeping(const BinNode& node) const;

  const BinnedTable& table_;
  const HistogramSettings& settings_;
  const PackedRows& packed_;
  Member& member_;
  HistogramSlice slice_;
  Filler filler_;
  BinScratch scratch_;
  std::size_t layers_;  // the histogram of cells, then perhaps one of weight cells
  std::size_t report_size_;
  double weight_unit_ = 1;

  std::vector<Buffer<std::int32_t>> pool_;
  std::vector<std::uint32_t> free_;
  std::vector<BinNode*> scanned_;
  std::vector<std::uint8_t> chosen_;
};

}  // namespace hornbeam
