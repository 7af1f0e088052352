// From values to positions along an axis, and the round values at which to mark it.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace hornbeam {

// The range of the finite values that it has been shown.
struct Extent {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(double value) {
    if (!std::isfinite(value)) return;
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  // Wider by this share at each end, and never empty or a single point.
  Extent padded(double share) const;
};

enum class Spacing : std::uint8_t { linear, whole, percent, logarithmic, date, levels };

struct Tick {
  double value = 0;
  std::string text;
};

struct Scale {
  Extent extent;
  Spacing spacing = Spacing::linear;
  std::vector<std::string> levels;  // at 0, 1, ...

  static Scale of_levels(std::vector<std::string> levels);

  // From 0 at the low end to 1 at the high end; a value beyond them stops there.
  double position(double value) const;
  double value_at(double position) const;
  // Every level, or else about so many round values.
  std::vector<Tick> ticks(double count) const;
};

}  // namespace hornbeam
