// A node made ready for searching its listed columns (data/listing.h); several threads may read it.
//
// A node uses the listing of an ancestor, in which the rows that have since gone elsewhere count for nothing.
// It lists its own rows anew once passing over those others has cost about as much as that does.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include "data/listing.h"
#include "split/exact/columns.h"
#include "split/exact/prepared_node.h"
#include "split/exact/settings.h"
#include "split/live_features.h"

namespace hornbeam {

// What a node takes over from its parent.
struct ListingInUse {
  std::shared_ptr<const Listing> own;  // null for the whole table's
  bool in_block = false;               // whether it calls rows by a block's ids
  double wasted = 0;                   // visits to the entries of other rows

  // A small child that waits for its turn would keep a large listing alive, only to make its own.
  void pass_to(std::size_t child_rows) {
    constexpr std::size_t kMostRowsForOne = 32;
    if (own && own->rows > kMostRowsForOne * child_rows) *this = {.wasted = HUGE_VAL};
  }
};

class ListedNode {
 public:
  // The columns must have a listed table.
  ListedNode(const Columns& columns, const ExactSettings& settings, std::size_t threads);

  // Removes from `live` the features that a new listing shows to be constant. `leave` must follow.
  void enter(PreparedNode& node, ListingInUse& in_use, LiveFeatures& live);
  void leave(PreparedNode& node);

  const Listing& listing() const { return *listing_; }
  std::size_t most_varying() const { return unlisted_count_ + listing_->column_count(); }
  // The node's tallies by row id, which are zero for all other rows.
  Items by_id() const { return by_id_; }
  std::int64_t total(std::size_t plane) const { return totals_[plane]; }

 private:
  bool is_worn_out(ListingInUse& in_use, std::size_t rows) const;
  void spread(const PreparedNode& node);

  const Columns& columns_;
  std::size_t features_per_node_;
  // Random projections draw from the live features, which must then follow from the node's rows alone.
  bool always_anew_;
  double most_entries_;  // in a new listing that is not far smaller than the last
  LiveFeatures unlisted_;
  std::size_t unlisted_count_ = 0;
  LiveFeatures present_;
  const Listing* listing_ = nullptr;
  Items by_id_;
  std::vector<std::int64_t> first_;
  std::vector<std::int64_t> second_;
  std::vector<std::uint32_t> plane_;
  std::vector<std::int64_t> totals_;
};

}  // namespace hornbeam
