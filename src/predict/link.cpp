#include "predict/link.h"

#include <algorithm>
#include <cmath>

#include "predict/softmax.h"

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

}  // namespace

void sums_to_raw(const Model& model, std::span<double> sums) {
  const std::size_t outputs = model.outputs();
  const double* base = model.base.data();
  const double scale = model.scale;
  if (outputs == 1) {
    for (const double first = *base; double& sum : sums) sum = first + scale * sum;
    return;
  }
  for (std::size_t row = 0; row < sums.size(); row += outputs) {
    for (std::size_t k = 0; k < outputs; ++k) sums[row + k] = base[k] + scale * sums[row + k];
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
      softmax(raw, outputs, out);
      break;
    case Link::exp:
      std::ranges::transform(raw, out.begin(), [](double score) { return std::exp(score); });
      break;
  }
}

}  // namespace hornbeam
