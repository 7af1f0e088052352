// Gradient boosting: fit a small tree to the residuals, shrink it, add it to the model, and repeat.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/collective.h"
#include "grow/grower.h"
#include "hornbeam/fit.h"

namespace hornbeam {

Model fit_boosting(const Dataset& data, const Parameters& parameters, const FitOptions& options);

// The trees grown so far, for each model of the fit: the trials', then any refitted ones'. All processes
// write the same journal. A fit that starts from one replays its finished rounds and ends with the same
// model.
using BoostingJournal = std::vector<std::vector<GrownTree>>;

// What one process knows of a fit on rows that are spread over several.
struct BoostingShare {
  Schema schema;                               // the same in all processes
  Collective* cluster = nullptr;               // null for a process on its own
  std::span<const std::uint32_t> row_numbers;  // in the whole table; empty where they count from 0
  BoostingJournal* journal = nullptr;          // null where none is kept; all processes must bring the same
};

// All processes call this together, with their own training and validation rows, and get the model that one
// process would have fitted to the whole table.
Model fit_boosting(const Dataset& data, const Parameters& parameters, const FitOptions& options,
                   const BoostingShare& share);

}  // namespace hornbeam
