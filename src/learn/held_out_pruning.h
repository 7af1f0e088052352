// Pruning and early stopping by the error on rows that the tree has not seen.
//
// Classes are judged by their misclassifications, as in the textbooks, unless the pruning loss is the
// deviance. Stopping early cuts the full tree wherever growth would have stopped, so the model keeps its
// unpruned nodes.
#pragma once

#include <cstdint>
#include <span>

#include "hornbeam/model.h"
#include "learn/training_set.h"

namespace hornbeam {

// Gives the model a subtree of `full`, with its loss on these rows of the set.
void prune_on_held_out_rows(Model& model, Tree full, const TrainingSet& set,
                            std::span<const std::uint32_t> rows, Prune method);

}  // namespace hornbeam
