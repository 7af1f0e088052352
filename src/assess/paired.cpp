#include "assess/paired.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "loss/deviance.h"

namespace hornbeam {
namespace {

double row_loss(const Scored& scored, std::size_t row, std::string_view metric) {
  const auto predicted = scored.row(row);
  const double answer = scored.targets.values[row];
  if (metric == metric::kPoissonDeviance) return poisson_deviance(answer, predicted.front());
  if (metric == metric::kRmse) return std::pow(predicted.front() - answer, 2);
  double sum = 0;
  for (std::size_t k = 0; k < predicted.size(); ++k)
    sum += std::pow(predicted[k] - (k == scored.label(row) ? 1 : 0), 2);
  return predicted.size() == 2 ? sum / 2 : sum;
}

}  // namespace

// Folds share training rows, so their errors are not independent. Nadeau and Bengio's correction multiplies
// the variance by 1 + tested rows / training rows, summed over the folds.
PairedLosses::PairedLosses(std::size_t folds)
    : inflation_(folds > 1 ? std::sqrt(1 + static_cast<double>(folds) / static_cast<double>(folds - 1)) : 1) {
}

void PairedLosses::add(const Scored& scored) {
  const std::string_view metric = main_metric(scored.parameters);
  rooted_ = metric == metric::kRmse;
  std::vector<double>& losses = losses_.emplace_back();
  weights_.clear();
  scored.for_each_row([&](std::size_t row, double weight) {
    losses.push_back(row_loss(scored, row, metric));
    weights_.push_back(weight);
  });
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  for (double& weight : weights_) weight /= total;
  if (metric == metric::kBrier) one_row_ = mean(weights_);
}

double PairedLosses::mean(const std::vector<double>& by_row) const {
  return std::inner_product(by_row.begin(), by_row.end(), weights_.begin(), 0.0);
}

double PairedLosses::error_of_mean(const std::vector<double>& by_row) const {
  const double centre = mean(by_row);
  double root = 0;  // by hypot, since the square of a squared error may overflow
  for (std::size_t row = 0; row < by_row.size(); ++row)
    root = std::hypot(root, weights_[row] * (by_row[row] - centre));
  const auto rows = static_cast<double>(by_row.size());
  return inflation_ * root * std::sqrt(rows / std::max(rows - 1, 1.0));
}

double PairedLosses::loss(std::size_t model) const {
  const double value = mean(losses_[model]);
  return rooted_ ? std::sqrt(value) : value;
}

double PairedLosses::standard_error(std::size_t model) const {
  const double error = error_of_mean(losses_[model]);
  return rooted_ && error > 0 ? error / (2 * loss(model)) : error;
}

Difference PairedLosses::difference(std::size_t model, std::size_t other) const {
  constexpr double kNormalQuantile = 1.96;
  const double value = loss(model) - loss(other);
  if (losses_[model] == losses_[other]) return {};
  if (!std::isfinite(value)) return {value, value, value};
  std::vector<double> gaps = losses_[model];
  for (std::size_t row = 0; row < gaps.size(); ++row) gaps[row] -= losses_[other][row];
  // √a − √b = (a − b) / (√a + √b)
  const double noise = kNormalQuantile * error_of_mean(gaps) / (rooted_ ? loss(model) + loss(other) : 1);
  // Two ways to the same predictions differ by rounding, and may do so in the same direction on every row.
  const double reach = std::max({noise, 1e-6 * loss(other), one_row_});
  return {value, value - reach, value + reach};
}

}  // namespace hornbeam
