#include "refine/pessimistic.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "refine/reduced_error.h"

namespace hornbeam {
namespace {

constexpr double kConfidence = 0.25;
constexpr double kNormalDeviate = 0.6744897501960817;  // that is exceeded with that chance

// Wilson's upper limit, with a correction for continuity.
double upper_limit(double n, double errors) {
  if (errors + 0.5 >= n) return n;
  const double rate = (errors + 0.5) / n;
  const double spread = kNormalDeviate * kNormalDeviate / n;
  return n * (rate + spread / 2 + std::sqrt(spread * (rate * (1 - rate) + spread / 4))) / (1 + spread);
}

}  // namespace

// Below one error the normal approximation fails, so it gives way to the exact limit for none.
double pessimistic_errors(double observations, double errors) {
  if (errors >= 1) return upper_limit(observations, errors);
  const double without_errors = -observations * std::expm1(std::log(kConfidence) / observations);
  return std::lerp(without_errors, std::max(1.0, upper_limit(observations, 1)), errors);
}

Tree prune_pessimistically(const Tree& full) {
  constexpr double kAllowance = 0.1;  // errors that a leaf may cost beyond the subtree that it replaces
  // Weights count as repeats, but light ones do not make the rows fewer than they are.
  const double per_weight = std::max(1.0, full.statistics[0].rows / full.cover[0]);
  std::vector<double> errors(full.nodes.size());
  for (std::uint32_t node = 0; node < full.nodes.size(); ++node) {
    const double observations = full.cover[node] * per_weight;
    errors[node] = pessimistic_errors(observations, observations * (1 - std::ranges::max(full.value(node))));
  }
  return least_loss_subtree(full, errors, {.allowance = kAllowance}).tree;
}

}  // namespace hornbeam
