// The search of listed columns (data/listing.h). It visits only their entries, which are already in order;
// the common rank gets what is left of the node's sum. Each group has one cut, on its side towards the common
// rank.
//
// A node may have thousands of such columns, with a handful of entries each. So where all are to be searched,
// their cuts are scanned together, and only the columns that come near the best are searched one by one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/buffer.h"
#include "split/exact/kernel.h"
#include "split/exact/listed_node.h"

namespace hornbeam {

// The features with a cut that was near the best when it was seen.
struct Shortlist {
  struct Item {
    std::uint32_t feature;
    double gain;
  };
  std::vector<Item> items;
  double best = Cut::kNone;

  // Well below anything that could tie with the best.
  double near_best() const { return best > 0 ? best * (1 - 1e3 * kTieTolerance) : Cut::kNone; }
};

// Each thread has its own.
class ListedSearch {
 public:
  explicit ListedSearch(Kernel& kernel) : kernel_(kernel) {}

  // The cut's `group` is the highest rank that goes left.
  Cut search(const PreparedNode& node, std::uint32_t feature, const Bar& bar);

  // Scans the listing's columns from `begin` to `end`, with missing values on the left.
  void screen(const PreparedNode& node, std::size_t begin, std::size_t end, Shortlist& shortlist);

  // The weight of each rank that the node's rows have, or nothing if they all have the common one.
  struct RankWeight {
    std::uint32_t rank;
    double weight;
  };
  const std::vector<RankWeight>& weigh(const PreparedNode& node, std::uint32_t feature);

 private:
  void add_up(const PreparedNode& node, const Listing::Column& begin, const Listing::Column& end);
  Groups left_sums(const PreparedNode& node, std::size_t begin, std::size_t end);

  Kernel& kernel_;
  Buffer<std::int64_t> before_;  // [plane][group]: the sum of the groups before it
  Buffer<std::int64_t> left_;
  std::vector<RankWeight> weights_;
};

}  // namespace hornbeam
