// What boosting does where the user has not said: every default that depends on the data is chosen here. A
// count of rounds gets the textbook's plain algorithm, and `n_estimators="auto"` the most accurate recipe.
#pragma once

#include <cstddef>
#include <cstdint>

#include "hornbeam/fit.h"
#include "hornbeam/parameters.h"
#include "split/histogram/bin_search.h"

namespace hornbeam {

// The rows on which the number of rounds is chosen.
enum class Stopping : std::uint8_t {
  never,
  validation_rows,
  hold_out,
  folds_then_refit,
};

struct TableFacts {
  std::uint64_t rows = 0;  // that have any weight
  std::size_t features = 0;
  std::size_t many_levelled = 0;  // categories of hundreds of levels
  std::size_t classes = 0;
  // What one ordinary row weighs. Defaults that are amounts of weight are multiples of it.
  double typical_weight = 1;
};

struct BoostingPlan {
  Stopping stopping = Stopping::never;
  double hold_out_share = 0;
  std::uint32_t most_rounds = 0;
  // Stop once so many rounds have not lowered the held-out loss by this share.
  std::uint32_t patience = 0;
  double tolerance = 0;

  // After the folds, so many models are fitted to all rows at this rate, and averaged.
  std::uint32_t refits = 1;
  double refit_learning_rate = 0;

  double learning_rate = 0;
  double subsample = 1;
  double feature_share = 1;
  double random_cut_share = 0;
  std::uint32_t max_leaves = 0;
  std::uint32_t min_leaf_rows = 1;
  double l2 = 0;
  double min_hessian = 0;
  double negligible_gain = 0;
  LevelRules level_rules;
};

// Leaves are numbered in 16 bits.
inline constexpr std::uint32_t kMostBoostedLeaves = 1 << 16;

BoostingPlan make_plan(const Parameters& parameters, const FitOptions& options, const TableFacts& facts);

}  // namespace hornbeam
