#include "split/exact/listed_search.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace hornbeam {
namespace {

// The sums run on through many columns, and may wrap round; their differences are right all the same.
std::uint64_t* wrapping(std::int64_t* words) { return reinterpret_cast<std::uint64_t*>(words); }

// Each entry overwrites its group's sum, so nothing waits for a store and no branch ends a group.
void add_up_in_turn(std::span<const std::uint64_t> entries, const std::int64_t* word_of_row,
                    std::uint32_t first_group, std::uint64_t* __restrict before) {
  std::uint64_t sum = before[0] = 0;
#pragma GCC unroll 4
  for (const std::uint64_t entry : entries) {
    sum += static_cast<std::uint64_t>(word_of_row[Listing::row_of(entry)]);
    before[std::size_t{Listing::group_of(entry)} - first_group + 1] = sum;
  }
}

// The first cut with any rows on its left has them all.
bool is_constant(const Groups& cuts, const ListedNode& listed, std::size_t planes) {
  for (std::size_t cut = 0; cut < cuts.size; ++cut) {
    std::int64_t left = 0;
    std::int64_t right = 0;
    for (std::size_t plane = 0; plane < planes; ++plane) {
      left |= cuts.sums[plane * cuts.stride + cut];
      right |= cuts.sums[plane * cuts.stride + cut] - listed.total(plane);
    }
    if (left != 0) return right == 0;
  }
  return true;
}

// Of the cut that belongs to this group, or that follows the column's last.
std::uint32_t highest_on_left(const Listing& listing, std::size_t column, std::size_t group) {
  const Listing::Column& own = listing.columns[column];
  if (group < listing.columns[column + 1].first_group && listing.groups[group].rank < own.common_rank)
    return listing.groups[group].rank;
  return group > own.first_group ? std::max(listing.groups[group - 1].rank, own.common_rank)
                                 : own.common_rank;
}

}  // namespace

void ListedSearch::add_up(const PreparedNode& node, const Listing::Column& begin,
                          const Listing::Column& end) {
  const auto entries = std::span(node.listed->listing().entries)
                           .subspan(begin.first_entry, end.first_entry - begin.first_entry);
  const Items rows = node.listed->by_id();
  const std::size_t stride = end.first_group - begin.first_group + 1;
  std::uint64_t* before = wrapping(before_.room_for(node.tallies.planes * stride));
  if (rows.plane == nullptr) {
    add_up_in_turn(entries, rows.first, begin.first_group, before);
    if (rows.second != nullptr) add_up_in_turn(entries, rows.second, begin.first_group, before + stride);
    return;
  }
  std::fill_n(before, node.tallies.planes * stride, 0);
  for (const std::uint64_t entry : entries) {
    const std::uint32_t row = Listing::row_of(entry);
    before[rows.plane[row] * stride + (Listing::group_of(entry) - begin.first_group) + 1] +=
        static_cast<std::uint64_t>(rows.first[row]);
  }
  std::partial_sum(before, before + node.tallies.planes * stride, before);
}

// Beyond the groups' cuts there is one more, with the whole node on its left.
Groups ListedSearch::left_sums(const PreparedNode& node, std::size_t begin, std::size_t end) {
  const Listing& listing = node.listed->listing();
  add_up(node, listing.columns[begin], listing.columns[end]);
  const std::uint32_t first_group = listing.columns[begin].first_group;
  const std::size_t size = listing.columns[end].first_group - first_group;
  const std::uint32_t* anchors = listing.anchors.data() + first_group;
  left_.room_for(node.tallies.planes * (size + 1));
  for (std::size_t plane = 0; plane < node.tallies.planes; ++plane) {
    const std::uint64_t* before = wrapping(before_.data()) + plane * (size + 1);
    std::uint64_t* __restrict left = wrapping(left_.data()) + plane * (size + 1);
    const auto total = static_cast<std::uint64_t>(node.listed->total(plane));
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t anchor = anchors[i] - first_group;
      const std::size_t below_common = anchor <= i ? 1 : 0;
      left[i] = before[i + below_common] - before[anchor] + (total & (below_common - 1));
    }
    left[size] = total;
  }
  return {left_.data(), size + 1, size};
}

Cut ListedSearch::search(const PreparedNode& node, std::uint32_t feature, const Bar& bar) {
  const Listing& listing = node.listed->listing();
  const std::size_t column = listing.find(feature);
  if (column == listing.column_count()) return {.constant = true};
  Groups cuts = left_sums(node, column, column + 1);
  if (is_constant(cuts, *node.listed, node.tallies.planes)) return {.constant = true};
  const std::uint32_t first_group = listing.columns[column].first_group;
  if (highest_on_left(listing, column, first_group) == kMissingRank) {
    for (std::size_t plane = 0; plane < node.tallies.planes; ++plane) {
      if (cuts.sums[plane * cuts.stride] != 0) cuts.missing = {cuts.sums, cuts.stride};
    }
    ++cuts.size;
  }
  Cut cut = kernel_.scan_groups(node.tallies, cuts, bar);
  if (cut.found()) cut.group = highest_on_left(listing, column, first_group + cut.group);
  return cut;
}

void ListedSearch::screen(const PreparedNode& node, std::size_t begin, std::size_t end,
                          Shortlist& shortlist) {
  const Listing& listing = node.listed->listing();
  const Groups cuts = left_sums(node, begin, end);
  const Cut cut = kernel_.scan_groups(node.tallies, cuts, node.bar(shortlist.near_best()));
  if (!cut.found()) return;
  shortlist.best = std::max(shortlist.best, cut.gain);
  const double near_best = shortlist.near_best();
  const double* gains = kernel_.scanned_gains();
  const Listing::Group* groups = &listing.groups[listing.columns[begin].first_group];
  for (std::size_t i = 0; i < cuts.size; ++i) {
    if (gains[i] > near_best)
      shortlist.items.push_back({listing.columns[groups[i].column].feature, gains[i]});
  }
}

const std::vector<ListedSearch::RankWeight>& ListedSearch::weigh(const PreparedNode& node,
                                                                 std::uint32_t feature) {
  const Listing& listing = node.listed->listing();
  const std::size_t column = listing.find(feature);
  weights_.clear();
  if (column == listing.column_count()) return weights_;
  const Groups cuts = left_sums(node, column, column + 1);
  double before = 0;
  for (std::size_t cut = 0; cut <= cuts.size; ++cut) {
    const double left = node.tallies.weight_of({cuts.sums + cut, cuts.stride});
    const std::uint32_t rank = highest_on_left(listing, column, listing.columns[column].first_group + cut);
    if (left > before) weights_.push_back({rank, (left - before) * node.tallies.weight_unit});
    before = left;
  }
  return weights_;
}

}  // namespace hornbeam
