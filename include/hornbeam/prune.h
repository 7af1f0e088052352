// Cost-complexity pruning of a fitted tree, without refitting. Both functions start from the full tree, so
// the result may be larger than the model that they are given.
#pragma once

#include <cstdint>

#include "hornbeam/model.h"

namespace hornbeam {

// The smallest subtree that minimises risk per unit of weight + alpha × leaves.
Model prune_to_alpha(const Model& tree, double alpha);

// The subtree on the pruning path with so many leaves or, where the path skips that size, the next larger.
Model prune_to_leaves(const Model& tree, std::uint32_t leaves);

}  // namespace hornbeam
