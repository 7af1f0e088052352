#include "split/wide_order.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>

#include "base/random.h"

namespace hornbeam {

WideOrder::WideOrder(std::size_t features) : features_(features), places_(std::bit_ceil(features)) {
  const std::uint32_t low = (1U << std::countr_zero(places_) / 2) - 1;
  halves_ = {low, static_cast<std::uint32_t>(places_ - 1) & ~low};
}

void WideOrder::start(std::uint64_t key) {
  Random random(key);
  for (std::uint64_t& round_key : round_keys_) round_key = random.next();
  next_place_ = taken_ = 0;
  queue_.clear();
}

// A round of a Feistel network changes one half by a hash of the other, and so undoes itself.
inline std::uint32_t WideOrder::scramble(std::uint32_t word, std::size_t round) const {
  const std::uint64_t key = round_keys_[round];
  const auto hash = static_cast<std::uint32_t>(((word & halves_[round % 2]) + (key >> 32)) * key >> 32);
  return word ^ (hash & halves_[1 - round % 2]);
}

inline std::uint32_t WideOrder::feature_at(std::uint32_t place) const {
  return scramble(scramble(scramble(scramble(place, 0), 1), 2), 3);
}

inline std::uint32_t WideOrder::place_of(std::uint32_t feature) const {
  return scramble(scramble(scramble(scramble(feature, 3), 2), 1), 0);
}

std::optional<std::uint32_t> WideOrder::next(const LiveFeatures& live) {
  if (next_place_ == 0 && queue_all(live)) next_place_ = places_;
  while (taken_ == queue_.size()) {
    if (next_place_ == places_) return std::nullopt;
    queue_more(live);
  }
  return queue_[taken_++];
}

// Gives up where the live features are so many that passing over the others is quicker.
bool WideOrder::queue_all(const LiveFeatures& live) {
  constexpr std::size_t kFeaturesPerLive = 16;
  if (live.has_more_than(features_ / kFeaturesPerLive + 64)) return false;
  for (std::size_t feature = live.first_from(0); feature < features_; feature = live.first_from(feature + 1))
    queue_.push_back(place_of(static_cast<std::uint32_t>(feature)));
  hwy::VQSort(queue_.data(), queue_.size(), hwy::SortAscending());
  for (std::uint32_t& place : queue_) place = feature_at(place);
  return true;
}

void WideOrder::queue_more(const LiveFeatures& live) {
  constexpr std::size_t kPlacesAtOnce = 64;
  queue_.resize(std::min(kPlacesAtOnce, places_ - next_place_));
  std::size_t size = taken_ = 0;
  for (std::size_t i = queue_.size(); i > 0; --i) {
    const std::uint32_t feature = queue_[size] = feature_at(static_cast<std::uint32_t>(next_place_++));
    const bool exists = feature < features_;
    size += static_cast<std::size_t>(exists) & static_cast<std::size_t>(live.contains(exists ? feature : 0));
  }
  queue_.resize(size);
}

}  // namespace hornbeam
