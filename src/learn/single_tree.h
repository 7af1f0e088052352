// The recipe for one tree: grow it in full, then prune it.
#pragma once

#include "hornbeam/fit.h"

namespace hornbeam {

Model fit_tree(const Dataset& data, const Parameters& parameters, const FitOptions& options);

}  // namespace hornbeam
