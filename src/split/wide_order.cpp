#include "split/wide_order.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/random.h"

namespace hornbeam {

WideOrder::WideOrder(std::size_t features)
    : features_(features),
      places_(std::bit_ceil(features)),
      low_bits_(std::countr_zero(places_) / 2),
      high_bits_(std::countr_zero(places_) - low_bits_) {}

void WideOrder::start(std::uint64_t key) {
  Random random(key);
  for (Round& round : rounds_) {
    const std::uint64_t word = random.next();
    round = {static_cast<std::uint16_t>(word), static_cast<std::uint16_t>(word >> 16)};
  }
  next_place_ = taken_ = 0;
  queue_.clear();
}

// From places to features, or back. A round of a Feistel network changes one half of a word by a hash of the
// other, and so undoes itself. The halves take 16 bits, which every processor multiplies a vector at a time.
template <bool kBackwards>
void WideOrder::permute(std::span<std::uint32_t> words) const {
  const auto rounds = rounds_;
  const int low_bits = low_bits_;
  const std::array masks{static_cast<std::uint16_t>((1U << low_bits) - 1),
                         static_cast<std::uint16_t>((1U << high_bits_) - 1)};
  for (std::uint32_t& word : words) {
    std::array halves{static_cast<std::uint16_t>(word & masks[0]),
                      static_cast<std::uint16_t>(word >> low_bits)};
#pragma GCC unroll 6
    for (std::size_t step = 0; step < rounds.size(); ++step) {
      const std::size_t i = kBackwards ? rounds.size() - 1 - step : step;
      const auto product =
          static_cast<std::uint16_t>(std::uint32_t{halves[i % 2]} * rounds[i].factor + rounds[i].offset);
      halves[1 - i % 2] ^= static_cast<std::uint16_t>((product ^ product >> 8) & masks[1 - i % 2]);
    }
    word = std::uint32_t{halves[1]} << low_bits | halves[0];
  }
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
    queue_.push_back(static_cast<std::uint32_t>(feature));
  permute<true>(queue_);
  hwy::VQSort(queue_.data(), queue_.size(), hwy::SortAscending());
  permute<false>(queue_);
  return true;
}

void WideOrder::queue_more(const LiveFeatures& live) {
  constexpr std::size_t kPlacesAtOnce = 128;
  queue_.resize(std::min(kPlacesAtOnce, places_ - next_place_));
  std::iota(queue_.begin(), queue_.end(), static_cast<std::uint32_t>(next_place_));
  next_place_ += queue_.size();
  permute<false>(queue_);
  std::size_t size = taken_ = 0;
  for (const std::uint32_t feature : queue_) {
    queue_[size] = feature;
    const bool exists = feature < features_;
    size += static_cast<std::size_t>(exists) & static_cast<std::size_t>(live.contains(exists ? feature : 0));
  }
  queue_.resize(size);
}

}  // namespace hornbeam
