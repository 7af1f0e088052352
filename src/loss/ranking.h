// What follows from putting rows in the order of their predictions: ROC, AUC and lift.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hornbeam/metrics.h"
#include "loss/metrics.h"

namespace hornbeam {

// The rows that share one prediction, which no curve may tell apart.
struct Tie {
  double prediction = 0;
  double weight = 0;
  double observed = 0;  // the weighted sum of the answers; for a class, the weight of its rows
};

// By descending probability of the class.
std::vector<Tie> rank_by_class(const Scored& scored, std::uint32_t positive_class);
// By descending prediction. With an exposure, by rate, and weights include the exposure.
std::vector<Tie> rank_by_value(const Scored& scored);

// Absent unless there are rows on both sides.
std::optional<RocCurve> roc_curve(std::span<const Tie> ranking, std::uint32_t positive_class);
std::vector<PredictionGroup> lift_groups(std::span<const Tie> ranking);

}  // namespace hornbeam
