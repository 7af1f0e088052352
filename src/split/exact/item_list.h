// A short list that stands in for a node's rows: the few that matter one by one, and the rest as sums.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/buffer.h"
#include "criterion/tallies.h"

namespace hornbeam {

class ItemList {
 public:
  void start(const Tallies& node, std::size_t most_rows, std::size_t most_sums) {
    node_ = &node;
    size_ = 0;
    const std::size_t room = most_rows + most_sums * node.planes;
    keys_.room_for(room);
    first_.room_for(room);
    second_.room_for(room);
    plane_.room_for(room);
  }

  // The row at this position in the node.
  void add_row(std::uint32_t key, std::size_t position) {
    const Items& rows = node_->items;
    if (rows.second != nullptr) second_[size_] = rows.second[position];
    add(key, rows.first[position], rows.plane != nullptr ? rows.plane[position] : 0);
  }

  // `word(plane)` gives the sum. An empty one adds nothing.
  template <class Word>
  void add_sum(std::uint32_t key, const Word& word) {
    const bool has_second = node_->items.second != nullptr;
    if (has_second) second_[size_] = word(1);
    for (std::uint32_t plane = 0; plane < (has_second ? 1 : node_->planes); ++plane) {
      if (word(plane) != 0) add(key, word(plane), plane);
    }
  }

  const std::uint32_t* keys() const { return keys_.data(); }
  Items items() const {
    const Items& rows = node_->items;
    return {first_.data(), rows.second != nullptr ? second_.data() : nullptr,
            rows.plane != nullptr ? plane_.data() : nullptr, size_};
  }

 private:
  void add(std::uint32_t key, std::int64_t word, std::uint32_t plane) {
    keys_[size_] = key;
    first_[size_] = word;
    plane_[size_++] = plane;
  }

  const Tallies* node_ = nullptr;
  std::size_t size_ = 0;
  Buffer<std::uint32_t> keys_;
  Buffer<std::int64_t> first_;
  Buffer<std::int64_t> second_;
  Buffer<std::uint32_t> plane_;
};

}  // namespace hornbeam
