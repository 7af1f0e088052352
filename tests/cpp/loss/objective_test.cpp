#include "loss/objective.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "loss/deviance.h"

namespace hornbeam {
namespace {

struct Row {
  Objective objective;
  double target;
  std::vector<double> scores;
  double normaliser = 0;

  ScoredRows scored() {
    ScoredRows rows{1, &target, scores.data(), 1};
    if (objective.outputs == 1) return rows;
    softmax_normalisers(objective, rows, &normaliser);
    rows.normalisers = &normaliser;
    return rows;
  }

  double loss(std::size_t output = 0, double shift = 0) const {
    Row moved = *this;
    moved.scores[output] += shift;
    double varying = 0;
    varying_losses(objective, moved.scored(), &varying);
    return constant_loss(objective, target) + varying;
  }
};

std::vector<Row> rows_of_every_loss() {
  std::vector<Row> rows;
  for (const double score : {-2.3, -0.4, 0.6, 3.1}) {
    for (const double target : {0.0, 1.0}) rows.push_back({{Loss::log_loss}, target, {score}});
    for (const double target : {0.0, 2.0}) rows.push_back({{Loss::log_loss, 3}, target, {score, 0.3, -1}});
    for (const Loss loss : {Loss::squared_error, Loss::absolute_error, Loss::huber, Loss::quantile,
                            Loss::poisson, Loss::gamma, Loss::tweedie}) {
      for (const double target : {0.25, 4.0}) rows.push_back({{loss, 1, 0.8, 1.5, 1.3}, target, {score}});
    }
  }
  return rows;
}

TEST(Objective, DerivativesAgreeWithFiniteDifferences) {
  constexpr double kShift = 1e-4;
  for (Row& row : rows_of_every_loss()) {
    const Loss loss = row.objective.loss;
    const double share = loss == Loss::squared_error || row.objective.link() == Link::exp ? 0.5 : 1;
    for (std::size_t output = 0; output < row.scores.size(); ++output) {
      SCOPED_TRACE(::testing::Message()
                   << row.objective.metric() << " at " << row.scores[0] << " for " << row.target);
      double residual = 0;
      double hessian = 0;
      derivatives(row.objective, Step::newton, row.scored(), output, &residual, &hessian);
      const double above = row.loss(output, kShift);
      const double below = row.loss(output, -kShift);
      EXPECT_NEAR(residual, share * (below - above) / (2 * kShift), 1e-6);
      const bool flat = loss == Loss::absolute_error || loss == Loss::huber || loss == Loss::quantile;
      const double curvature = share * (above + below - 2 * row.loss()) / (kShift * kShift);
      EXPECT_NEAR(hessian, flat ? 1 : curvature, 1e-4);
    }
  }
}

TEST(Objective, DeviancesAreThoseOfTheMetrics) {
  for (const double y : {0.0, 0.5, 7.0}) {
    EXPECT_NEAR((Row{{Loss::poisson}, y, {0.7}}.loss()), poisson_deviance(y, std::exp(0.7)), 1e-12);
    EXPECT_NEAR((Row{{Loss::tweedie}, y, {0.7}}.loss()), tweedie_deviance(y, std::exp(0.7), 1.5), 1e-12);
    EXPECT_NEAR((Row{{Loss::gamma}, y + 1, {0.7}}.loss()), gamma_deviance(y + 1, std::exp(0.7)), 1e-12);
  }
}

TEST(Objective, SaturatedProbabilitiesKeepTheirDigits) {
  Row right{{Loss::log_loss}, 1, {50}};
  double residual = 0;
  double hessian = 0;
  derivatives(right.objective, Step::newton, right.scored(), 0, &residual, &hessian);
  EXPECT_NEAR(residual / std::exp(-50), 1, 1e-12);
  EXPECT_NEAR(hessian / std::exp(-50), 1, 1e-12);
  EXPECT_EQ((Row{{Loss::log_loss}, 0, {1e5}}.loss()), 1e5);
}

}  // namespace
}  // namespace hornbeam
