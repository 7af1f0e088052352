// The recipe for bagging and random forests: one tree for each bootstrap sample, averaged.
#pragma once

#include "hornbeam/fit.h"

namespace hornbeam {

Fit fit_forest(const Dataset& data, const Parameters& parameters, const FitOptions& options);

}  // namespace hornbeam
