// Permutation importance and partial dependence.
#include <gtest/gtest.h>

#include <numeric>

#include "hornbeam/error.h"
#include "hornbeam/explain.h"
#include "support/random_model.h"

namespace hornbeam {
namespace {

using testing::RandomModels;

// Predicts 0 or 2 by the sign of x0, and ignores x1.
Predictor sign_of_first() {
  const auto model = RandomModels({.numbers = 2, .categories = 0, .rounds = 1, .leaves = 2}, 1).model();
  Tree& tree = model->trees.front();
  tree.nodes = {Node::threshold(0, 0, 0), Node::leaf(1), Node::leaf(2)};
  tree.nodes[0].set_first_child(1);
  tree.values = {1, 0, 2};
  return Predictor(model);
}

TEST(PermutationImportance, IsTheExpectedRiseOnAnyThreads) {
  std::vector<double> x(2000);
  std::iota(x.begin(), x.end(), -999.5);
  const Predictor predictor = sign_of_first();
  const Table table{{Column::numbers("x0", x), Column::numbers("x1", x)}};
  const Dataset data{table, Column::numbers("y", predictor.predict(table))};
  const auto result =
      permutation_importance(predictor, data, {.metric = "mae", .repeats = 40}, {.n_jobs = 3});
  // Half the rows come out wrong by 2; the share wrong has a standard deviation of 0.5 / √2000.
  const double standard_error = 2 * 0.5 / std::sqrt(2000.0 * 40);
  EXPECT_EQ(result.metric, "MAE");
  EXPECT_NEAR(result.mean[0], 1, 4 * standard_error);
  EXPECT_NEAR(result.standard_error[0], standard_error, standard_error / 2);
  EXPECT_EQ(result.mean[1], 0);
  EXPECT_EQ(permutation_importance(predictor, data, {.metric = "mae", .repeats = 40}, {.n_jobs = 1}).mean,
            result.mean);
  EXPECT_NEAR(permutation_importance(predictor, data, {.metric = "r2"}).mean[0], 2, 0.2);
}

TEST(PartialDependence, IsTheMeanOfPredictionsWithTheColumnsReplaced) {
  RandomModels random({.rounds = 5, .classes = 3, .link = Link::softmax}, 2);
  const Predictor predictor(random.model());
  const Table table = random.table(60);
  std::vector<double> weights(60);
  std::iota(weights.begin(), weights.end(), 0);
  const auto result = partial_dependence(predictor, table, std::vector{1U, 4U},
                                         {.grid_resolution = 7, .individual = true, .weights = weights});
  ASSERT_EQ(result.grids[0].size(), 7);
  ASSERT_EQ(result.grids[1].size(), 6);
  for (std::size_t point = 0; point < 42; ++point) {
    Table held = table;
    held.columns[1] = Column::numbers("x1", std::vector(60, result.grids[0][point / 6]));
    held.columns[4] =
        Column::categories("x4", std::vector(60, static_cast<std::int32_t>(result.grids[1][point % 6])),
                           table.columns[4].levels);
    const std::vector<double> predictions = predictor.predict(held);
    double mean = 0;
    for (std::size_t row = 0; row < 60; ++row) {
      mean += weights[row] * predictions[row * 3 + 2] / (59 * 30);
      ASSERT_EQ(result.individual[(row * 42 + point) * 3 + 2], predictions[row * 3 + 2]);
    }
    EXPECT_NEAR(result.average[point * 3 + 2], mean, 1e-14);
  }
}

TEST(PartialDependence, TheAverageAloneIsThatOfTheRowsOwnCurvesOnAnyThreads) {
  std::vector<double> weights(300);
  std::iota(weights.begin(), weights.end(), 0);
  std::uint64_t seed = 0;
  for (const testing::ModelShape& shape : std::vector<testing::ModelShape>{
           {.rounds = 40, .leaves = 60},
           {.rounds = 2, .leaves = 1},
           {.levels = 90, .rounds = 1, .leaves = 500, .classes = 2},
           {.leaves = 200, .classes = 4, .chain = true},
           {.multiway = true, .oblique = true},
           {.rounds = 1, .equations = true},
       }) {
    RandomModels random(shape, ++seed);
    const Predictor predictor(random.model());
    const Table table = random.table(weights.size());
    for (const auto& features : std::vector<std::vector<std::uint32_t>>{{0}, {5}, {4, 1}}) {
      DependenceOptions how{.grid_resolution = 5, .weights = weights};
      if (features.size() == 2) how.grids = {{3, std::nan(""), 0}, {1.5, std::nan(""), -1}};
      const auto alone = partial_dependence(predictor, table, features, how, {.n_jobs = 3}).average;
      EXPECT_EQ(partial_dependence(predictor, table, features, how, {.n_jobs = 1}).average, alone);
      how.individual = true;
      const auto both = partial_dependence(predictor, table, features, how);
      EXPECT_EQ(both.average, alone);
      for (std::size_t i = 0; i < alone.size(); ++i) {
        double sum = 0;
        for (std::size_t row = 0; row < weights.size(); ++row)
          sum += weights[row] * both.individual[row * alone.size() + i];
        ASSERT_NEAR(alone[i], sum / (299 * 150), 1e-12) << seed;
      }
    }
  }
}

TEST(PartialDependence, PutsTheGridAtQuantilesAndRefusesNonsense) {
  std::vector<double> x(100);
  std::iota(x.begin(), x.end(), -49);
  const Table table{{Column::numbers("x0", x), Column::numbers("x1", std::vector(100, std::nan("")))}};
  const Predictor predictor = sign_of_first();
  const auto result = partial_dependence(predictor, table, std::vector{0U}, {.grid_resolution = 5});
  EXPECT_EQ(result.grids[0], (std::vector<double>{-40, -20, 0, 20, 40}));
  EXPECT_NEAR(result.average[3] - result.average[2], 2, 1e-12);
  EXPECT_THROW(partial_dependence(predictor, table, std::vector{1U}), Error);
  EXPECT_THROW(partial_dependence(predictor, table, std::vector{0U, 0U}), Error);
  EXPECT_THROW(find_feature(predictor.model().schema, "x7"), Error);
}

}  // namespace
}  // namespace hornbeam
