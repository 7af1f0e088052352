#include "predict/engine.h"

#include <algorithm>
#include <cmath>

#include "base/executor.h"
#include "predict/link.h"

namespace hornbeam {
namespace {

// The sweep costs nearly the same for one row as for a hundred.
constexpr std::size_t kLeastRowsToSweep = 16;
constexpr std::size_t kLeastRowsForCrowns = 32;
// Taking a row through a cold tree by the routing rule costs about as much as packing so many nodes.
constexpr std::size_t kNodesPackedForAWalk = 128;
constexpr std::size_t kRowsThatRepayCrowns = 16'000;
constexpr std::size_t kMostLeavesABlock = 1 << 20;
constexpr std::size_t kLeastNodesForThreads = 1 << 17;
// A block ends within this time or so, which keeps an interrupt prompt.
constexpr double kMostNanosecondsABlock = 50e6;

std::span<double> zeroed_sums(std::size_t count) {
  thread_local Buffer<double> memory;
  const std::span sums(memory.room_for(count), count);
  std::ranges::fill(sums, 0);
  return sums;
}

Buffer<std::uint64_t>& memory_for_cells() {
  thread_local Buffer<std::uint64_t> memory;
  return memory;
}

TreesToWalk start_rows(const Walker& walker, const Crowns* crowns, const ReadCells& read, std::size_t begin,
                       std::size_t rows) {
  thread_local Buffer<std::uint8_t> memory;
  return crowns != nullptr ? crowns->start(read, begin, rows, memory) : walker.all_trees();
}

// The sweep works best on whole blocks of its own.
std::size_t rows_in_block(const Walker& walker, const Crowns* crowns) {
  if (crowns == nullptr) return walker.block_rows();
  return std::max<std::size_t>(walker.block_rows() / ByteSweep::kBlockRows, 1) * ByteSweep::kBlockRows;
}

std::size_t prompt_rows(double nanoseconds_a_row) {
  return static_cast<std::size_t>(kMostNanosecondsABlock / nanoseconds_a_row) + 1;
}

void add_by_rule(const Model& model, const double* features, double* sums) {
  for (const Tree& tree : model.trees) {
    const std::uint32_t leaf = tree.find_leaf(features);
    if (!tree.equations.empty()) {
      sums[tree.first_output] += tree.equations[leaf].value(features);
      continue;
    }
    for (std::uint32_t k = 0; k < tree.width; ++k) sums[tree.first_output + k] += tree.value(leaf)[k];
  }
}

void add_row_by_rule(const Model& model, const ReadCells& read, std::size_t row, double* sums) {
  std::vector<double> features(model.schema.features.size());
  for (std::size_t f = 0; f < features.size(); ++f) read(f, row, {&features[f], 1});
  add_by_rule(model, features.data(), sums);
}

}  // namespace

Engine::Engine(const Model& model) : model_(model) {
  for (const Tree& tree : model.trees) {
    nodes_ += tree.nodes.size();
    walk_nanoseconds_ += 1 + std::log2(static_cast<double>(tree.nodes.size()));
  }
  walk_nanoseconds_ += static_cast<double>(model.schema.features.size());
}

// Packing waits until the rows scored without it have cost as much as it will. So a large forest answers its
// first few rows at once, and no sequence of batches takes much over twice its least time.
bool Engine::repays_packing(std::size_t rows) const {
  return walker_.is_made() ||
         (rows_without_walker_ += rows) * model_.trees.size() * kNodesPackedForAWalk >= nodes_;
}

std::optional<std::int32_t> Engine::jobs_for_packing(const PredictOptions& options) const {
  return nodes_ >= kLeastNodesForThreads ? options.n_jobs : 1;
}

const Walker& Engine::walker(const PredictOptions& options) const {
  return walker_.get([&] {
    Executor executor(jobs_for_packing(options));
    return Walker(model_, model_.trees, executor);
  });
}

const Crowns* Engine::crowns(std::size_t rows, const Walker& walker) const {
  if (rows < kLeastRowsForCrowns) return nullptr;
  if (!crowns_.is_made() && rows_without_crowns_.fetch_add(rows) + rows < kRowsThatRepayCrowns)
    return nullptr;
  const std::optional<Crowns>& packed = crowns_.get([&] { return Crowns::pack(model_.schema, walker); });
  return packed ? &*packed : nullptr;
}

const ByteSweep* Engine::sweep(std::size_t rows) const {
  if (rows < kLeastRowsToSweep) return nullptr;
  const std::optional<ByteSweep>& packed =
      sweep_.get([&] { return ByteSweep::pack(model_.schema, model_.trees, model_.outputs()); });
  return packed ? &*packed : nullptr;
}

const std::vector<std::vector<std::uint32_t>>& Engine::leaf_numbers(const PredictOptions& options) const {
  return leaf_numbers_.get([&] {
    std::vector<std::vector<std::uint32_t>> numbers(model_.trees.size());
    Executor(jobs_for_packing(options)).for_each(numbers.size(), [&](std::size_t tree, std::size_t) {
      numbers[tree] = model_.trees[tree].leaf_numbers();
    });
    return numbers;
  });
}

std::span<const LevelMatcher> Engine::matchers() const {
  return matchers_.get([&] {
    std::vector<LevelMatcher> matchers;
    matchers.reserve(model_.schema.features.size());
    for (const Feature& feature : model_.schema.features) matchers.emplace_back(feature.levels);
    return matchers;
  });
}

const std::optional<Chains>& Engine::chains() const {
  return chains_.get([&] { return Chains::pack(model_); });
}

std::span<const Clock> Engine::clocks() const {
  return clocks_.get([&] { return find_clocks(model_); });
}

void Engine::score(std::size_t rows, const ReadCells& read, const PredictOptions& options,
                   const TakeScores& take) const {
  const auto run = [&](std::size_t most_rows, double nanoseconds, const auto& add) {
    const auto score_block = [&](const RowBlock& block) {
      const std::span<double> sums = zeroed_sums(block.count * model_.outputs());
      add(block.begin, block.count, sums.data());
      sums_to_raw(model_, sums);
      take(block.begin, sums);
    };
    for_each_block({rows, std::min(most_rows, prompt_rows(nanoseconds)), nanoseconds, "Scoring"}, options,
                   std::cref(score_block));
  };
  if (const ByteSweep* packed = sweep(rows)) {
    const std::size_t work = packed->steps.size() / 64 + packed->trees.size() / 4 + packed->columns + 1;
    run(ByteSweep::kBlockRows, static_cast<double>(work),
        [&](std::size_t begin, std::size_t count, double* sums) { packed->add(read, begin, count, sums); });
  } else if (repays_packing(rows)) {
    const Walker& walk = walker(options);
    const Crowns* tops = crowns(rows, walk);
    run(rows_in_block(walk, tops), walk_nanoseconds_,
        [&](std::size_t begin, std::size_t count, double* sums) {
          const TreesToWalk trees = start_rows(walk, tops, read, begin, count);
          walk.add(walk.encode(read, begin, count, memory_for_cells()), count, trees, sums);
        });
  } else {
    run(1, 16 * walk_nanoseconds_,
        [&](std::size_t row, std::size_t, double* sums) { add_row_by_rule(model_, read, row, sums); });
  }
}

void Engine::find_leaves(BlockPlan plan, const ReadCells& read, const PredictOptions& options,
                         const TakeLeaves& take) const {
  const Walker& walk = walker(options);
  const Crowns* tops = crowns(plan.rows, walk);
  plan.nanoseconds_a_row += walk_nanoseconds_;
  plan.most_rows = std::min({rows_in_block(walk, tops), prompt_rows(walk_nanoseconds_),
                             kMostLeavesABlock / (walk.trees.size() + 1) + 1});
  for_each_block(plan, options, [&](const RowBlock& block) {
    thread_local Buffer<std::uint32_t> memory;
    const std::span leaves(memory.room_for(block.count * walk.trees.size()), block.count * walk.trees.size());
    const TreesToWalk trees = start_rows(walk, tops, read, block.begin, block.count);
    walk.find_leaves(walk.encode(read, block.begin, block.count, memory_for_cells()), block.count, trees,
                     leaves.data());
    take(block, leaves);
  });
}

std::span<double> Engine::score_row(const double* features) const {
  const std::span<double> sums = zeroed_sums(model_.outputs());
  if (model_.trees.size() > 1 && repays_packing(1)) {
    const Walker& walk = walker({.n_jobs = 1});
    walk.add(walk.encode_row(features, memory_for_cells()), 1, walk.all_trees(), sums.data());
  } else {
    add_by_rule(model_, features, sums.data());
  }
  sums_to_raw(model_, sums);
  return sums;
}

}  // namespace hornbeam
