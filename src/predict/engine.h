// Chooses how to score a batch, and packs the model for that way when it first pays. There are three ways,
// which agree to the last bit: the routing rule itself, the walker and the sweep. For a forest, the sweep
// starts the rows off and the walker finishes. Sparse rows have a fourth, the chains.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include "base/lazy.h"
#include "hornbeam/predict.h"
#include "predict/chains.h"
#include "predict/clocks.h"
#include "predict/crowns.h"
#include "predict/rows.h"
#include "predict/sweep.h"
#include "predict/walker.h"

namespace hornbeam {

// Receives the raw scores of the rows from `begin` on, and may overwrite them. Blocks come in any order and
// on any thread, except that one thread takes them in order.
using TakeScores = std::function<void(std::size_t begin, std::span<double> raw)>;

// Receives the leaves of a block of rows, as trees × rows places in their trees, and may overwrite them.
using TakeLeaves = std::function<void(const RowBlock& block, std::span<std::uint32_t> leaves)>;

class Engine {
 public:
  // Borrows the model.
  explicit Engine(const Model& model);

  void score(std::size_t rows, const ReadCells& read, const PredictOptions& options,
             const TakeScores& take) const;
  // The plan's time a row is what `take` needs. The size of a block is chosen here.
  void find_leaves(BlockPlan plan, const ReadCells& read, const PredictOptions& options,
                   const TakeLeaves& take) const;
  // The raw scores of one row, which last until this thread next scores anything.
  std::span<double> score_row(const double* features) const;

  const std::optional<Chains>& chains() const;
  const Walker& walker(const PredictOptions& options) const;
  const std::vector<std::vector<std::uint32_t>>& leaf_numbers(const PredictOptions& options) const;
  std::span<const LevelMatcher> matchers() const;  // for each feature
  std::span<const Clock> clocks() const;

 private:
  bool repays_packing(std::size_t rows) const;
  std::optional<std::int32_t> jobs_for_packing(const PredictOptions& options) const;
  const ByteSweep* sweep(std::size_t rows) const;
  const Crowns* crowns(std::size_t rows, const Walker& walker) const;

  const Model& model_;
  std::size_t nodes_ = 0;
  double walk_nanoseconds_ = 1;  // for a row, roughly
  mutable std::atomic<std::size_t> rows_without_walker_ = 0;
  mutable std::atomic<std::size_t> rows_without_crowns_ = 0;
  Lazy<std::vector<LevelMatcher>> matchers_;
  Lazy<std::vector<Clock>> clocks_;
  Lazy<Walker> walker_;
  Lazy<std::optional<Chains>> chains_;
  Lazy<std::optional<ByteSweep>> sweep_;
  Lazy<std::optional<Crowns>> crowns_;
  Lazy<std::vector<std::vector<std::uint32_t>>> leaf_numbers_;
};

}  // namespace hornbeam
