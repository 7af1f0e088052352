// Model trees (Quinlan's M5, 1992). The tree is grown as any regression tree is, and then every node gets an
// equation, with its squared error as the node's risk. An equation depends on its node's ancestors alone, so
// it is right for whichever subtree makes that node a leaf, and every pruning method works as it stands.
#pragma once

#include <cstdint>

#include "base/executor.h"
#include "data/ranks.h"
#include "refine/node_values.h"

namespace hornbeam {

// A node with fewer observations than this is a leaf, in a model tree on these rows.
std::uint32_t fewest_to_split(const NodeRows& rows);

// In place of `describe_nodes`.
Tree with_linear_leaves(ExactTree grown, const Estimation& estimation, const RankedTable& table,
                        Executor& executor);

}  // namespace hornbeam
