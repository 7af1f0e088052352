// The words of a split search. A feature puts a node's rows into ordered *groups* (runs of a value, bins,
// sorted levels). *Cut* i sends groups 0 to i left; rows that lack the feature go wholly to one side.
#pragma once

#include <cstdint>

namespace hornbeam {

// Gains closer than this share are tied, and the earlier candidate wins. Without it, rounding would choose
// among equally good splits, differently for another order of rows or scale of weights.
inline constexpr double kTieTolerance = 1e-9;

// What each side of a cut must hold.
struct LeafMinimums {
  double rows = 1;
  double weight = 0;
};

struct Cut {
  static constexpr double kNone = -1;

  double gain = kNone;
  std::uint32_t group = 0;  // the last that goes left
  bool missing_left = false;
  bool constant = false;  // all of the rows are in one group, so there is no cut here or in any node below

  bool found() const { return gain != kNone; }
};

inline bool beats(double gain, double rival) { return gain > rival + kTieTolerance * rival; }

// The threshold between two neighbouring values: their midpoint, unless that rounds to the upper one or an
// infinity leaves none.
inline double threshold_between(double lower, double upper) {
  const double middle = lower / 2 + upper / 2;
  return middle >= lower && middle < upper ? middle : lower;
}

}  // namespace hornbeam
