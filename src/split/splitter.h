// The boundary between the grower, which decides which node is split when, and a splitter, which owns the
// rows and knows how to score a split. It is crossed per node or batch of nodes, never per row.
//
// Every open node ends in exactly one call: `divide` or `close`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "hornbeam/tree.h"

namespace hornbeam {

// Arrays with an entry for each node are lengthened by so many at once.
inline constexpr std::size_t kNodesAtATime = 128;

// A node that is not yet known to be a leaf or a split.
struct OpenNode {
  // Set by the grower.
  std::uint32_t id = 0;  // position in the tree
  std::uint32_t depth = 0;
  std::uint64_t key = 0;  // of the node's random stream; it depends only on the path from the root

  // Set by the splitter when it makes the node.
  std::uint64_t rows = 0;
  std::uint32_t slot = 0;  // the splitter's handle on whatever it keeps for the node
  bool pure = false;       // no split could gain anything

  // Set by `search`.
  std::uint32_t branches = 0;  // of the best split; 0 where there is none
  double gain = 0;             // its decrease in total impurity
};

class Splitter {
 public:
  virtual ~Splitter() = default;

  // Finds and remembers each node's best split.
  virtual void search(std::span<OpenNode> batch) = 0;

  // Carries out the remembered split: writes the parent's node, all but its first child, and its cover into
  // the tree, and makes the children. The tree's `nodes` and `cover` already have room for them.
  virtual void divide(const OpenNode& parent, std::span<OpenNode> children, Tree& tree) = 0;

  // Writes the node, with its value and cover, as a leaf. A node's siblings are searched before it is closed.
  virtual void close(const OpenNode& node, Tree& tree) = 0;
};

}  // namespace hornbeam
