// A full tree's nodes have every size, so checking each of them against the oracle covers every search path.
#include <gtest/gtest.h>
#include <hwy/highway.h>

#include <numeric>

#include "hornbeam/fit.h"
#include "hornbeam/model_file.h"
#include "split/exact_oracle.h"
#include "support/targets.h"

namespace hornbeam::testing {
namespace {

Parameters full_tree(Criterion criterion, const TableShape& shape) {
  Parameters parameters(Learner::tree, shape.classes > 0 ? Task::classification : Task::regression);
  parameters.criterion = criterion;
  parameters.prune = Prune::none;
  if (shape.exposure) parameters.exposure = "exposure";
  return parameters;
}

void expect_the_oracles_gains(const Tree& tree, const SmallTable& table, const Parameters& parameters) {
  const ExactOracle oracle(table, parameters);
  std::vector<ExactOracle::Rows> rows(tree.nodes.size());
  rows[0].resize(table.targets.size());
  std::iota(rows[0].begin(), rows[0].end(), 0);
  const double tolerance = 1e-9 * oracle.cost(rows[0]);
  for (std::uint32_t at = 0; at < tree.nodes.size(); ++at) {
    const Node& node = tree.nodes[at];
    const double cost = oracle.cost(rows[at]);
    ASSERT_EQ(tree.statistics[at].rows, rows[at].size()) << "node " << at;
    ASSERT_NEAR(tree.statistics[at].impurity * tree.cover[at], cost, tolerance) << "node " << at;
    if (node.is_leaf()) {
      ASSERT_TRUE(cost < tolerance || oracle.best_gain(rows[at]) < 0) << "leaf " << at << " could be split";
      continue;
    }
    for (const std::size_t row : rows[at])
      rows[node.first_child() + tree.child(node, table.row(row))].push_back(row);
    const double gain =
        cost - oracle.cost(rows[node.first_child()]) - oracle.cost(rows[node.first_child() + 1]);
    ASSERT_NEAR(gain, oracle.best_gain(rows[at]), tolerance)
        << "node " << at << " of " << rows[at].size() << " rows";
  }
}

// The bytes of the model on each SIMD target that this processor has.
std::vector<std::string> models_by_target(const Dataset& data, const Parameters& parameters) {
  std::vector<std::string> models;
  on_every_target([&] { models.push_back(to_bytes(fit(data, parameters).model)); });
  return models;
}

SmallTable only_the_levels(SmallTable table) {
  std::vector<Column>& columns = table.data.features.columns;
  table.cells.erase(table.cells.begin(), table.cells.end() - 1);
  columns.erase(columns.begin(), columns.end() - 1);
  return table;
}

struct Case {
  Criterion criterion;
  std::uint32_t classes = 0;
  bool exposure = false;
};

class ExactSearch : public ::testing::TestWithParam<Case> {};

TEST_P(ExactSearch, FindsTheOraclesSplitInEveryNodeOnEveryTarget) {
  for (std::uint32_t variant = 0; variant < 4; ++variant) {
    SCOPED_TRACE(variant);
    const TableShape shape{260, GetParam().classes, variant % 2 == 1, variant >= 2, GetParam().exposure};
    const SmallTable table = small_table(shape, variant);
    Parameters parameters = full_tree(GetParam().criterion, shape);
    parameters.min_samples_leaf = variant % 3 == 0 ? 1 : 4;
    const Model model = fit(table.data, parameters).model;
    expect_the_oracles_gains(model.trees[0], table, parameters);
    for (const std::string& bytes : models_by_target(table.data, parameters))
      EXPECT_TRUE(bytes == to_bytes(model));
  }
}

INSTANTIATE_TEST_SUITE_P(Criteria, ExactSearch,
                         ::testing::Values(Case{Criterion::gini, 2}, Case{Criterion::gini, 12},
                                           Case{Criterion::gini, 60}, Case{Criterion::entropy, 2},
                                           Case{Criterion::entropy, 60},
                                           Case{Criterion::misclassification, 3},
                                           Case{Criterion::squared_error}, Case{Criterion::absolute_error},
                                           Case{Criterion::poisson}, Case{Criterion::poisson, 0, true}));

TEST(ExactSearch, TriesEverySubsetOfTwelveLevels) {
  for (const Case& test :
       {Case{Criterion::gini, 4}, Case{Criterion::absolute_error}, Case{Criterion::squared_error}}) {
    const TableShape shape{.rows = 40, .classes = test.classes, .missing = true, .levels = 12};
    const SmallTable table = only_the_levels(small_table(shape, 5));
    Parameters parameters = full_tree(test.criterion, shape);
    parameters.min_samples_leaf = 18;
    expect_the_oracles_gains(fit(table.data, parameters).model.trees[0], table, parameters);
  }
}

TEST(ExactSearch, FindsTheSubsetOfLeastAbsoluteError) {
  for (std::uint32_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const TableShape shape{
        .rows = 12 + 2 * seed, .weighted = seed % 2 == 1, .missing = seed % 3 == 0, .levels = 8};
    const SmallTable table = only_the_levels(small_table(shape, seed));
    Parameters parameters = full_tree(Criterion::absolute_error, shape);
    parameters.min_samples_leaf = seed % 4 < 2 ? 1 : 4;
    expect_the_oracles_gains(fit(table.data, parameters).model.trees[0], table, parameters);
  }
}

TEST(ExactSearch, OnlyAnUnprunedTreeSplitsManyLevelsThatGainNoMoreThanChance) {
  const TableShape shape{.rows = 600, .classes = 2, .levels = 200};
  SmallTable table = only_the_levels(small_table(shape, 1));
  Random(1).shuffle(std::span(table.targets));
  table.data.target = Column::numbers("y", table.targets);
  Parameters parameters = full_tree(Criterion::gini, shape);
  const Tree tree = fit(table.data, parameters).model.trees[0];
  // With a leaf for each share of a class that some level has, nothing is left to part.
  std::vector<ExactOracle::Rows> rows_by_level(shape.levels);
  for (std::size_t row = 0; row < shape.rows; ++row)
    rows_by_level[static_cast<std::size_t>(table.cells[0][row])].push_back(row);
  double left_to_part = 0;
  for (const ExactOracle::Rows& rows : rows_by_level)
    left_to_part -= ExactOracle(table, parameters).cost(rows);
  for (std::size_t node = 0; node < tree.nodes.size(); ++node)
    left_to_part += tree.nodes[node].is_leaf() ? tree.statistics[node].impurity * tree.cover[node] : 0;
  EXPECT_NEAR(left_to_part, 0, 1e-9);
  parameters.prune = Prune::pessimistic;
  EXPECT_EQ(fit(table.data, parameters).model.trees[0].leaf_count(), 1);
}

TEST_P(ExactSearch, FindsTheOraclesSplitAmongColumnsOfMostlyOneValue) {
  for (std::uint32_t variant = 0; variant < 4; ++variant) {
    SCOPED_TRACE(variant);
    const TableShape shape{120, GetParam().classes, variant % 2 == 1, variant >= 2};
    const SmallTable table = with_rare_values(small_table(shape, variant), 12, shape.missing);
    Parameters parameters = full_tree(GetParam().criterion, shape);
    parameters.min_samples_leaf = variant % 3 == 0 ? 1 : 3;
    expect_the_oracles_gains(fit(table.data, parameters).model.trees[0], table, parameters);
  }
}

// Lists are made only where most columns suit them.
TEST(ExactSearch, ListsChangeNoTreeOnAnyThreads) {
  for (const Case& test : {Case{Criterion::gini, 2}, Case{Criterion::entropy, 7}, Case{Criterion::poisson}}) {
    const TableShape shape{.rows = 3000, .classes = test.classes, .missing = true};
    SmallTable table = with_rare_values(small_table(shape, 2), 90, true);
    Parameters parameters = full_tree(test.criterion, shape);
    parameters.max_depth = 25;
    parameters.n_jobs = 3;
    const Tree listed = fit(table.data, parameters).model.trees[0];
    // Copies of the first column lose every tie to it.
    std::vector<Column>& columns = table.data.features.columns;
    for (int copy = 0; copy < 100; ++copy)
      columns.push_back(Column::numbers("copy" + std::to_string(copy), table.cells[0]));
    parameters.n_jobs = 1;
    const Tree plain = fit(table.data, parameters).model.trees[0];
    EXPECT_EQ(listed.cover, plain.cover);
    EXPECT_EQ(listed.values, plain.values);
  }
}

// On noise many buckets come close to the best, which is where a wrong bound would show.
TEST(ExactSearch, TheScreenKeepsTheBestCutOfNoise) {
  for (std::uint32_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const TableShape shape{400, std::array{0U, 2U, 5U}[seed % 3], seed % 2 == 1, seed % 4 >= 2};
    SmallTable table = small_table(shape, seed);
    Random(seed).shuffle(std::span(table.targets));
    table.data.target = Column::numbers("y", table.targets);
    table.cells.resize(1);
    table.data.features.columns.resize(1);
    Parameters parameters = full_tree(shape.classes > 0 ? Criterion::gini : Criterion::squared_error, shape);
    parameters.max_depth = 1;
    const Tree tree = fit(table.data, parameters).model.trees[0];
    ExactOracle::Rows rows(shape.rows);
    std::iota(rows.begin(), rows.end(), 0);
    const auto cost = [&](std::size_t node) { return tree.statistics[node].impurity * tree.cover[node]; };
    EXPECT_NEAR(cost(0) - cost(1) - cost(2), ExactOracle(table, parameters).best_gain(rows), 1e-9 * cost(0));
  }
}

TEST(ExactSearch, ASparseColumnGivesTheSameTreeAsADenseOne) {
  for (const Case& test :
       {Case{Criterion::gini, 12}, Case{Criterion::squared_error}, Case{Criterion::absolute_error}}) {
    const TableShape shape{.rows = 3000, .classes = test.classes, .weighted = test.classes == 0};
    SmallTable table = small_table(shape, 1);
    const Parameters parameters = full_tree(test.criterion, shape);
    const std::string dense = to_bytes(fit(table.data, parameters).model);
    std::vector<std::int32_t> rows;
    std::vector<double> values;
    for (std::size_t row = 0; row < shape.rows; ++row) {
      if (table.cells[3][row] == 0 && row % 100 != 0) continue;  // a few zeros are stored
      rows.push_back(static_cast<std::int32_t>(row));
      values.push_back(table.cells[3][row]);
    }
    table.data.features.columns[3].cells = Sparse{rows, values.data()};
    EXPECT_TRUE(to_bytes(fit(table.data, parameters).model) == dense);
  }
}

}  // namespace
}  // namespace hornbeam::testing
