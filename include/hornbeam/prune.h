// Pruning a fitted tree, without refitting. Each function starts from the full tree, so
// the result may be larger than the model that they are given.
#pragma once

#include <cstdint>
#include <optional>

#include "hornbeam/model.h"
#include "hornbeam/table.h"

namespace hornbeam {

// The smallest subtree that minimises risk per unit of weight + alpha × leaves.
Model prune_to_alpha(const Model& tree, double alpha);

// The subtree on the pruning path with so many leaves or, where the path skips that size, the next larger.
Model prune_to_leaves(const Model& tree, std::uint32_t leaves);

// Reduced-error pruning: the smallest subtree with the least error on these rows.
Model prune_on_validation(const Model& tree, const Dataset& validation, Notices& notices,
                          std::optional<std::int32_t> n_jobs = {});

}  // namespace hornbeam
