// Trees that are large enough to be grown in parts and grafted, and forests that place thresholds late.
#include <gtest/gtest.h>

#include <limits>

#include "hornbeam/cluster.h"
#include "hornbeam/fit.h"
#include "hornbeam/model_file.h"
#include "learn/forest.h"
#include "learn/out_of_bag.h"
#include "support/small_tables.h"

namespace hornbeam::testing {
namespace {

struct NodeSums {
  std::uint32_t rows = 0;
  double weight = 0;
  double exposure = 0;
  double target = 0;
};

std::vector<NodeSums> sums_by_routing(const Tree& tree, const SmallTable& table) {
  std::vector<NodeSums> sums(tree.nodes.size());
  const std::vector<std::uint32_t> parents = tree.parents();
  for (std::size_t row = 0; row < table.targets.size(); ++row) {
    for (std::uint32_t node = tree.find_leaf(table.row(row));; node = parents[node]) {
      ++sums[node].rows;
      sums[node].weight += table.weights[row];
      sums[node].exposure += table.weights[row] * table.exposures[row];
      sums[node].target += table.weights[row] * table.targets[row];
      if (node == 0) break;
    }
  }
  return sums;
}

TEST(GraftedTree, EveryNodeDescribesTheRowsThatReachIt) {
  for (const bool poisson : {false, true}) {
    const SmallTable table =
        small_table({.rows = 4000, .weighted = true, .missing = true, .exposure = poisson, .levels = 30}, 4);
    Parameters parameters(Learner::tree, Task::regression);
    parameters.prune = Prune::none;
    if (poisson) {
      parameters.criterion = Criterion::poisson;
      parameters.exposure = "exposure";
      parameters.shrink = 1;
    }
    const Tree tree = fit(table.data, parameters).model.trees[0];
    const std::vector<NodeSums> sums = sums_by_routing(tree, table);
    const double prior_events = poisson ? 1 : 0;
    const double prior_exposure = prior_events * sums[0].exposure / sums[0].target;
    for (std::uint32_t node = 0; node < tree.nodes.size(); ++node) {
      ASSERT_EQ(tree.statistics[node].rows, sums[node].rows);
      ASSERT_NEAR(tree.cover[node], sums[node].weight, 1e-8);
      ASSERT_NEAR(tree.value(node)[0],
                  (sums[node].target + prior_events) / (sums[node].exposure + prior_exposure), 1e-8);
    }
  }
}

Dataset with_infinities(const SmallTable& table) {
  std::vector<double> cells = table.cells[0];
  for (std::size_t row = 0; row < 40; ++row)
    cells[row] = (row % 2 == 0 ? -1 : 1) * std::numeric_limits<double>::infinity();
  Dataset data = table.data;
  data.features.columns[0] = Column::numbers("x0", cells);
  return data;
}

TEST(LateThresholds, ChangeNeitherTheTreesNorTheOutOfBagFigures) {
  for (const std::uint32_t classes : {0U, 3U}) {
    const Dataset data = with_infinities(small_table({.rows = 600, .classes = classes, .missing = true}, 5));
    Parameters parameters(Learner::forest, classes > 0 ? Task::classification : Task::regression);
    parameters.n_estimators.count = 3;
    const Fit late = fit(data, parameters);
    const auto ranks_of = [](const Fit& fitted) {
      return dynamic_cast<const BaggedRows&>(*fitted.out_of_bag).set.table.columns[0].rank_count();
    };

    // The first trees of a forest so large that its columns keep their values.
    Model large(parameters);
    large.parameters.n_estimators.count = 1000;
    std::vector<ForestPart> parts;
    parts.push_back(grow_forest_part(data, large, {0, 3}, {}));
    const Fit early = join_trees(std::move(parts), data, parameters, {});

    ASSERT_LT(ranks_of(late), ranks_of(early));
    EXPECT_TRUE(to_bytes(late.model) == to_bytes(early.model));
    EXPECT_EQ(late.out_of_bag->score(late.model, {}).curve.values,
              early.out_of_bag->score(early.model, {}).curve.values);
    EXPECT_EQ(late.out_of_bag->importance(late.model, {}).mean,
              early.out_of_bag->importance(early.model, {}).mean);
  }
}

}  // namespace
}  // namespace hornbeam::testing
