// The one growth loop. It knows neither task nor ensemble: it keeps a frontier of searched nodes, has the
// splitter divide one, and hands it the children to search.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "base/executor.h"
#include "hornbeam/tree.h"
#include "split/splitter.h"

namespace hornbeam {

struct GrowthLimits {
  static constexpr std::uint32_t kUnlimited = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t max_depth = kUnlimited;
  std::uint32_t max_leaves = kUnlimited;  // a limit makes growth best first; without one it is depth first
  std::uint64_t min_rows_to_split = 2;
  double min_gain = 0;  // in total impurity
  // Children with no more rows than this are left open for the caller, to be grown as trees of their own.
  std::uint64_t hand_over_rows = 0;
};

struct GrownTree {
  Tree tree;
  std::vector<double> gains;  // of each node's split; 0 for leaves
  std::vector<OpenNode> handed_over;
};

// `root` comes from the splitter, with id 0 and the tree's random key.
GrownTree grow(Splitter& splitter, const OpenNode& root, const GrowthLimits& limits, Executor& executor);

}  // namespace hornbeam
