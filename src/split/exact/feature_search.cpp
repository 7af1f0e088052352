#include "split/exact/feature_search.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace hornbeam {
namespace {

// The vector formulas cost a step for each class and cut, and the sweep a few for each row.
bool needs_sweep(const PreparedNode& node, std::size_t ranks) {
  constexpr std::size_t kFewClasses = 32;
  constexpr std::size_t kStepsPerRow = 16;
  const Tallies& tallies = node.tallies;
  if (!is_for_classes(tallies.score)) return tallies.score == Score::absolute_error;
  return tallies.classes() > kFewClasses && ranks * tallies.classes() > kStepsPerRow * node.rows.size;
}

}  // namespace

bool FeatureSearch::improve(const PreparedNode& node, Columns& columns, std::uint32_t feature, int direction,
                            Candidate& best) {
  const RankedColumn& column = columns[feature];
  if (multiway_ && column.categorical) {
    const Cut cut = branches_.improve(node, columns.ranks(feature), best);
    if (cut.found()) best.feature = feature;
    return !cut.constant;
  }
  // Two levels have one order, and are searched as numbers are.
  const bool has_subsets = column.categorical && (column.rank_count() > 3 || column.has_missing);
  const Cut cut = has_subsets
                      ? subsets_.search(node, columns.ranks(feature), best.cut.gain, best.listed)
                      : search_numbers(node, columns, feature, {node.minimums, best.cut.gain, direction});
  if (!cut.found()) return !cut.constant;
  if (column.categorical && !has_subsets) best.listed.assign(1, cut.missing_left ? 2 : 1);
  best.cut = cut;
  best.form = Candidate::Form::binary;
  best.feature = feature;
  return true;
}

Cut FeatureSearch::search_numbers(const PreparedNode& node, Columns& columns, std::uint32_t feature,
                                  const Bar& bar) {
  const RankedColumn& column = columns[feature];
  if (needs_sweep(node, column.rank_count())) {
    std::uint32_t* keys = keys_.room_for(node.rows.size);
    columns.gather(feature, node.rows, *kernel_, keys);
    return sweep_.search(node, keys, bar);
  }
  if (column.sparse) return search_sparse(node, columns, column, bar);
  return kernel_->search_ranks(node.tallies, node.rows.ids, columns.ranks(feature), bar);
}

Cut FeatureSearch::search_keys(const PreparedNode& node, const std::uint32_t* keys, std::uint32_t key_count,
                               const Bar& bar) {
  if (needs_sweep(node, key_count)) return sweep_.search(node, keys, bar);
  if (positions_.size() < node.rows.size) {
    positions_.room_for(node.rows.size);
    std::iota(positions_.data(), positions_.data() + positions_.size(), 0);
  }
  const RankView view{reinterpret_cast<const std::uint8_t*>(keys), sizeof(*keys), key_count, true};
  return kernel_->search_ranks(node.tallies, positions_.data(), view, bar);
}

// The rows that hold zero are never visited: their sum is the node's less the others'.
Cut FeatureSearch::search_sparse(const PreparedNode& node, const Columns& columns, const RankedColumn& column,
                                 const Bar& bar) {
  sparse_items_.start(node.tallies, column.listed_rows.size(), 1);
  columns.for_each_listed(column, node.rows, [this](std::uint32_t position, std::uint32_t rank) {
    sparse_items_.add_row(rank, position);
  });
  const Items listed = sparse_items_.items();
  if (listed.size == 0) return {.constant = true};
  unlisted_sum_ = node.total_words;
  add_items(listed, -1, unlisted_sum_);
  sparse_items_.add_sum(column.unlisted_rank, [this](std::size_t plane) { return unlisted_sum_[plane]; });
  const std::span keys(sparse_items_.keys(), sparse_items_.items().size);
  if (std::ranges::adjacent_find(keys, std::not_equal_to()) == keys.end()) return {.constant = true};
  return kernel_->search_items(node.tallies, sparse_items_.items(), keys.data(), column.rank_count(), bar);
}

}  // namespace hornbeam
