#include "split/exact/feature_search.h"

#include <numeric>

namespace hornbeam {
namespace {

// The vector formulas cost a step for each class and cut, and the sweep a few for each row.
bool needs_sweep(const PreparedNode& node, std::size_t ranks) {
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
  const bool sweeps = needs_sweep(node, column.rank_count());
  if (node.listed != nullptr && !sweeps && columns.is_listed(feature))
    return listed_.search(node, feature, bar);
  if (!sweeps && !column.sparse)
    return kernel_->search_ranks(node.tallies, node.rows.ids, columns.ranks(feature), bar);
  std::uint32_t* keys = keys_.room_for(node.rows.size);
  columns.gather(feature, node.rows, *kernel_, keys);
  return search_keys(node, keys, column.rank_count(), bar);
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

}  // namespace hornbeam
