#include "loss/ranking.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <limits>

#include "base/order_key.h"

namespace hornbeam {
namespace {

constexpr std::size_t kLiftGroups = 10;
// A point of an ROC curve is kept once it lies this far from the last, which is under a pixel on a chart.
constexpr double kRocResolution = 1.0 / 256;

template <class TieOfRow>
std::vector<Tie> rank(const Scored& scored, const TieOfRow& tie_of_row) {
  // A key for the prediction, and below it the row, so that the order is the same on any processor.
  std::vector<hwy::uint128_t> order;
  order.reserve(scored.targets.rows());
  scored.for_each_row([&](std::size_t row, double weight) {
    const Tie tie = tie_of_row(row, weight);
    if (tie.weight > 0) order.push_back({row, order_key(tie.prediction)});
  });
  hwy::VQSort(order.data(), order.size(), hwy::SortDescending());
  std::vector<Tie> ties(order.size());
  for (std::size_t i = 0; i < ties.size(); ++i)
    ties[i] = tie_of_row(order[i].lo, scored.targets.weight(order[i].lo));
  std::size_t kept = 0;
  for (const Tie& tie : ties) {
    if (kept > 0 && ties[kept - 1].prediction == tie.prediction) {
      ties[kept - 1].weight += tie.weight;
      ties[kept - 1].observed += tie.observed;
    } else {
      ties[kept++] = tie;
    }
  }
  ties.resize(kept);
  return ties;
}

}  // namespace

std::vector<Tie> rank_by_class(const Scored& scored, std::uint32_t positive_class) {
  return rank(scored, [&](std::size_t row, double weight) {
    return Tie{scored.row(row)[positive_class], weight,
               weight * static_cast<double>(scored.label(row) == positive_class)};
  });
}

std::vector<Tie> rank_by_value(const Scored& scored) {
  return rank(scored, [&](std::size_t row, double weight) {
    const double exposure = scored.targets.exposure(row);
    // Dividing a count by its exposure gives the rate back only to the last bit or two. Rounding to single
    // precision restores the ties that this would break.
    const double rate = scored.targets.exposures.empty()
                            ? scored.predictions[row]
                            : static_cast<float>(scored.predictions[row] / exposure);
    return Tie{rate, weight * exposure, weight * scored.targets.values[row]};
  });
}

std::optional<RocCurve> roc_curve(std::span<const Tie> ranking, std::uint32_t positive_class) {
  double positives = 0;
  double negatives = 0;
  for (const Tie& tie : ranking) {
    positives += tie.observed;
    negatives += tie.weight - tie.observed;
  }
  if (positives <= 0 || negatives <= 0) return std::nullopt;

  RocCurve curve{positive_class, 0, {{0, 0, std::numeric_limits<double>::infinity()}}};
  const auto distance = [](const RocPoint& from, const RocPoint& to) {
    return to.false_positive_rate - from.false_positive_rate + to.true_positive_rate -
           from.true_positive_rate;
  };
  RocPoint last = curve.points.front();
  double found = 0;
  double mistaken = 0;
  for (const Tie& tie : ranking) {
    const double wrong = tie.weight - tie.observed;
    curve.auc += wrong / negatives * (found + tie.observed / 2) / positives;
    found += tie.observed;
    mistaken += wrong;
    const RocPoint point{mistaken / negatives, found / positives, tie.prediction};
    // A long step needs its start as well as its end, or the corner before it would be cut.
    if (distance(last, point) >= kRocResolution && last.threshold != curve.points.back().threshold)
      curve.points.push_back(last);
    if (distance(curve.points.back(), point) >= kRocResolution || &tie == &ranking.back())
      curve.points.push_back(point);
    last = point;
  }
  return curve;
}

std::vector<PredictionGroup> lift_groups(std::span<const Tie> ranking) {
  double total = 0;
  for (const Tie& tie : ranking) total += tie.weight;
  if (total <= 0) return {};
  std::vector<PredictionGroup> groups(kLiftGroups, {1.0 / kLiftGroups, 0, 0});
  // Positions are measured in groups, from the highest prediction down.
  double from = 0;
  for (const Tie& tie : ranking) {
    const double to = from + tie.weight / total * kLiftGroups;
    for (auto group = static_cast<std::size_t>(from); group < kLiftGroups; ++group) {
      const auto start = static_cast<double>(group);
      const double overlap = std::min(to, start + 1) - std::max(from, start);
      if (overlap <= 0) break;
      groups[kLiftGroups - 1 - group].predicted += overlap * tie.prediction;
      groups[kLiftGroups - 1 - group].observed += overlap * tie.observed / tie.weight;
    }
    from = to;
  }
  return groups;
}

}  // namespace hornbeam
