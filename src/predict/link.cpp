#include "predict/link.h"

#include <algorithm>
#include <cmath>

namespace hornbeam {
namespace {

// Both probabilities come from the smaller odds, so that the less likely class keeps its precision.
void logistic(double log_odds, double* out) {
  const double odds = std::exp(-std::abs(log_odds));
  const double larger = 1 / (1 + odds);
  const std::size_t likely = log_odds > 0 ? 1 : 0;
  out[likely] = larger;
  out[1 - likely] = odds * larger;
}

void softmax(std::span<const double> raw, std::span<double> out) {
  const double highest = *std::ranges::max_element(raw);
  double total = 0;
  for (std::size_t k = 0; k < raw.size(); ++k) total += out[k] = std::exp(raw[k] - highest);
  for (double& share : out) share /= total;
}

}  // namespace

void sums_to_raw(const Model& model, std::span<double> sums) {
  const std::size_t outputs = model.outputs();
  for (std::size_t k = 0; k < outputs; ++k) {
    for (std::size_t i = k; i < sums.size(); i += outputs) sums[i] = model.base[k] + model.scale * sums[i];
  }
}

void apply_link(const Model& model, std::span<const double> raw, std::span<double> out) {
  const std::size_t outputs = model.outputs();
  switch (model.link) {
    case Link::identity:
      std::ranges::copy(raw, out.begin());
      break;
    case Link::logistic:
      for (std::size_t row = 0; row < raw.size(); ++row) logistic(raw[row], &out[2 * row]);
      break;
    case Link::softmax:
      for (std::size_t i = 0; i < raw.size(); i += outputs)
        softmax(raw.subspan(i, outputs), out.subspan(i, outputs));
      break;
    case Link::exp:
      std::ranges::transform(raw, out.begin(), [](double score) { return std::exp(score); });
      break;
  }
}

}  // namespace hornbeam
