// What boosting does where the user has not said: every default that depends on the data is chosen here. A
// count of rounds gets the textbook's plain algorithm, and `n_estimators="auto"` the most accurate recipe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hornbeam/fit.h"
#include "hornbeam/parameters.h"
#include "split/histogram/bin_search.h"

namespace hornbeam {

// The rows on which the number of rounds is chosen.
enum class Stopping : std::uint8_t { never, validation_rows, hold_out, folds };

struct TableFacts {
  std::uint64_t rows = 0;  // that have any weight
  std::size_t features = 0;
  std::size_t many_levelled = 0;  // categories of hundreds of levels
  std::size_t classes = 0;
  // What one ordinary row weighs. Defaults that are amounts of weight are multiples of it.
  double typical_weight = 1;
};

// The settings in which the models of one fit may differ.
struct TreeStyle {
  double learning_rate = 0;
  double subsample = 1;
  double feature_share = 1;
  double random_cut_share = 0;
  std::uint32_t max_leaves = 0;
  LevelRules level_rules;
  // Stop once so many rounds have not lowered the held-out loss by the plan's `tolerance`.
  std::uint32_t patience = 0;
};

struct BoostingPlan {
  Stopping stopping = Stopping::never;
  double hold_out_share = 0;
  std::uint32_t most_rounds = 0;
  double tolerance = 0;  // a share of the loss

  // Each has a *trial* on held-out rows. There are several only in a plan that `blends`.
  std::vector<TreeStyle> styles;
  // Whether the trials also set the styles' weights, and the rates at which they are fitted again.
  bool blends = false;
  // After its trial, up to so many models of a style are fitted to all rows and averaged. With 0, the trial's
  // model is kept.
  std::uint32_t refits = 1;

  bool vector_leaves = false;  // one tree a round for all classes, in place of one for each
  std::uint32_t min_leaf_rows = 1;
  double l2 = 0;
  double min_hessian = 0;
  double negligible_gain = 0;
};

// Leaves are numbered in 16 bits.
inline constexpr std::uint32_t kMostBoostedLeaves = 1 << 16;

BoostingPlan make_plan(const Parameters& parameters, const FitOptions& options, const TableFacts& facts);

// One of the models whose weighted sum is the fitted model.
struct Part {
  TreeStyle style;
  double weight = 1;
  std::size_t steps = 1;  // its own rounds in each of the whole model's
};

// The models to fit to all rows in `rounds` rounds, given each style's best round and weight in the trials.
std::vector<Part> plan_refits(const BoostingPlan& plan, std::span<const std::size_t> best_rounds,
                              std::span<const double> weights, std::size_t rounds);

}  // namespace hornbeam
