// Model trees (after Quinlan's M5, 1992). A large node is split on what its equation leaves unexplained,
// so that no split is spent on a slope. Then every node gets an equation, with its squared error as the
// node's risk. An equation depends on its node's ancestors alone, so it is right for whichever subtree makes
// that node a leaf, and every pruning method works as it stands.
#pragma once

#include <cstdint>
#include <span>

#include "base/executor.h"
#include "data/ranks.h"
#include "refine/node_values.h"

namespace hornbeam {

// A node with fewer observations than this is a leaf, in a model tree on these rows.
std::uint32_t fewest_to_split(const NodeRows& rows);

// Settings that grow a tree on residuals. They borrow the table and the targets, which are by row id. `rows`
// are all of the training rows.
ExactSettings on_residuals(ExactSettings settings, const RankedTable& table, std::span<const double> targets,
                           const NodeRows& rows);

// In place of `describe_nodes`, for a tree that was grown with those settings.
Tree with_linear_leaves(ExactTree grown, const RankedTable& table, std::span<const double> targets,
                        Executor& executor);

}  // namespace hornbeam
