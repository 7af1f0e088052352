// Out-of-bag figures against the routing rule, a row and a tree at a time.
#include "learn/out_of_bag.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "support/small_tables.h"

namespace hornbeam::testing {
namespace {

const BaggedRows& rows_of(const Fit& fitted) { return dynamic_cast<const BaggedRows&>(*fitted.out_of_bag); }

double winner(std::span<const double> votes) {
  return static_cast<double>(std::ranges::max_element(votes) - votes.begin());
}

// More trees than are packed at once.
TEST(OutOfBag, TheCurveIsTheErrorRateAfterEachTreeOnAnyThreads) {
  for (const std::uint32_t classes : {2, 20}) {
    const SmallTable table = small_table({.rows = 600, .classes = classes, .missing = true}, classes);
    Parameters parameters(Learner::forest, Task::classification);
    parameters.n_estimators.count = 70;
    parameters.n_jobs = 3;
    Fit fitted = fit(table.data, parameters);
    const OutOfBagScore score = fitted.out_of_bag->score(fitted.model, {});
    std::vector<std::vector<double>> votes(table.targets.size());
    std::vector<std::uint32_t> draws;
    for (std::size_t number = 0; number < fitted.model.trees.size(); ++number) {
      const Tree& tree = fitted.model.trees[number];
      rows_of(fitted).bootstrap.draw(number, draws);
      double wrong = 0;
      double judged = 0;
      for (std::size_t row = 0; row < votes.size(); ++row) {
        if (draws[row] == 0) {
          votes[row].resize(classes);
          const auto shares = tree.value(tree.find_leaf(table.row(row)));
          std::ranges::transform(votes[row], shares, votes[row].begin(), std::plus());
        }
        judged += votes[row].empty() ? 0 : 1;
        wrong += !votes[row].empty() && winner(votes[row]) != table.targets[row] ? 1 : 0;
      }
      ASSERT_EQ(score.curve.values.at(number), wrong / judged) << number;
    }
    fitted.model.parameters.n_jobs = 1;
    EXPECT_EQ(fitted.out_of_bag->score(fitted.model, {}).predictions, score.predictions);
  }
}

// The mean rise in a tree's squared error when every row that it left out is given a few others' cells in
// turn.
double expected_rise(const SmallTable& table, const Tree& tree, std::span<const std::uint32_t> rows,
                     std::size_t feature) {
  constexpr std::size_t kDonors = 5;
  Random random(feature);
  double rise = 0;
  for (const std::uint32_t row : rows) {
    std::vector<double> cells = table.row(row);
    const auto error = [&] { return std::pow(tree.value(tree.find_leaf(cells))[0] - table.targets[row], 2); };
    const double as_given = error();
    for (std::size_t i = 0; i < kDonors; ++i) {
      cells[feature] = table.cells[feature][rows[random.below(rows.size())]];
      rise += error() - as_given;
    }
  }
  return rise / static_cast<double>(rows.size() * kDonors);
}

TEST(OutOfBag, ImportanceIsTheExpectedRiseForEveryKindOfSplit) {
  SmallTable table = small_table({.rows = 300, .missing = true}, 3);
  for (std::size_t i = 0; i < table.targets.size(); ++i) {
    const std::vector<double> row = table.row(i);
    table.targets[i] = (row[0] > 0.5 ? 2 : 0) + (row[1] > 1 ? 1 : 0) + (row[5] < 3 ? 1 : 0);
  }
  table.data.target = Column::numbers("y", table.targets);
  for (const Splits splits : {Splits::binary, Splits::multiway, Splits::oblique}) {
    Parameters parameters(Learner::bagging, Task::regression);
    parameters.n_estimators.count = 30;
    parameters.splits = splits;
    const Fit fitted = fit(table.data, parameters);
    const PermutationImportance importance = fitted.out_of_bag->importance(fitted.model, {});
    for (std::size_t feature = 0; feature < table.cells.size(); ++feature) {
      double expected = 0;
      for (std::size_t tree = 0; tree < 30; ++tree)
        expected +=
            expected_rise(table, fitted.model.trees[tree], rows_of(fitted).left_out(tree), feature) / 30;
      EXPECT_NEAR(importance.mean[feature], expected, 3 * importance.standard_error[feature]) << feature;
    }
    for (const std::size_t feature : {0, 1, 5})
      EXPECT_GT(importance.mean[feature], 10 * importance.standard_error[feature]);
  }
}

}  // namespace
}  // namespace hornbeam::testing
