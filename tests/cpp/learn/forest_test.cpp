#include <gtest/gtest.h>

#include "hornbeam/fit.h"
#include "hornbeam/model_file.h"
#include "learn/out_of_bag.h"
#include "support/small_tables.h"

namespace hornbeam::testing {
namespace {

// Long enough that features are shared among threads at the top and subtrees are handed over below.
TEST(ExactThreads, TreesAndForestsAreTheSameOnAnyNumber) {
  for (const Learner learner : {Learner::tree, Learner::forest}) {
    for (const std::uint32_t classes : {0U, 4U}) {
      const SmallTable table =
          small_table({.rows = 12000, .classes = classes, .missing = true, .levels = 30}, 1);
      Parameters parameters(learner, classes > 0 ? Task::classification : Task::regression);
      if (learner == Learner::tree) parameters.cv = 2;
      if (learner == Learner::forest) parameters.n_estimators.count = 3;
      std::vector<std::string> models;
      for (const int threads : {1, 2, 7}) {
        parameters.n_jobs = threads;
        Fit fitted = fit(table.data, parameters);
        if (fitted.out_of_bag) {
          fitted.model.record.curves = {fitted.out_of_bag->score(fitted.model, {}).curve};
          fitted.model.record.oob_importance = fitted.out_of_bag->importance(fitted.model, {});
        }
        models.push_back(to_bytes(fitted.model));
      }
      EXPECT_TRUE(models[0] == models[1] && models[0] == models[2]);
    }
  }
}

TEST(Forest, OutOfBagPredictionsAreTheMeanOfTheTreesThatLeftTheRowOut) {
  const SmallTable table = small_table({.rows = 700, .weighted = true, .missing = true}, 2);
  Parameters parameters(Learner::forest, Task::regression);
  parameters.n_estimators.count = 4;
  const Fit fitted = fit(table.data, parameters);
  const OutOfBagScore score = fitted.out_of_bag->score(fitted.model, {});
  std::vector<std::vector<std::uint32_t>> draws(4);
  for (std::size_t tree = 0; tree < 4; ++tree)
    dynamic_cast<const BaggedRows&>(*fitted.out_of_bag).bootstrap.draw(tree, draws[tree]);
  double squares = 0;
  double weight = 0;
  for (std::size_t row = 0; row < table.targets.size(); ++row) {
    double sum = 0;
    double votes = 0;
    for (std::size_t number = 0; number < 4; ++number) {
      if (draws[number][row] > 0) continue;
      const Tree& tree = fitted.model.trees[number];
      sum += tree.value(tree.find_leaf(table.row(row)))[0];
      ++votes;
    }
    ASSERT_EQ(std::isnan(score.predictions[row]), votes == 0);
    if (votes == 0) continue;
    ASSERT_DOUBLE_EQ(score.predictions[row], sum / votes);
    squares += table.weights[row] * std::pow(table.targets[row] - sum / votes, 2);
    weight += table.weights[row];
  }
  EXPECT_NEAR(score.curve.values.back(), squares / weight, 1e-9);
}

TEST(Forest, RowsAreDrawnInProportionToTheirWeight) {
  TrainingSet set{.targets = {.values = {0, 0, 0, 0}, .weights = {1, 0, 2, 5}}};
  const Bootstrap bootstrap(set, Parameters(Learner::forest, Task::regression));
  std::vector<double> shares(4, 0);
  std::vector<std::uint32_t> draws;
  constexpr int kTrees = 10000;
  for (std::size_t tree = 0; tree < kTrees; ++tree) {
    bootstrap.draw(tree, draws);
    for (std::size_t row = 0; row < 4; ++row) shares[row] += draws[row] / (3.0 * kTrees);
  }
  EXPECT_EQ(shares[1], 0);
  for (std::size_t row = 0; row < 4; ++row) EXPECT_NEAR(shares[row], set.targets.weights[row] / 8, 0.01);
}

TEST(Forest, ShufflingMattersOnlyForFeaturesWithASignal) {
  SmallTable table = small_table({.rows = 1500}, 4);
  Random(1).shuffle(std::span(table.cells[2]));
  table.data.features.columns[2] = Column::numbers("noise", table.cells[2]);
  Parameters parameters(Learner::bagging, Task::regression);
  parameters.n_estimators.count = 40;
  const Fit fitted = fit(table.data, parameters);
  const PermutationImportance importance = fitted.out_of_bag->importance(fitted.model, {});
  EXPECT_GT(importance.mean[0], 10 * importance.standard_error[0]);
  EXPECT_LT(std::abs(importance.mean[2]), importance.mean[0] / 20);
}

}  // namespace
}  // namespace hornbeam::testing
