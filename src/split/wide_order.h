// A random order of very many features, of which a node may have only a few live. The order is a keyed
// permutation that also runs backwards, so those few can find their places without anyone passing over the
// rest. Either way they come in the same order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "split/live_features.h"

namespace hornbeam {

class WideOrder {
 public:
  explicit WideOrder(std::size_t features);

  void start(std::uint64_t key);
  // Between two starts, `live` may lose only features that were drawn.
  std::optional<std::uint32_t> next(const LiveFeatures& live);

 private:
  std::uint32_t scramble(std::uint32_t word, std::size_t round) const;
  std::uint32_t feature_at(std::uint32_t place) const;
  std::uint32_t place_of(std::uint32_t feature) const;
  bool queue_all(const LiveFeatures& live);
  void queue_more(const LiveFeatures& live);

  std::size_t features_;
  // Places number a power of two; those that give no feature are passed over.
  std::size_t places_;
  std::array<std::uint32_t, 2> halves_;  // masks of a place's bits
  std::array<std::uint64_t, 4> round_keys_{};

  std::size_t next_place_ = 0;
  std::vector<std::uint32_t> queue_;
  std::size_t taken_ = 0;
};

}  // namespace hornbeam
