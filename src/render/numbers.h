// How numbers are rounded for reading. Figures keep about four digits; a threshold is rounded only as far as
// leaves every training row on its side.
#pragma once

#include <string>

#include "hornbeam/grid.h"

namespace hornbeam {

// "12,345" or "12.5": a weight or an exposure, whose small digits say nothing.
std::string format_amount(double amount);
// "37%" or "0.4%". Only none is "0%", and only all is "100%".
std::string format_percent(double share);

enum class Rounding : bool { readable, exact };

struct PrintedThreshold {
  std::string text;
  // The threshold lies a rounding error below `text`, so a row that equals `text` goes right.
  bool strict = false;
};

// No training value lies within `margin` of the threshold. An ensemble keeps no margins: with NaN, only
// the noise of taking a midpoint is dropped.
PrintedThreshold print_threshold(double threshold, double margin, Rounding rounding);
PrintedThreshold print_date_threshold(double threshold, double margin, Rounding rounding);

}  // namespace hornbeam
