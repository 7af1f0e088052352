// Subset conditions as bits, so that routing a level takes no search: for each condition, a bit for every
// level of its feature and one more for missing values, set where the row goes to the second child.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hornbeam/tree.h"

namespace hornbeam {

class LevelBits {
 public:
  // The first `blank` bits stay zero. Bits may take `spare_bytes` more than the lists that they stand for.
  LevelBits(std::size_t blank, std::size_t spare_bytes)
      : words_(blank / 64 + 1), spare_words_(spare_bytes / sizeof(std::uint64_t)) {}

  // Where the node's bits start. Absent where there is no room, as for a few levels out of many thousands.
  std::optional<std::uint32_t> add(const Tree& tree, const Node& node, std::size_t levels) {
    const std::size_t words = levels / 64 + 1;
    const std::size_t start = words_.size();
    spare_words_ += 1 + node.level_count() / 2;
    if (words > spare_words_ || start + words > kMostWords) return std::nullopt;
    spare_words_ -= words;
    words_.resize(start + words, node.missing_child() == 1 ? ~std::uint64_t{0} : 0);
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

  std::vector<std::uint64_t> words_;
  std::size_t spare_words_;
};

}  // namespace hornbeam
