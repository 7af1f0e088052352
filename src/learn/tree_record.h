// The part of a single tree's record that follows from its nodes, and so changes whenever it is pruned.
#pragma once

#include <optional>
#include <string>

#include "base/executor.h"
#include "hornbeam/model.h"

namespace hornbeam {

// The name of the loss that the tree is pruned by.
std::string pruning_metric(const Model& model);

// A figure in the usual terms, from a pruning loss per unit of weight.
Figure figure_of_loss(const Model& model, PruneLoss class_loss, Sample sample, double loss);

// The tree before any pruning. A usage error for a model that has none.
Tree full_tree_of(const Model& model);

// Gives a model that is pruned afresh the settings under which fitting would prune it so.
void record_pruning(Parameters& parameters, Prune method, std::optional<double> alpha = {});

// Makes `tree` the model's, with its importances and training figures in place of any earlier ones.
void adopt_tree(Model& model, Tree tree);

// The same for a tree that is left unpruned, whose pruning path is found meanwhile.
void adopt_full_tree(Model& model, Tree full, Executor& executor);

// The same for `pruned`, a subtree of `full`, which the model keeps too.
void adopt_subtree(Model& model, Tree full, Tree pruned);

// Adopts the best subtree of `full` at this λ, with its cross-validated loss if the path has one.
void adopt_subtree_at(Model& model, Tree full, double alpha);

}  // namespace hornbeam
