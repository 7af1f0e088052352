// The order in which a node's features are searched, which also decides ties. A single tree takes them by
// position; an ensemble draws them at random, so that no position is favoured.
#pragma once

#include <bit>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "base/random.h"

namespace hornbeam {

// The features that may still split a node. One that is constant in a node is constant below it.
class LiveFeatures {
 public:
  void assign_all(std::size_t features) { words_.assign((features + 63) / 64, ~0ULL); }
  bool contains(std::uint32_t feature) const { return (words_[feature / 64] >> feature % 64 & 1) != 0; }
  void remove(std::uint32_t feature) { words_[feature / 64] &= ~(1ULL << feature % 64); }
  void add(std::uint32_t feature) { words_[feature / 64] |= 1ULL << feature % 64; }
  void keep_only(const LiveFeatures& others) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= others.words_[i];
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

class FeatureOrder {
 public:
  FeatureOrder(std::size_t features, bool shuffled)
      : shuffled_(shuffled), features_(features), swaps_(features) {
    std::iota(features_.begin(), features_.end(), 0);
  }

  // Undoes the last node's shuffle, so that an order depends on its key alone.
  void start(std::uint64_t key) {
    while (shuffled_ && drawn_-- > 0) std::swap(features_[drawn_], features_[swaps_[drawn_]]);
    drawn_ = 0;
    random_ = Random(key);
  }

  std::optional<std::uint32_t> next(const LiveFeatures& live) {
    if (!shuffled_) drawn_ = live.first_from(drawn_);
    while (drawn_ < features_.size()) {
      if (shuffled_) {
        swaps_[drawn_] = static_cast<std::uint32_t>(drawn_) + random_.below(features_.size() - drawn_);
        std::swap(features_[drawn_], features_[swaps_[drawn_]]);
      }
      const std::uint32_t feature = features_[drawn_++];
      if (live.contains(feature)) return feature;
    }
    return std::nullopt;
  }

 private:
  bool shuffled_;
  std::vector<std::uint32_t> features_;
  std::vector<std::uint32_t> swaps_;
  std::size_t drawn_ = 0;
  Random random_{0};
};

}  // namespace hornbeam
