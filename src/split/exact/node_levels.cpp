#include "split/exact/node_levels.h"

#include <hwy/contrib/sort/vqsort.h>

#include <utility>

namespace hornbeam {

void NodeLevels::tally(const PreparedNode& node, const RankView& ranks) {
  by_rank_ = ranks.count <= 4 * node.rows.size + 48;
  if (!by_rank_) {
    const std::uint32_t* levels = label_rows(node, ranks);
    sums_ = kernel_.sum_by_key(node.tallies, levels, static_cast<std::uint32_t>(size_));
    return;
  }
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

const std::uint32_t* NodeLevels::label_rows(const PreparedNode& node, const RankView& ranks) {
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
  return keys;
}

}  // namespace hornbeam
