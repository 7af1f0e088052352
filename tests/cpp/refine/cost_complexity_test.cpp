#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "hornbeam/fit.h"
#include "hornbeam/prune.h"
#include "support/small_tables.h"

namespace hornbeam::testing {
namespace {

struct Subtree {
  double cost = 0;
  std::uint32_t leaves = 1;
};

// The smallest subtree of least cost, straight from the definition.
Subtree best_subtree(const Tree& tree, double alpha) {
  std::vector<Subtree> best(tree.nodes.size());
  for (std::size_t at = tree.nodes.size(); at-- > 0;) {
    best[at] = {tree.statistics[at].risk / tree.cover[0] + alpha, 1};
    if (tree.nodes[at].is_leaf()) continue;
    const Subtree& left = best[tree.nodes[at].first_child()];
    const Subtree& right = best[tree.nodes[at].first_child() + 1];
    if (left.cost + right.cost < best[at].cost)
      best[at] = {left.cost + right.cost, left.leaves + right.leaves};
  }
  return best[0];
}

TEST(CostComplexity, EachStepIsTheBestSubtreeOverItsWholeRange) {
  for (std::uint32_t seed = 0; seed < 6; ++seed) {
    const TableShape shape{.rows = 300, .classes = seed % 2 * 3, .weighted = seed >= 4};
    Parameters parameters(Learner::tree, shape.classes > 0 ? Task::classification : Task::regression);
    parameters.prune = Prune::none;
    if (seed == 3) parameters.prune_loss = PruneLoss::error;
    const Model model = fit(small_table(shape, seed).data, parameters).model;
    const std::vector<PruningStep>& path = model.record.pruning->path;
    ASSERT_GT(path.size(), 5U);
    for (std::size_t step = 0; step < path.size(); ++step) {
      const double next = step + 1 < path.size() ? path[step + 1].alpha : 10 * path[step].alpha;
      for (const double share : {0.001, 0.999}) {
        const double alpha = std::lerp(path[step].alpha, next, share);
        const Subtree best = best_subtree(model.trees[0], alpha);
        ASSERT_EQ(best.leaves, path[step].leaves) << "seed " << seed << ", step " << step;
        ASSERT_NEAR(best.cost, path[step].training_loss + alpha * best.leaves, 1e-9 * best.cost);
      }
      ASSERT_EQ(prune_to_alpha(model, path[step].alpha).trees[0].leaf_count(), path[step].leaves);
      ASSERT_EQ(prune_to_leaves(model, path[step].leaves).trees[0].leaf_count(), path[step].leaves);
    }
  }
}

double squared_errors(const Tree& tree, const SmallTable& table, const std::vector<std::uint32_t>& rows) {
  double total = 0;
  for (const std::uint32_t row : rows) {
    total +=
        table.weights[row] * std::pow(table.targets[row] - tree.value(tree.find_leaf(table.row(row)))[0], 2);
  }
  return total;
}

TEST(CostComplexity, CrossValidationAgreesWithRefittingForEveryLambda) {
  const SmallTable table = small_table({.rows = 90, .weighted = true, .missing = true}, 3);
  std::vector<std::int64_t> ids(table.targets.size());
  for (std::size_t row = 0; row < ids.size(); ++row) ids[row] = static_cast<std::int64_t>(row % 3);
  const std::vector<Fold> folds = folds_from_ids(ids);
  Parameters parameters(Learner::tree, Task::regression);
  const std::vector<PruningStep> path =
      fit(table.data, parameters, {.folds = folds}).model.record.pruning->path;
  const double weight = std::accumulate(table.weights.begin(), table.weights.end(), 0.0);
  for (std::size_t step = 0; step < path.size(); ++step) {
    parameters.ccp_alpha = step + 1 < path.size() ? std::sqrt(path[step].alpha * path[step + 1].alpha) : 1e30;
    double total = 0;
    for (const Fold& fold : folds) {
      total +=
          squared_errors(fit(take_rows(table.data, fold.train), parameters).model.trees[0], table, fold.test);
    }
    EXPECT_NEAR(path[step].cv_loss, total / weight, 1e-9 * total / weight) << "step " << step;
  }
}

}  // namespace
}  // namespace hornbeam::testing
