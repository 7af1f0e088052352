// How numbers are rounded for reading. Figures keep about four digits; a threshold is rounded only as far as
// leaves every training row on its side, or where that is not known, is visibly cut short.
#pragma once

#include <limits>
#include <string>

#include "hornbeam/grid.h"

namespace hornbeam {

// "12,345" or "12.5": a weight or an exposure, whose small digits say nothing.
std::string format_amount(double amount);
// "37%" or "0.4%". Only none is "0%", and only all is "100%".
std::string format_percent(double share);

// "8.0812…": a long number's first digits, down to a place that is finer than `resolution`.
std::string first_digits(double value, double resolution = std::numeric_limits<double>::infinity());

enum class Rounding : bool { readable, exact };

struct Bound {
  double threshold = 0;
  // No training value lies nearer than this. NaN in an ensemble, which keeps no margins, and 0 if imported.
  double margin = std::numeric_limits<double>::quiet_NaN();
  // To the nearest threshold that it is read beside.
  double clearance = std::numeric_limits<double>::infinity();
};

struct PrintedThreshold {
  std::string text;
  // The threshold lies a rounding error below `text`, so a row that equals `text` goes right.
  bool strict = false;
};

PrintedThreshold print_threshold(const Bound& bound, Rounding rounding);
PrintedThreshold print_date_threshold(const Bound& bound, Rounding rounding);

}  // namespace hornbeam
