#include "split/exact/subset_search.h"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>

#include "base/order_key.h"
#include "data/ranks.h"
#include "split/exact/class_direction.h"

namespace hornbeam {
namespace {

// Up to so many levels, no way is quicker than trying every subset.
constexpr std::size_t kMostForTryingAll = 4;

double gain_by_chance(const PreparedNode& node, const RankView& ranks, std::size_t levels) {
  // Exact boosting is the textbook's and gbm's, which charge nothing.
  if (node.tallies.score == Score::newton) return 0;
  if (!node.charges_levels || !is_charged(ranks.count) || levels <= 2) return 0;
  return node.tallies.impurity * static_cast<double>(levels - 2) / static_cast<double>(node.rows.size - 2);
}

}  // namespace

Cut SubsetSearch::search(const PreparedNode& node, const RankView& ranks, double to_beat,
                         std::vector<std::uint32_t>& listed) {
  levels_.find(node, ranks);
  if (levels_.size() < 2) return {.constant = true};
  const double penalty = gain_by_chance(node, ranks, levels_.size());
  const Bar bar = node.bar(penalty > 0 ? std::max(to_beat, 0.0) + penalty : to_beat);
  if (penalty > 0 && bar.to_beat >= node.tallies.impurity) return {};
  Cut cut = node.has_tallies() ? search_tallies(node, bar) : search_medians(node, bar);
  if (!cut.found()) return cut;
  cut.gain -= penalty;
  list_levels(cut, listed);
  return cut;
}

bool SubsetSearch::may_try_every_subset() const {
  return levels_.size() - (levels_.rank(0) == kMissingRank ? 1 : 0) <= kMostExactLevels;
}

Cut SubsetSearch::search_tallies(const PreparedNode& node, const Bar& bar) {
  const Tallies& tallies = node.tallies;
  if (levels_.size() <= kMostForTryingAll) return search_every_subset(tallies, bar);
  if (!is_for_classes(tallies.score)) {
    order_levels(
        [&](std::size_t i) { return tallies.sum_of(levels_.sum(i)) / tallies.weight_of(levels_.sum(i)); });
  } else if (tallies.classes() == 2) {
    order_levels([&](std::size_t i) {
      return tallies.class_weight_of(levels_.sum(i), 0) / tallies.weight_of(levels_.sum(i));
    });
  } else if (may_try_every_subset()) {
    return search_every_subset(tallies, bar);
  } else {
    const std::vector<double> positions = principal_positions(tallies, levels_);
    order_levels([&](std::size_t level) { return positions[level]; });
  }
  const Cut cut = search_in_order(tallies, bar);
  if ((bar.minimums.rows <= 1 && bar.minimums.weight <= 0) || !may_try_every_subset()) return cut;
  // The order is sure to hold the best subset only where the leaf minimums allow that subset.
  const Bar unlimited{{}, cut.found() ? cut.gain : bar.to_beat};
  return search_in_order(tallies, unlimited).found() ? search_every_subset(tallies, bar) : cut;
}

template <class PositionOf>
void SubsetSearch::order_levels(const PositionOf& position_of) {
  const std::size_t size = levels_.size();
  const std::uint64_t level_mask = std::bit_ceil(size) - 1;
  std::uint64_t* order = order_.room_for(size);
  for (std::size_t level = 0; level < size; ++level)
    order[level] = (order_key(position_of(level)) & ~level_mask) | level;
  hwy::VQSort(order, size, hwy::SortAscending());
  for (std::size_t i = 0; i < size; ++i) order[i] &= level_mask;
}

Cut SubsetSearch::search_in_order(const Tallies& node, const Bar& bar) {
  const std::size_t size = levels_.size();
  std::int64_t* sums = sums_.room_for(node.planes * size);
  for (std::size_t plane = 0; plane < node.planes; ++plane) {
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < size; ++i) sums[plane * size + i] = sum += levels_.sum(order_[i])[plane];
  }
  const Cut cut = kernel_.scan_groups(node, {sums, size, size - 1}, bar);
  if (cut.found()) mark_first_in_order(cut.group + 1);
  return cut;
}

// Group s is the subset with the bits of s; the last level always goes right.
Cut SubsetSearch::search_every_subset(const Tallies& node, const Bar& bar) {
  const std::size_t subsets = std::size_t{1} << (levels_.size() - 1);
  std::int64_t* sums = sums_.room_for(node.planes * subsets);
  for (std::size_t plane = 0; plane < node.planes; ++plane) {
    std::int64_t* sum = sums + plane * subsets;
    sum[0] = 0;
    for (std::size_t level = 0, bit = 1; bit < subsets; ++level, bit *= 2) {
      const std::int64_t word = levels_.sum(level)[plane];
      for (std::size_t subset = 0; subset < bit; ++subset) sum[bit + subset] = sum[subset] + word;
    }
  }
  const Cut cut = kernel_.scan_groups(node, {sums, subsets, subsets}, bar);
  if (cut.found()) mark_subset(cut.group);
  return cut;
}

Cut SubsetSearch::search_medians(const PreparedNode& node, const Bar& bar) {
  if (!may_try_every_subset()) return search_in_order_of_medians(node, bar);
  subset_costs_.assign(node.value_order, levels_.level_of_row(), levels_.size());
  level_rows_.assign(levels_.size(), {});
  for (std::size_t i = 0; i < node.rows.size; ++i) {
    level_rows_[levels_.level_of_row()[i]].rows += node.rows.counts[i];
    level_rows_[levels_.level_of_row()[i]].weight += node.rows.weight(i);
  }
  const std::uint32_t subsets = 1U << (levels_.size() - 1);  // the last level always goes right
  if (levels_.size() > kMostForTryingAll) {
    const std::uint32_t side = subset_costs_.cheapest();
    const std::uint32_t cheapest = std::max(1U, side < subsets ? side : side ^ (2 * subsets - 1));
    const Cut cut = search_subsets_by_medians(node, cheapest, 1, bar);
    // Only the leaf minimums can make another subset the best.
    if (cut.found() || !search_subsets_by_medians(node, cheapest, 1, {{}, bar.to_beat}).found()) return cut;
  }
  return search_subsets_by_medians(node, 0, subsets, bar);
}

Cut SubsetSearch::search_in_order_of_medians(const PreparedNode& node, const Bar& bar) {
  const std::uint32_t* level_of_row = levels_.level_of_row();
  const std::vector<double> medians =
      node.value_order.medians_by_group(levels_.size(), [=](std::uint32_t row) { return level_of_row[row]; });
  order_levels([&](std::size_t level) { return medians[level]; });
  std::vector<std::uint32_t> key_of_level(levels_.size());
  for (std::uint32_t i = 0; i < levels_.size(); ++i) key_of_level[order_[i]] = i + 1;
  std::uint32_t* keys = keys_.room_for(node.rows.size);
  for (std::size_t i = 0; i < node.rows.size; ++i) keys[i] = key_of_level[level_of_row[i]];
  const Cut cut = sweep_.search(node, keys, bar);
  if (cut.found()) mark_first_in_order(cut.group);
  return cut;
}

Cut SubsetSearch::search_subsets_by_medians(const PreparedNode& node, std::uint32_t first,
                                            std::uint32_t count, const Bar& bar) {
  const std::uint32_t all = (1U << levels_.size()) - 1;
  cuts_.start(count);
  for (std::uint32_t subset = first; subset < first + count; ++subset) {
    LevelRows left;
    for (std::uint32_t rest = subset; rest != 0; rest &= rest - 1) {
      left.rows += level_rows_[std::countr_zero(rest)].rows;
      left.weight += level_rows_[std::countr_zero(rest)].weight;
    }
    const bool is_allowed = std::min(left.rows, node.tallies.rows - left.rows) >= bar.minimums.rows;
    const double cost = is_allowed ? subset_costs_.cost(subset) + subset_costs_.cost(all ^ subset) : 0;
    cuts_.set(subset - first, left.rows, left.weight, node.tallies.impurity - cost);
  }
  const Cut cut = kernel_.scan_listed(node.tallies, {{cuts_.side()}, count}, bar);
  if (cut.found()) mark_subset(first + cut.group);
  return cut;
}

void SubsetSearch::mark_first_in_order(std::size_t count) {
  bool* goes_left = goes_left_.room_for(levels_.size());
  for (std::size_t i = 0; i < levels_.size(); ++i) goes_left[order_[i]] = i < count;
}

void SubsetSearch::mark_subset(std::uint32_t subset) {
  bool* goes_left = goes_left_.room_for(levels_.size());
  for (std::size_t level = 0; level < levels_.size(); ++level) goes_left[level] = (subset >> level & 1) != 0;
}

void SubsetSearch::list_levels(Cut& cut, std::vector<std::uint32_t>& listed) const {
  if (levels_.rank(0) == kMissingRank) cut.missing_left = goes_left_[0];
  listed.resize(levels_.size());
  std::size_t count = 0;
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    listed[count] = levels_.rank(level);
    count += goes_left_[level] != cut.missing_left ? 1 : 0;
  }
  listed.resize(count);
}

}  // namespace hornbeam
