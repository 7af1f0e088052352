// A node made ready for searching its listed columns (data/listing.h); several threads may read it.
//
// A node uses the listing of an ancestor, in which the rows that have since gone elsewhere count for nothing.
// It lists its own rows anew once passing over those others has cost about as much as that does.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "data/listing.h"
#include "split/exact/columns.h"
#include "split/exact/prepared_node.h"
#include "split/live_features.h"

namespace hornbeam {

// What a node takes over from its parent.
struct ListingInUse {
  std::shared_ptr<const Listing> own;  // null for the whole table's
  bool in_block = false;               // whether it calls rows by a block's ids
  double wasted = 0;                   // visits to the entries of other rows
};

class ListedNode {
 public:
  // The columns must have a listed table. With `always_anew`, which features stay live follows from the
  // node's rows alone.
  ListedNode(const Columns& columns, std::size_t features_per_node, bool always_anew);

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
  bool always_anew_;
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
