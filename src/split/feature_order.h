// The order in which a node's features are searched, which also decides ties. A single tree takes them by
// position; an ensemble draws them at random, so that no position is favoured.
#pragma once

#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "base/random.h"
#include "split/live_features.h"
#include "split/wide_order.h"

namespace hornbeam {

class FeatureOrder {
 public:
  FeatureOrder(std::size_t features, bool shuffled)
      : shuffled_(shuffled), features_(features), swaps_(features) {
    if (shuffled && features > kMostForShuffling) wide_.emplace(features);
    std::iota(features_.begin(), features_.end(), 0);
  }

  // Undoes the last node's shuffle, so that an order depends on its key alone.
  void start(std::uint64_t key) {
    if (wide_) wide_->start(key);
    while (shuffled_ && drawn_-- > 0) std::swap(features_[drawn_], features_[swaps_[drawn_]]);
    drawn_ = 0;
    random_ = Random(key);
  }

  std::optional<std::uint32_t> next(const LiveFeatures& live) {
    if (wide_) return wide_->next(live);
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
  static constexpr std::size_t kMostForShuffling = 256;

  bool shuffled_;
  std::optional<WideOrder> wide_;
  std::vector<std::uint32_t> features_;
  std::vector<std::uint32_t> swaps_;
  std::size_t drawn_ = 0;
  Random random_{0};
};

}  // namespace hornbeam
