// Where a threshold belongs, before the values are looked up.
#pragma once

#include <bit>
#include <cstdint>

#include "hornbeam/tree.h"

namespace hornbeam {

// The ranks on either side of a node's threshold.
struct Gap {
  std::uint32_t lower = 0;
  std::uint32_t upper = 0;

  // A gap can wait in the node, in its threshold's place. No table has the two billion ranks that it would
  // take to be mistaken for an infinite threshold, which has no gap.
  double as_threshold() const { return std::bit_cast<double>(std::uint64_t{upper} << 32 | lower); }
  static Gap from_threshold(double threshold) {
    const auto bits = std::bit_cast<std::uint64_t>(threshold);
    return {static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32)};
  }
};

inline void set_threshold(Node& node, double threshold) {
  const std::uint32_t first_child = node.first_child();
  node = Node::threshold(node.feature(), threshold, node.missing_child());
  node.set_first_child(first_child);
}

}  // namespace hornbeam
