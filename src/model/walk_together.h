// Taking many rows down one tree a level at a time, so that their cache misses overlap and no branch depends
// on the path that a row takes.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "hornbeam/tree.h"

namespace hornbeam {

// Moves each of `nodes` down to its leaf; `row_of(i)` is the i-th walker's row. `walking` is scratch.
template <class RowOf>
void walk_together(const Tree& tree, const RowOf& row_of, std::span<std::uint32_t> nodes,
                   std::vector<std::uint32_t>& walking) {
  walking.resize(nodes.size());
  std::iota(walking.begin(), walking.end(), 0);
  while (!walking.empty()) {
    std::size_t kept = 0;
    for (const std::uint32_t i : walking) {
      walking[kept] = i;
      kept += tree.nodes[nodes[i]].is_leaf() ? 0 : 1;
    }
    walking.resize(kept);
    for (const std::uint32_t i : walking) {
      const Node& node = tree.nodes[nodes[i]];
      nodes[i] = node.first_child() + tree.child(node, row_of(i));
    }
  }
}

}  // namespace hornbeam
