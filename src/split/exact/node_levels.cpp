#include "split/exact/node_levels.h"

#include <hwy/contrib/sort/vqsort.h>

#include <utility>

namespace hornbeam {

void NodeLevels::find(const PreparedNode& node, const RankView& ranks) {
  by_rank_ = node.has_tallies() && ranks.count <= 4 * node.rows.size + 48;
  if (by_rank_) {
    tally_by_rank(node, ranks);
    return;
  }
  label_rows(node, ranks);
  if (node.has_tallies())
    sums_ = kernel_.sum_by_key(node.tallies, level_of_row(), static_cast<std::uint32_t>(size_));
}

void NodeLevels::tally_by_rank(const PreparedNode& node, const RankView& ranks) {
  sums_ = kernel_.sum_by_rank(node.tallies, node.rows.ids, ranks);
  std::uint32_t* found = ranks_.room_for(ranks.count);
  const std::size_t planes = node.tallies.items.plane != nullptr ? node.tallies.planes : 1;
  std::size_t size = 0;
  for (std::uint32_t rank = 0; rank < ranks.count; ++rank) {
    std::int64_t any = sums_.words[rank];
    for (std::size_t plane = 1; plane < planes; ++plane) any |= sums_.words[plane * sums_.stride + rank];
    found[size] = rank;
    size += any != 0 ? 1 : 0;
  }
  size_ = size;
}

void NodeLevels::label_rows(const PreparedNode& node, const RankView& ranks) {
  const std::size_t rows = node.rows.size;
  std::uint32_t* keys = keys_.room_for(rows);
  std::uint32_t* found = ranks_.room_for(rows + 1);
  kernel_.gather(node.rows.ids, rows, ranks, keys);
  if (level_of_rank_.size() < ranks.count) level_of_rank_.resize(ranks.count);
  std::size_t size = 0;
  for (std::size_t i = 0; i < rows; ++i) {
    found[size] = keys[i];
    size += 1 - std::exchange(level_of_rank_[keys[i]], 1);
  }
  size_ = size;
  hwy::VQSort(found, size, hwy::SortAscending());
  for (std::uint32_t level = 0; level < size; ++level) level_of_rank_[found[level]] = level;
  for (std::size_t i = 0; i < rows; ++i) keys[i] = level_of_rank_[keys[i]];
  for (std::size_t level = 0; level < size; ++level) level_of_rank_[found[level]] = 0;
}

}  // namespace hornbeam
