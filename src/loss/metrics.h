// From predictions and their answers to figures. Predictions are rows × width: one probability for each
// class, or one number (an expected count where there is an exposure). A row whose prediction is NaN, as one
// that was never out of bag, is left out.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "data/targets.h"
#include "hornbeam/metrics.h"
#include "hornbeam/parameters.h"

namespace hornbeam {

// The position of the first of the largest, found without a branch that the values would steer.
inline std::uint32_t first_largest(std::span<const double> values) {
  std::uint32_t best = 0;
  double largest = values[0];
  for (std::uint32_t i = 1; i < values.size(); ++i) {
    best ^= (best ^ i) & -static_cast<std::uint32_t>(values[i] > largest);
    largest = std::max(largest, values[i]);
  }
  return best;
}

struct Scored {
  const Parameters& parameters;  // the task, and what chooses and shapes a deviance
  const Targets& targets;
  std::span<const double> predictions;

  std::size_t width() const { return targets.rows() == 0 ? 1 : predictions.size() / targets.rows(); }
  std::span<const double> row(std::size_t i) const { return predictions.subspan(i * width(), width()); }
  std::uint32_t label(std::size_t i) const { return static_cast<std::uint32_t>(targets.values[i]); }

  // Calls visit(row, weight) for each row that has a prediction and some weight.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    const std::size_t stride = width();
    for (std::size_t i = 0; i < targets.rows(); ++i) {
      if (!std::isnan(predictions[i * stride]) && targets.weight(i) > 0) visit(i, targets.weight(i));
    }
  }
};

// The deviance that goes with the criterion or loss: Poisson, gamma, Tweedie, or else the plain one.
std::string_view deviance_metric(const Parameters& parameters);
// What to rank models by: the Brier score, RMSE, the pinball loss, or a deviance other than the plain one.
std::string_view main_metric(const Parameters& parameters);
// The name in hornbeam/metrics.h for one that a user typed, in any case and with underscores for spaces.
std::string_view metric_named(std::string_view typed, Task task);
bool higher_is_better(std::string_view metric);

// One metric of hornbeam/metrics.h; absent where these rows leave it undefined. A name that is unknown, or
// that belongs to the other task, is a usage error. Only AUC and lift sort the rows.
std::optional<double> measure(std::string_view metric, const Scored& scored);

// The figures that `Evaluation` lists.
std::vector<Figure> figures_of(const Scored& scored, Sample sample);
// Those figures with the confusion matrix and the curves.
Evaluation evaluation_of(const Scored& scored, Sample sample);

}  // namespace hornbeam
