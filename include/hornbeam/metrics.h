// How good a set of predictions is. Every figure and curve is weighted where the rows have weights.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "hornbeam/model.h"

namespace hornbeam {

// The names that figures carry.
namespace metric {
inline constexpr std::string_view kAccuracy = "accuracy";
inline constexpr std::string_view kErrorRate = "error rate";
inline constexpr std::string_view kLogLoss = "log loss";
// Of two classes, the mean of (p − y)² for the second; of more, the mean of its sum over the classes.
inline constexpr std::string_view kBrier = "Brier score";
// Of more than two classes, the plain mean over the classes present of each against the rest.
inline constexpr std::string_view kAuc = "AUC";
inline constexpr std::string_view kRmse = "RMSE";
inline constexpr std::string_view kMae = "MAE";
inline constexpr std::string_view kR2 = "R²";
// Deviances are means per unit of weight. The plain one is the Gaussian: the mean squared error.
inline constexpr std::string_view kDeviance = "deviance";
inline constexpr std::string_view kPoissonDeviance = "Poisson deviance";
inline constexpr std::string_view kGammaDeviance = "gamma deviance";
inline constexpr std::string_view kTweedieDeviance = "Tweedie deviance";
inline constexpr std::string_view kPinballLoss = "pinball loss";
// The observed mean in the tenth of the rows with the highest predictions, over the mean of all.
inline constexpr std::string_view kLift = "top-decile lift";
}  // namespace metric

struct RocPoint {
  double false_positive_rate = 0;
  double true_positive_rate = 0;
  double threshold = 0;  // rows with at least this probability count as positive
};

// One class against the rest. The points run from (0, 0) to (1, 1), thinned to a few hundred.
struct RocCurve {
  std::uint32_t positive_class = 0;
  double auc = 0;  // exact, from all rows
  std::vector<RocPoint> points;
};

// Rows with neighbouring predictions. With an exposure, both means are rates.
struct PredictionGroup {
  double share = 0;  // of all weight (times exposure)
  double predicted = 0;
  double observed = 0;
};

struct Evaluation {
  Sample sample = Sample::test;
  std::size_t rows = 0;
  bool weighted = false;
  // Classes: accuracy, log loss, Brier score, AUC, and lift for two classes. Regression: RMSE, MAE, R², the
  // deviance that suits the model, and lift. One that these rows leave undefined is absent.
  std::vector<Figure> figures;

  // Classes only.
  std::vector<std::vector<double>> confusion;  // [actual][predicted], in weight
  std::vector<RocCurve> roc;  // the second of two classes, or each of more that has rows on both sides
  // Up to ten groups of equal width in probability, ascending, without empty ones: for the second of two
  // classes; of more, the predicted class's probability against how often it is right.
  std::vector<PredictionGroup> calibration;

  // Regression and two classes: ten groups of equal weight, by ascending prediction. Rows with equal
  // predictions are shared out evenly, so their order does not matter.
  std::vector<PredictionGroup> lift;

  std::optional<double> figure(std::string_view metric) const;
};

}  // namespace hornbeam
