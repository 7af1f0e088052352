// Subset conditions as bits, so that routing a level takes no search: for each condition, a bit for every
// level of its feature and one more for missing values, set where the row goes to the second child.
//
// Most subsets deep in a tree list one level. They need no bits of their own: each starts at the right
// distance from one shared bit that differs from all around it, and so they all stay in the cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hornbeam/tree.h"

namespace hornbeam {

class LevelBits {
 public:
  // No feature has over `most_levels` levels. Bit 0 is clear, and all conditions start above `most_levels`.
  // Bits may take `spare_bytes` more than the lists that they stand for.
  LevelBits(std::size_t most_levels, std::size_t spare_bytes)
      : margin_(most_levels / 64 + 1), spare_words_(spare_bytes / sizeof(std::uint64_t)) {
    words_.resize(3 * margin_, 0);
    words_.resize(5 * margin_, kAll);
    for (const std::uint32_t missing_child : {0, 1}) words_[odd_bit(missing_child) / 64] ^= 1;
  }

  // Where the bits start of a node that lists one level.
  std::uint32_t of_one_level(const Tree& tree, const Node& node) const {
    return odd_bit(node.missing_child()) - tree.levels[node.index()];
  }

  // Where the node's bits start. Absent where there is no room, as for a few levels out of many thousands.
  std::optional<std::uint32_t> add(const Tree& tree, const Node& node, std::size_t levels) {
    const std::size_t words = levels / 64 + 1;
    const std::size_t start = words_.size();
    spare_words_ += 1 + node.level_count() / 2;
    if (words > spare_words_ || start + words > kMostWords) return std::nullopt;
    spare_words_ -= words;
    words_.resize(start + words, node.missing_child() == 1 ? kAll : 0);
    for (const std::uint32_t level : tree.levels_of(node))
      words_[start + level / 64] ^= std::uint64_t{1} << level % 64;
    return static_cast<std::uint32_t>(start * 64);
  }

  const std::uint64_t* words() const { return words_.data(); }
  std::size_t bytes() const { return words_.size() * sizeof(std::uint64_t); }
  static std::uint32_t test(const std::uint64_t* words, std::uint32_t bit) {
    return words[bit / 64] >> bit % 64 & 1;
  }

 private:
  static constexpr std::size_t kMostWords = (std::size_t{1} << 32) / 64;
  static constexpr std::uint64_t kAll = ~std::uint64_t{0};

  std::uint32_t odd_bit(std::uint32_t missing_child) const {
    return static_cast<std::uint32_t>((2 + 2 * missing_child) * margin_ * 64);
  }

  std::size_t margin_;  // words that hold a bit for every level of any feature
  std::size_t spare_words_;
  std::vector<std::uint64_t> words_;
};

}  // namespace hornbeam
