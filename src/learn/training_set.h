// A dataset made ready for exact trees, once for all the trees and folds of a fit.
#pragma once

#include <cstdint>
#include <span>

#include "base/executor.h"
#include "criterion/node_rows.h"
#include "data/ranks.h"
#include "data/targets.h"
#include "grow/exact_grower.h"
#include "hornbeam/model.h"
#include "refine/node_values.h"

namespace hornbeam {

struct TrainingSet {
  RankedTable table;
  Targets targets;  // with the class weights; weights that are all equal are dropped
  Score score = Score::squared_error;
  std::size_t classes = 0;

  // Also gives the model its schema, outputs, row count and notices. Whoever asks for `late_thresholds` must
  // place them (learn/late_thresholds.h).
  static TrainingSet prepare(const Dataset& data, Model& model, Executor& executor,
                             bool late_thresholds = false);
  // Further rows, as a model that has its schema sees them. Their weights stay as they are.
  static TrainingSet seen_by(const Model& model, const Dataset& data, Notices& notices, Executor& executor);

  // Rows without weight or exposure count for nothing, not even in placing thresholds.
  bool counts(std::size_t row) const { return targets.weight(row) > 0 && targets.exposure(row) > 0; }

  // The listed rows with their weights. A row that is listed twice weighs double.
  NodeRows weighted_rows(std::span<const std::uint32_t> rows, RowStore& store) const;
  NodeRows all_rows(RowStore& store) const;
  // A bootstrap sample, given as each row's number of draws. The weights have had their say in the draw.
  NodeRows drawn_rows(std::span<const std::uint32_t> draws, RowStore& store) const;

  ExactSettings settings(const Parameters& parameters) const;
  Estimation estimation(const Parameters& parameters) const;
};

// Grows a tree within the user's limits, which for weights are shares of these rows' total.
ExactTree grow_within_limits(ExactGrower& grower, const NodeRows& rows, const Parameters& parameters,
                             const Estimation& estimation, std::uint64_t key, const Describer& describe = {});

}  // namespace hornbeam
