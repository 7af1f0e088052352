// All that the models of one boosting fit have in common: the rows, their bins or ranks, and the settings.
#pragma once

#include <optional>
#include <vector>

#include "base/collective.h"
#include "base/executor.h"
#include "data/bound_table.h"
#include "data/ranks.h"
#include "hornbeam/parameters.h"
#include "learn/boosting/plan.h"
#include "learn/boosting/rows.h"
#include "loss/objective.h"
#include "split/histogram/binned_table.h"

namespace hornbeam {

struct BoostingProblem {
  // Checks the targets against the loss, and bins or ranks the table. Borrows its arguments.
  BoostingProblem(const Dataset& data, const Schema& schema, const Parameters& settings,
                  const FitOptions& options, std::span<const std::uint32_t> row_numbers,
                  Collective* processes, Executor& threads, Notices& notices);

  const Parameters& parameters;
  Collective* cluster;
  Executor& executor;
  Objective objective;
  std::vector<int> directions;     // of monotone constraints, by feature; empty without any
  std::vector<BoundTable> tables;  // for training, and perhaps for validation
  BoostingRows rows;
  std::uint64_t fingerprint = 0;  // of all processes' training rows
  BoostingPlan plan;
  // One of the two, by `max_bins`.
  std::optional<BinnedTable> binned;
  std::optional<RankedTable> ranked;

  // How many trees one step of one model adds.
  std::size_t trees_per_step() const { return plan.vector_leaves ? 1 : objective.outputs; }
  // Without a `huber_delta`, each round takes its own from the errors.
  bool adapts_huber_delta() const { return objective.loss == Loss::huber && !parameters.huber_delta; }
  // The loss that curves report. It must mean the same in every round.
  Objective measured_objective() const {
    return adapts_huber_delta() ? Objective{.loss = Loss::absolute_error} : objective;
  }
};

}  // namespace hornbeam
