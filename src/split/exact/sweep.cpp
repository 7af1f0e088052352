#include "split/exact/sweep.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

#include "data/ranks.h"

namespace hornbeam {

Cut Sweep::search(const PreparedNode& node, const std::uint32_t* keys, const Bar& bar) {
  sort_rows(keys, node.rows.size);
  if (keys[arrangement_.front()] == keys[arrangement_.back()]) return {.constant = true};
  const auto present = std::ranges::partition_point(
      arrangement_, [keys](std::uint32_t row) { return keys[row] == kMissingRank; });
  const bool has_missing = present != arrangement_.begin();
  if (has_missing) {
    list_cuts(node, keys, cuts_[1]);
    std::ranges::rotate(arrangement_, present);
  }
  list_cuts(node, keys, cuts_[0]);
  Cut cut = kernel_.scan_listed(node.tallies,
                                {{cuts_[0].side(), cuts_[1].side()}, cut_keys_.size(), has_missing}, bar);
  cut.group = cut_keys_[cut.group];
  return cut;
}

void Sweep::sort_rows(const std::uint32_t* keys, std::size_t size) {
  std::uint64_t* packed = packed_.room_for(size);
  for (std::size_t i = 0; i < size; ++i) packed[i] = std::uint64_t{keys[i]} << 32 | i;
  hwy::VQSort(packed, size, hwy::SortAscending());
  arrangement_.resize(size);
  for (std::size_t i = 0; i < size; ++i) arrangement_[i] = static_cast<std::uint32_t>(packed[i]);
}

void Sweep::prefix_costs(const PreparedNode& node, double* costs) {
  if (node.tallies.score == Score::absolute_error) {
    absolute_costs_.compute(node.value_order, arrangement_, costs);
  } else {
    class_weights_.resize(node.table_classes());
    class_prefix_costs(node.tallies.score, node.rows, arrangement_, class_weights_, costs);
  }
}

// One cut after each run of a key that is not missing.
void Sweep::list_cuts(const PreparedNode& node, const std::uint32_t* keys, CutList& cuts) {
  const std::size_t size = arrangement_.size();
  prefix_costs(node, left_costs_.room_for(size));
  std::ranges::reverse(arrangement_);
  prefix_costs(node, right_costs_.room_for(size));
  std::ranges::reverse(arrangement_);
  const double per_gain = 1 / node.tallies.gain_unit;
  const double per_weight = 1 / node.tallies.weight_unit;
  cuts.start(size);
  cut_keys_.clear();
  double rows = 0;
  double weight = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const std::uint32_t row = arrangement_[i];
    const bool is_last = i + 1 == size;
    rows += node.rows.counts[row];
    weight += node.rows.weight(row);
    if (keys[row] == kMissingRank || (!is_last && keys[arrangement_[i + 1]] == keys[row])) continue;
    const double gain = is_last ? 0 : left_costs_[size - 1] - left_costs_[i] - right_costs_[size - 2 - i];
    cuts.set(cut_keys_.size(), rows, weight * per_weight, gain * per_gain);
    cut_keys_.push_back(keys[row]);
  }
}

}  // namespace hornbeam
