#include "split/exact/listed_node.h"

#include <algorithm>
#include <numeric>

namespace hornbeam {
namespace {

// What a new listing costs, in visits to an entry: for each of its own entries, and once.
constexpr double kCostPerEntry = 14;
constexpr double kFixedCost = 400;
// Each thread may be growing a tree of its own. An entry takes up to 20 bytes.
constexpr double kMostEntriesOnAllThreads = 12e6;

}  // namespace

ListedNode::ListedNode(const Columns& columns, const ExactSettings& settings, std::size_t threads)
    : columns_(columns),
      features_per_node_(settings.features_per_node),
      always_anew_(settings.oblique),
      most_entries_(kMostEntriesOnAllThreads / static_cast<double>(threads)) {
  unlisted_.assign_all(columns.size());
  for (std::uint32_t feature = 0; feature < columns.size(); ++feature) {
    if (columns.is_listed(feature)) unlisted_.remove(feature);
    unlisted_count_ += columns.is_listed(feature) ? 0 : 1;
  }
}

void ListedNode::enter(PreparedNode& node, ListingInUse& in_use, LiveFeatures& live) {
  const ListedTable& table = *columns_.listed();
  listing_ = in_use.own ? in_use.own.get() : &table.whole();
  if (always_anew_ || in_use.in_block != columns_.in_block() || is_worn_out(in_use, node.rows.size)) {
    in_use = {std::make_shared<Listing>(table.part({node.rows.ids, node.rows.size}, columns_.block_rows())),
              columns_.in_block()};
    listing_ = in_use.own.get();
    present_ = unlisted_;
    for (std::size_t column = 0; column < listing_->column_count(); ++column)
      present_.add(listing_->columns[column].feature);
    live.keep_only(present_);
  }
  if (!node.has_tallies()) return;
  spread(node);
  node.listed = this;
}

// A node goes on drawing features until it has enough that vary, so a small one visits them all.
bool ListedNode::is_worn_out(ListingInUse& in_use, std::size_t rows) const {
  const auto entries = static_cast<double>(listing_->entries.size());
  const double own = entries * static_cast<double>(rows) / static_cast<double>(listing_->rows);
  const double varying = std::min(own, static_cast<double>(listing_->column_count()));
  const double share_visited = std::min(1.0, static_cast<double>(features_per_node_) / (varying + 1));
  in_use.wasted += share_visited * (entries - own);
  return in_use.wasted > kCostPerEntry * own + kFixedCost && own <= std::max(most_entries_, entries / 8);
}

void ListedNode::spread(const PreparedNode& node) {
  const Items& items = node.tallies.items;
  const auto by_id = [&]<class T>(const T* by_position, std::vector<T>& room) -> const T* {
    if (by_position == nullptr) return nullptr;
    room.resize(columns_.table_rows());
    T* out = room.data();
    for (std::size_t i = 0, size = items.size; i < size; ++i) out[node.rows.ids[i]] = by_position[i];
    return out;
  };
  by_id_ = {by_id(items.first, first_), by_id(items.second, second_), by_id(items.plane, plane_)};
  totals_.assign(node.tallies.planes, 0);
  if (items.plane != nullptr) {
    for (std::size_t i = 0; i < items.size; ++i) totals_[items.plane[i]] += items.first[i];
    return;
  }
  totals_[0] = std::reduce(items.first, items.first + items.size);
  if (items.second != nullptr) totals_[1] = std::reduce(items.second, items.second + items.size);
}

void ListedNode::leave(PreparedNode& node) {
  const auto clear = [&]<class T>(const T* in_use, std::vector<T>& room) {
    T* out = room.data();
    for (std::size_t i = 0, size = in_use != nullptr ? node.rows.size : 0; i < size; ++i)
      out[node.rows.ids[i]] = 0;
  };
  clear(by_id_.first, first_);
  clear(by_id_.second, second_);
  clear(by_id_.plane, plane_);
  by_id_ = {};
  node.listed = nullptr;
}

}  // namespace hornbeam
