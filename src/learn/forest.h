// The recipe for bagging and random forests: one tree for each bootstrap sample, averaged.
#pragma once

#include <vector>

#include "hornbeam/cluster.h"
#include "hornbeam/fit.h"

namespace hornbeam {

Fit fit_forest(const Dataset& data, const Parameters& parameters, const FitOptions& options);

// `model` holds the settings, and the schema if that is not to be inferred from `data`.
ForestPart grow_forest_part(const Dataset& data, Model model, TreeRange range, const Monitor& monitor);
// Makes the model, which has no trees yet, the average of the parts' trees.
void take_trees(std::vector<ForestPart> parts, Model& model);

}  // namespace hornbeam
