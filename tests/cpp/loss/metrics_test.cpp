#include "loss/metrics.h"

#include <gtest/gtest.h>

#include <limits>

#include "base/random.h"
#include "hornbeam/error.h"

namespace hornbeam {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

std::vector<double> two_classes(const std::vector<double>& second) {
  std::vector<double> shares;
  for (const double p : second) shares.insert(shares.end(), {1 - p, p});
  return shares;
}

TEST(Metrics, ClassFiguresWorkedByHand) {
  const Parameters parameters(Learner::tree, Task::classification);
  const Targets targets{.values = {0, 0, 1, 1}};
  const std::vector<double> shares = two_classes({0.1, 0.4, 0.35, 0.8});
  const Evaluation result = evaluation_of({parameters, targets, shares}, Sample::test);
  EXPECT_EQ(result.figure(metric::kAccuracy), 0.75);
  EXPECT_EQ(result.figure(metric::kAuc), 0.75);
  EXPECT_DOUBLE_EQ(*result.figure(metric::kBrier), (0.01 + 0.16 + 0.4225 + 0.04) / 4);
  EXPECT_DOUBLE_EQ(*result.figure(metric::kLogLoss), -std::log(0.9 * 0.6 * 0.35 * 0.8) / 4);
  EXPECT_DOUBLE_EQ(*result.figure(metric::kLift), 2);
  EXPECT_EQ(result.confusion, (std::vector<std::vector<double>>{{2, 0}, {1, 1}}));
  EXPECT_EQ(result.roc.at(0).points.size(), 5);
  EXPECT_EQ(result.calibration.size(), 4);
}

TEST(Metrics, AucIsTheWeightedShareOfPairsInOrder) {
  const Parameters parameters(Learner::tree, Task::classification);
  Random random(1);
  Targets targets;
  std::vector<double> scores;
  for (int row = 0; row < 300; ++row) {
    scores.push_back(random.below(20) / 20.0);
    targets.values.push_back(random.uniform() < scores.back() ? 1 : 0);
    targets.weights.push_back(random.below(4));
  }
  double in_order = 0;
  double pairs = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    for (std::size_t j = 0; j < scores.size(); ++j) {
      if (targets.values[i] <= targets.values[j]) continue;
      const double weight = targets.weights[i] * targets.weights[j];
      pairs += weight;
      in_order += scores[i] == scores[j] ? weight / 2 : scores[i] > scores[j] ? weight : 0;
    }
  }
  EXPECT_NEAR(*measure(metric::kAuc, {parameters, targets, two_classes(scores)}), in_order / pairs, 1e-12);
}

TEST(Metrics, WholeWeightsActAsRepeatedRows) {
  const Parameters parameters(Learner::tree, Task::regression);
  const Targets weighted{.values = {1, 4, 2, 9}, .weights = {2, 1, 3, 0}};
  const Targets repeated{.values = {1, 1, 4, 2, 2, 2}};
  const auto a = figures_of({parameters, weighted, std::vector{1.5, 3.0, 2.5, 50.0}}, Sample::test);
  const auto b = figures_of({parameters, repeated, std::vector{1.5, 1.5, 3.0, 2.5, 2.5, 2.5}}, Sample::test);
  ASSERT_EQ(a.size(), 5);
  for (std::size_t i = 0; i < a.size(); ++i) EXPECT_NEAR(a[i].value, b.at(i).value, 1e-12) << a[i].metric;
}

TEST(Metrics, RowsWithoutAPredictionAreLeftOut) {
  const Parameters parameters(Learner::forest, Task::regression);
  const Targets targets{.values = {1, 100, 3}};
  const Evaluation result =
      evaluation_of({parameters, targets, std::vector{2.0, kNaN, 4.0}}, Sample::out_of_bag);
  EXPECT_EQ(result.rows, 2);
  EXPECT_EQ(result.figure(metric::kRmse), 1);
  EXPECT_EQ(result.figures.front().sample, Sample::out_of_bag);
}

TEST(Metrics, UndefinedFiguresAreAbsent) {
  const Parameters numbers(Learner::tree, Task::regression);
  const Targets constant{.values = std::vector(10, 123.456)};
  EXPECT_FALSE(measure(metric::kR2, {numbers, constant, std::vector(10, 123.0)}));
  const Parameters classes(Learner::tree, Task::classification);
  EXPECT_FALSE(measure(metric::kAuc, {classes, Targets{.values = {1, 1}}, two_classes({0.2, 0.7})}));
}

TEST(Metrics, LiftWithAnExposureComparesRates) {
  Parameters parameters(Learner::tree, Task::regression);
  parameters.exposure = "years";
  const Targets targets{.values = {1, 9}, .exposures = {1, 9 * 9}};
  const Evaluation result = evaluation_of({parameters, targets, std::vector{0.5, 8.1}}, Sample::test);
  EXPECT_NEAR(result.lift.back().observed, (1 + 7.2 / 9) / 8.2, 1e-12);
  EXPECT_NEAR(result.lift.front().predicted, 0.1, 1e-7);
  EXPECT_DOUBLE_EQ(*result.figure(metric::kPoissonDeviance), std::log(2) - 0.5 + 9 * std::log(9 / 8.1) - 0.9);
}

TEST(Metrics, NamesMayBeTypedLoosely) {
  EXPECT_EQ(metric_named("brier_score", Task::classification), metric::kBrier);
  EXPECT_EQ(metric_named("r2", Task::regression), metric::kR2);
  EXPECT_THROW(metric_named("AUC", Task::regression), Error);
}

}  // namespace
}  // namespace hornbeam
