// The features that may still split a node. One that is constant in a node is constant below it.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace hornbeam {

class LiveFeatures {
 public:
  void assign_all(std::size_t features) { words_.assign((features + 63) / 64, ~0ULL); }
  void assign_only(std::size_t features, std::uint32_t feature) {
    words_.assign((features + 63) / 64, 0);
    add(feature);
  }
  bool contains(std::uint32_t feature) const { return (words_[feature / 64] >> feature % 64 & 1) != 0; }
  void remove(std::uint32_t feature) { words_[feature / 64] &= ~(1ULL << feature % 64); }
  void add(std::uint32_t feature) { words_[feature / 64] |= 1ULL << feature % 64; }
  void keep_only(const LiveFeatures& others) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= others.words_[i];
  }
  // The same, but only among the features of `scope`.
  void keep_only(const LiveFeatures& others, const LiveFeatures& scope) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= others.words_[i] | ~scope.words_[i];
  }

  // It may count up to 63 that do not exist.
  bool has_more_than(std::size_t count) const {
    std::size_t found = 0;
    for (std::size_t i = 0; i < words_.size() && found <= count; ++i)
      found += words_[i] != 0 ? static_cast<std::size_t>(std::popcount(words_[i])) : 0;
    return found > count;
  }

  // The first live feature from this one on; past the last feature if there is none.
  std::size_t first_from(std::size_t feature) const {
    for (; feature / 64 < words_.size(); feature += 64 - feature % 64) {
      const std::uint64_t rest = words_[feature / 64] >> feature % 64;
      if (rest != 0) return feature + static_cast<std::size_t>(std::countr_zero(rest));
    }
    return feature;
  }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace hornbeam
