// The vector loops of the exact search, compiled once for each SIMD target. A kernel holds working memory,
// so each thread has its own. Each call covers a whole node, or a whole feature of one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "criterion/node_rows.h"
#include "criterion/tallies.h"
#include "split/cut.h"

namespace hornbeam {

// A feature's ranks, to be looked up by row id.
struct RankView {
  const std::uint8_t* bytes = nullptr;
  std::uint32_t width = 4;
  std::uint32_t count = 0;  // all ranks are below this
  bool has_missing = false;
};

// Running sums of tallies: sums[plane * stride + i] covers groups 0 to i.
struct Groups {
  const std::int64_t* sums = nullptr;
  std::size_t stride = 0;
  std::size_t size = 0;
  // The tallies of the rows that lack the feature, which every running sum includes; null without any.
  TallySum missing;
};

// Cuts whose gains are already known, by side for missing values: right, then left.
struct ListedCuts {
  struct Side {
    const double* left_rows = nullptr;
    const double* left_weight = nullptr;
    const double* gain = nullptr;
  };
  std::array<Side, 2> sides;
  std::size_t size = 0;
  bool has_missing = false;
};

// What a search must reach. Weights and gains are in the node's units.
struct Bar {
  LeafMinimums minimums;
  double to_beat = Cut::kNone;
  int direction = 0;  // of a monotone constraint on the feature, for the Newton score
};

struct Division {
  std::size_t left_size = 0;
  std::uint64_t left_rows = 0;  // counting repeats
  std::uint32_t lower_key = 0;  // the highest on the left
  std::uint32_t upper_key = 0;  // the lowest on the right, or 0 if only missing values went right
};

class Kernel {
 public:
  static std::unique_ptr<Kernel> create();
  virtual ~Kernel() = default;

  // For squared error, Poisson and Newton. Returns false for a pure node.
  virtual bool tally_sums(const NodeRows& rows, Score score, Tallies& tallies) = 0;

  // The best cut of the node's rows in order of rank; its `group` is the highest rank that goes left.
  virtual Cut search_ranks(const Tallies& node, const std::uint32_t* ids, const RankView& ranks,
                           const Bar& bar) = 0;
  // The same for items that add up to the node, each with a key below `key_count`.
  virtual Cut search_items(const Tallies& node, const Items& items, const std::uint32_t* keys,
                           std::uint32_t key_count, const Bar& bar) = 0;
  virtual Cut scan_groups(const Tallies& node, const Groups& groups, const Bar& bar) = 0;
  // After a scan without missing values: each cut's gain, or `Cut::kNone` where it is ruled out.
  virtual const double* scanned_gains() const = 0;
  virtual Cut scan_listed(const Tallies& node, const ListedCuts& cuts, const Bar& bar) = 0;

  // Sums the node's tallies by rank. The result, valid until the next call, is the sum for rank 0.
  virtual TallySum sum_by_rank(const Tallies& node, const std::uint32_t* ids, const RankView& ranks) = 0;
  virtual TallySum sum_by_key(const Tallies& node, const std::uint32_t* keys, std::uint32_t key_count) = 0;

  // Looks up the rows' ranks. `keys` must be a `Buffer`'s, for its slack.
  virtual void gather(const std::uint32_t* ids, std::size_t size, const RankView& ranks,
                      std::uint32_t* keys) = 0;
  // Moves the rows with keys up to `cut.group` to the front, keeping the order on both sides.
  virtual Division partition(const NodeRows& rows, const std::uint32_t* keys, const Cut& cut) = 0;
};

}  // namespace hornbeam
