#include "loss/metrics.h"

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include "base/fail.h"
#include "hornbeam/text.h"
#include "loss/deviance.h"
#include "loss/ranking.h"

namespace hornbeam {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t kCalibrationGroups = 10;

template <class OfRow>
double weighted_mean(const Scored& scored, const OfRow& of_row) {
  double sum = 0;
  double total = 0;
  scored.for_each_row([&](std::size_t row, double weight) {
    sum += weight * of_row(row);
    total += weight;
  });
  return total > 0 ? sum / total : kUndefined;
}

// The mean of loss(answer, prediction).
template <class Loss>
double mean_loss(const Scored& scored, const Loss& loss) {
  return weighted_mean(
      scored, [&](std::size_t row) { return loss(scored.targets.values[row], scored.predictions[row]); });
}

std::uint32_t predicted_class(const Scored& scored, std::size_t row) {
  return first_largest(scored.row(row));
}

double accuracy(const Scored& scored) {
  return weighted_mean(scored, [&](std::size_t i) { return predicted_class(scored, i) == scored.label(i); });
}

double error_rate(const Scored& scored) {
  return weighted_mean(scored, [&](std::size_t i) { return predicted_class(scored, i) != scored.label(i); });
}

// A pure leaf gives some classes no chance at all. The floor, which is scikit-learn's, keeps the loss finite.
double log_loss(const Scored& scored) {
  return weighted_mean(scored, [&](std::size_t row) {
    return -std::log(std::max(scored.row(row)[scored.label(row)], std::numeric_limits<double>::epsilon()));
  });
}

double brier_score(const Scored& scored) {
  const double sum_over_classes = weighted_mean(scored, [&](std::size_t row) {
    const std::span<const double> shares = scored.row(row);
    double sum = 0;
    for (std::size_t k = 0; k < shares.size(); ++k) {
      const double miss = shares[k] - (k == scored.label(row) ? 1 : 0);
      sum += miss * miss;
    }
    return sum;
  });
  return scored.width() == 2 ? sum_over_classes / 2 : sum_over_classes;
}

double squared_error(const Scored& scored) {
  return mean_loss(scored, [](double y, double predicted) { return (y - predicted) * (y - predicted); });
}

double rmse(const Scored& scored) { return std::sqrt(squared_error(scored)); }

double mae(const Scored& scored) {
  return mean_loss(scored, [](double y, double predicted) { return std::abs(y - predicted); });
}

// Answers are taken relative to one of them, so that equal answers have a variance of exactly zero.
double r_squared(const Scored& scored) {
  double origin = 0;
  scored.for_each_row([&](std::size_t row, double) { origin = scored.targets.values[row]; });
  const double mean = origin + mean_loss(scored, [&](double y, double) { return y - origin; });
  const double variance = mean_loss(scored, [&](double y, double) { return (y - mean) * (y - mean); });
  return variance > 0 ? 1 - squared_error(scored) / variance : kUndefined;
}

double poisson(const Scored& scored) { return mean_loss(scored, poisson_deviance); }
double gamma(const Scored& scored) { return mean_loss(scored, gamma_deviance); }

double tweedie(const Scored& scored) {
  const double power = scored.parameters.tweedie_power;
  return mean_loss(scored, [&](double y, double mean) { return tweedie_deviance(y, mean, power); });
}

double pinball_loss(const Scored& scored) {
  const double level = scored.parameters.quantile;
  return mean_loss(scored, [&](double y, double q) { return (y - q) * (y > q ? level : level - 1); });
}

// The ROC and lift curves, which share their sorting.
Evaluation ranked_curves(const Scored& scored) {
  Evaluation curves;
  if (scored.parameters.task == Task::regression) {
    curves.lift = lift_groups(rank_by_value(scored));
    return curves;
  }
  const auto classes = static_cast<std::uint32_t>(scored.width());
  for (std::uint32_t positive = classes == 2 ? 1 : 0; positive < classes; ++positive) {
    const std::vector<Tie> ranking = rank_by_class(scored, positive);
    if (auto curve = roc_curve(ranking, positive)) curves.roc.push_back(std::move(*curve));
    if (classes == 2) curves.lift = lift_groups(ranking);
  }
  return curves;
}

double mean_auc(const Evaluation& curves) {
  double sum = 0;
  for (const RocCurve& curve : curves.roc) sum += curve.auc;
  return curves.roc.empty() ? kUndefined : sum / static_cast<double>(curves.roc.size());
}

// A ratio of means says nothing where answers can be negative.
double top_lift(const Evaluation& curves, const Targets& targets) {
  double overall = 0;
  for (const PredictionGroup& group : curves.lift) overall += group.share * group.observed;
  const bool defined = overall > 0 && std::ranges::min(targets.values) >= 0;
  return defined ? curves.lift.back().observed / overall : kUndefined;
}

double auc(const Scored& scored) { return mean_auc(ranked_curves(scored)); }
double lift(const Scored& scored) { return top_lift(ranked_curves(scored), scored.targets); }

struct Metric {
  std::string_view name;
  std::optional<Task> task;  // absent where it suits both
  double (*compute)(const Scored&);
};

constexpr std::array kMetrics{
    Metric{metric::kAccuracy, Task::classification, accuracy},
    Metric{metric::kErrorRate, Task::classification, error_rate},
    Metric{metric::kLogLoss, Task::classification, log_loss},
    Metric{metric::kBrier, Task::classification, brier_score},
    Metric{metric::kAuc, Task::classification, auc},
    Metric{metric::kRmse, Task::regression, rmse},
    Metric{metric::kMae, Task::regression, mae},
    Metric{metric::kR2, Task::regression, r_squared},
    Metric{metric::kDeviance, Task::regression, squared_error},
    Metric{metric::kPoissonDeviance, Task::regression, poisson},
    Metric{metric::kGammaDeviance, Task::regression, gamma},
    Metric{metric::kTweedieDeviance, Task::regression, tweedie},
    Metric{metric::kPinballLoss, Task::regression, pinball_loss},
    Metric{metric::kLift, std::nullopt, lift},
};

// So that a name can be typed as an argument: "brier_score" is "Brier score", and "r2" is "R²".
std::string metric_key(std::string_view name) {
  std::string key = name_key(name);
  std::ranges::replace_if(key, [](char c) { return c == '_' || c == '-'; }, ' ');
  return key;
}

const Metric& find_metric(std::string_view name, Task task) {
  const auto suits = [task](const Metric& known) { return known.task.value_or(task) == task; };
  for (const Metric& known : kMetrics) {
    if (suits(known) && known.name == name) return known;
  }
  std::vector<std::string> names;
  for (const Metric& known : kMetrics) {
    if (!suits(known)) continue;
    if (metric_key(known.name) == metric_key(name)) return known;
    names.emplace_back(known.name);
  }
  fail(ErrorKind::usage, "{} is not a metric for {}; choose from {}.{}", quote(name),
       task == Task::regression ? "regression" : "classes", quote_list(names, names.size()),
       did_you_mean(name, names));
}

std::vector<std::string_view> listed_metrics(const Parameters& parameters) {
  if (parameters.task == Task::classification) return {metric::kAccuracy, metric::kLogLoss, metric::kBrier};
  std::vector names{metric::kRmse, metric::kMae, metric::kR2, deviance_metric(parameters)};
  if (parameters.learner == Learner::boosting && parameters.loss == Loss::quantile)
    names.push_back(metric::kPinballLoss);
  return names;
}

std::vector<std::vector<double>> confusion_matrix(const Scored& scored) {
  std::vector confusion(scored.width(), std::vector<double>(scored.width()));
  scored.for_each_row([&](std::size_t row, double weight) {
    confusion[scored.label(row)][predicted_class(scored, row)] += weight;
  });
  return confusion;
}

std::vector<PredictionGroup> calibration_groups(const Scored& scored) {
  std::vector<PredictionGroup> groups(kCalibrationGroups);
  double total = 0;
  scored.for_each_row([&](std::size_t row, double weight) {
    const std::uint32_t claimed = scored.width() == 2 ? 1 : predicted_class(scored, row);
    const double probability = std::clamp(scored.row(row)[claimed], 0.0, 1.0);
    const auto position = static_cast<std::size_t>(probability * kCalibrationGroups);
    PredictionGroup& group = groups[std::min(position, kCalibrationGroups - 1)];
    group.share += weight;
    group.predicted += weight * probability;
    group.observed += scored.label(row) == claimed ? weight : 0;
    total += weight;
  });
  std::erase_if(groups, [](const PredictionGroup& group) { return group.share == 0; });
  for (PredictionGroup& group : groups)
    group = {group.share / total, group.predicted / group.share, group.observed / group.share};
  return groups;
}

// Everything but the confusion matrix and calibration.
Evaluation figures_and_rankings(const Scored& scored, Sample sample) {
  Evaluation evaluation = ranked_curves(scored);
  evaluation.sample = sample;
  const auto add = [&](std::string_view name, double value) {
    if (!std::isnan(value)) evaluation.figures.push_back({std::string(name), sample, value});
  };
  for (const std::string_view name : listed_metrics(scored.parameters))
    add(name, measure(name, scored).value_or(kUndefined));
  add(metric::kAuc, mean_auc(evaluation));
  add(metric::kLift, top_lift(evaluation, scored.targets));
  return evaluation;
}

}  // namespace

std::optional<double> Evaluation::figure(std::string_view metric) const {
  const auto found = std::ranges::find(figures, metric, &Figure::metric);
  return found == figures.end() ? std::nullopt : std::optional(found->value);
}

std::string_view deviance_metric(const Parameters& parameters) {
  if (parameters.learner != Learner::boosting)
    return parameters.effective_criterion() == Criterion::poisson ? metric::kPoissonDeviance
                                                                  : metric::kDeviance;
  switch (parameters.effective_loss()) {
    case Loss::poisson:
      return metric::kPoissonDeviance;
    case Loss::gamma:
      return metric::kGammaDeviance;
    case Loss::tweedie:
      return metric::kTweedieDeviance;
    default:
      return metric::kDeviance;
  }
}

std::string_view main_metric(const Parameters& parameters) {
  if (parameters.task == Task::classification) return metric::kBrier;
  if (parameters.learner == Learner::boosting && parameters.loss == Loss::quantile)
    return metric::kPinballLoss;
  const std::string_view deviance = deviance_metric(parameters);
  return deviance == metric::kDeviance ? metric::kRmse : deviance;
}

std::string_view metric_named(std::string_view typed, Task task) { return find_metric(typed, task).name; }

bool higher_is_better(std::string_view metric) {
  return metric == metric::kAccuracy || metric == metric::kAuc || metric == metric::kR2 ||
         metric == metric::kLift;
}

std::optional<double> measure(std::string_view metric, const Scored& scored) {
  const double value = find_metric(metric, scored.parameters.task).compute(scored);
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

std::vector<Figure> figures_of(const Scored& scored, Sample sample) {
  return figures_and_rankings(scored, sample).figures;
}

Evaluation evaluation_of(const Scored& scored, Sample sample) {
  Evaluation evaluation = figures_and_rankings(scored, sample);
  evaluation.weighted = !scored.targets.weights.empty();
  for (std::size_t row = 0; row < scored.targets.rows(); ++row)
    evaluation.rows += std::isnan(scored.row(row).front()) ? 0 : 1;
  if (scored.parameters.task == Task::classification) {
    evaluation.confusion = confusion_matrix(scored);
    evaluation.calibration = calibration_groups(scored);
  }
  return evaluation;
}

}  // namespace hornbeam
