// A tree's splits and its leaves, listed apart. In a full tree the two alternate at random, so a loop over
// all nodes that asks which it has would spend most of its time on wrongly guessed branches.
#pragma once

#include <cstdint>
#include <vector>

#include "hornbeam/tree.h"

namespace hornbeam {

// Both ascend, so parents come before their children.
struct NodeLists {
  std::vector<std::uint32_t> splits;
  std::vector<std::uint32_t> leaves;

  explicit NodeLists(const Tree& tree) : splits(tree.nodes.size() / 2 + 1), leaves(tree.nodes.size() + 1) {
    std::size_t leaf_count = 0;
    for (std::uint32_t node = 0; node < tree.nodes.size(); ++node) {
      splits[node - leaf_count] = leaves[leaf_count] = node;
      leaf_count += tree.nodes[node].is_leaf() ? 1 : 0;
    }
    leaves.resize(leaf_count);
    splits.resize(tree.nodes.size() - leaf_count);
  }
};

// The positions of a node's children.
struct Children {
  struct Iterator {
    std::uint32_t node;
    std::uint32_t operator*() const { return node; }
    void operator++() { ++node; }
    bool operator==(const Iterator&) const = default;
  };
  Node parent;
  Iterator begin() const { return {parent.first_child()}; }
  Iterator end() const { return {parent.first_child() + parent.child_count()}; }
};

}  // namespace hornbeam
