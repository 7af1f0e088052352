#include "predict/rows.h"

#include <algorithm>

#include "base/executor.h"
#include "base/fail.h"
#include "predict/engine.h"

namespace hornbeam {
namespace {

// Starting and joining a thread takes about a tenth of a millisecond.
constexpr double kNanosecondsForAThread = 250'000;

std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

}  // namespace

BoundTable bind_table(const Table& table, const Predictor& predictor, const PredictOptions& options) {
  Notices unheard;
  BoundTable bound(table, predictor.model().schema, options.notices != nullptr ? *options.notices : unheard,
                   predictor.engine().matchers());
  check_clocks(bound, predictor.engine().clocks());
  return bound;
}

std::vector<bool> features_used(const Schema& schema, std::span<const Tree> trees) {
  std::vector<bool> used(schema.features.size());
  std::size_t unused = used.size();
  const auto use = [&](std::uint32_t feature) {
    if (used[feature]) return;
    used[feature] = true;
    --unused;
  };
  for (const Tree& tree : trees) {
    if (unused == 0) break;
    for (const Node& node : tree.nodes) {
      if (!node.is_leaf() && node.kind() != NodeKind::oblique) use(node.feature());
    }
    for (const Projection& projection : tree.projections) {
      for (const Projection::Term& term : projection.terms) use(term.feature);
    }
    for (const Equation& equation : tree.equations) {
      for (const Equation::Term& term : equation.terms) use(term.feature);
    }
  }
  return used;
}

std::size_t most_levels(const Schema& schema) {
  std::size_t most = 0;
  for (const Feature& feature : schema.features) most = std::max(most, feature.levels.size());
  return most;
}

void RowBlock::checkpoint() const {
  if (executor != nullptr) executor->checkpoint();
}

void for_each_block(const BlockPlan& plan, const PredictOptions& options,
                    const std::function<void(const RowBlock&)>& task) {
  const double nanoseconds = plan.nanoseconds_a_row * static_cast<double>(plan.rows);
  const auto worthwhile = static_cast<std::size_t>(nanoseconds / kNanosecondsForAThread);
  if (worthwhile < 2) {
    for (std::size_t begin = 0; begin < plan.rows; begin += plan.most_rows)
      task({begin, std::min(plan.most_rows, plan.rows - begin)});
    return;
  }
  const std::size_t threads = std::min(Executor(options.n_jobs).threads(), worthwhile);
  Executor executor(static_cast<std::int32_t>(threads), options.monitor);
  // Blocks of one size, and the same number of them for each thread.
  const std::size_t each = divide_up(plan.rows, threads * plan.most_rows);
  const std::size_t size = divide_up(plan.rows, threads * each);
  executor.begin_stage(plan.stage, plan.rows);
  executor.for_each(divide_up(plan.rows, size), [&](std::size_t block, std::size_t) {
    const std::size_t count = std::min(size, plan.rows - block * size);
    task({block * size, count, &executor});
    executor.advance(count);
  });
}

void check_size(std::size_t given, std::size_t needed) {
  if (given != needed)
    fail(ErrorKind::usage, "the call needs room for {} numbers, and was given {}", needed, given);
}

}  // namespace hornbeam
