// The Newton criterion of boosting. A row has a *residual* g, the loss's negative gradient, and a *hessian*
// h, both times its weight. A leaf with sums G and H takes the step G / (H + λ), which lowers twice the
// loss's quadratic model by G² / (H + λ). With h = 1 and λ = 0 that is the sum of squares.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace hornbeam {

// The steps that monotone constraints leave open to a node and all below it.
struct StepBounds {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  double clamp(double step) const { return std::clamp(step, low, high); }
  bool binds() const { return std::isfinite(low) || std::isfinite(high); }

  // The bounds of the two children of a split whose feature must raise (1) or lower (-1) the prediction, or
  // is free (0). They meet halfway between the children's steps.
  std::array<StepBounds, 2> divide(int direction, double left_step, double right_step) const {
    if (direction == 0) return {*this, *this};
    const double middle = clamp(clamp(left_step) / 2 + clamp(right_step) / 2);
    const StepBounds lower{low, middle};
    const StepBounds upper{middle, high};
    return direction > 0 ? std::array{lower, upper} : std::array{upper, lower};
  }
};

struct NewtonNode {
  // The sum of g - centre × h. Taking a common step out of the residuals changes no gain, and keeps their
  // digits for what differs among the rows.
  double residual = 0;
  double hessian = 0;
  double l2 = 0;
  double min_hessian = 0;  // a side must hold more than this
  StepBounds bounds;
  double centre = 0;

  double whole_residual() const { return residual + centre * hessian; }
  double free_step() const { return hessian + l2 > 0 ? whole_residual() / (hessian + l2) : 0; }
  double step() const { return bounds.clamp(free_step()); }
  // What any split loses by paying λ for two leaves instead of one.
  double split_cost() const { return l2 * free_step() * whole_residual() / (hessian + 2 * l2); }
};

}  // namespace hornbeam
