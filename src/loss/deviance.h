// One row's deviance: twice the log likelihood that is lost by predicting `mean` instead of `y` itself. It is
// NaN where `y` lies outside the distribution's range.
#pragma once

#include <cmath>
#include <limits>

namespace hornbeam {

inline double poisson_deviance(double y, double mean) {
  return 2 * ((y == 0 ? 0 : y * std::log(y / mean)) - y + mean);
}

inline double gamma_deviance(double y, double mean) {
  if (y <= 0) return std::numeric_limits<double>::quiet_NaN();
  return 2 * (std::log(mean / y) + y / mean - 1);
}

inline double tweedie_deviance(double y, double mean, double power) {
  if (power == 1) return poisson_deviance(y, mean);
  if (power == 2) return gamma_deviance(y, mean);
  const double a = 1 - power;
  const double b = 2 - power;
  const double of_y = y == 0 ? 0 : std::pow(y, b) / (a * b) - y * std::pow(mean, a) / a;
  return 2 * (of_y + std::pow(mean, b) / b);
}

}  // namespace hornbeam
