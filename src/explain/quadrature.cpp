#include "explain/quadrature.h"

#include <cmath>
#include <numbers>
#include <utility>

namespace hornbeam {
namespace {

// The Legendre polynomial of this degree at x, and its slope there.
std::pair<double, double> legendre(std::size_t degree, double x) {
  double value = 1;
  double below = 0;
  for (std::size_t i = 0; i < degree; ++i) {
    const auto k = static_cast<double>(i);
    below = std::exchange(value, ((2 * k + 1) * x * value - k * below) / (k + 1));
  }
  return {value, static_cast<double>(degree) * (x * value - below) / (x * x - 1)};
}

}  // namespace

// The points are the polynomial's roots. Newton's method starts so near each that it needs only a few steps.
Quadrature gauss_legendre(std::size_t count) {
  constexpr int kSteps = 6;
  Quadrature rule;
  for (std::size_t i = 0; i < count; ++i) {
    double x =
        std::cos(std::numbers::pi * (static_cast<double>(i) + 0.75) / (static_cast<double>(count) + 0.5));
    for (int step = 0; step < kSteps; ++step) {
      const auto [value, slope] = legendre(count, x);
      x -= value / slope;
    }
    const double slope = legendre(count, x).second;
    rule.points.push_back((1 - x) / 2);
    rule.weights.push_back(1 / ((1 - x * x) * slope * slope));
  }
  return rule;
}

}  // namespace hornbeam
