// A random order of very many features, of which a node may have only a few live. The order is a keyed
// permutation that also runs backwards, so those few can find their places without anyone passing over the
// rest. Either way they come in the same order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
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
  struct Round {
    std::uint16_t factor;
    std::uint16_t offset;
  };

  template <bool kBackwards>
  void permute(std::span<std::uint32_t> words) const;
  bool queue_all(const LiveFeatures& live);
  void queue_more(const LiveFeatures& live);

  std::size_t features_;
  // Places number a power of two; those that give no feature are passed over.
  std::size_t places_;
  int low_bits_;
  int high_bits_;
  std::array<Round, 6> rounds_{};

  std::size_t next_place_ = 0;
  std::vector<std::uint32_t> queue_;
  std::size_t taken_ = 0;
};

}  // namespace hornbeam
