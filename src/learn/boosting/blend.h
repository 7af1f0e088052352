// The weights with which models of several styles predict best together, on rows that they did not train on.
// The weights need not add up to 1, so they also mend a model that is too sure of itself, or not sure enough.
#pragma once

#include <span>
#include <vector>

#include "learn/boosting/problem.h"

namespace hornbeam {

// One style's scores of the held-out rows, fold after fold.
struct HeldOut {
  std::vector<double> targets;
  std::vector<double> weights;
  // For each output: where a row's score started, and how far the trees have moved it.
  std::vector<std::vector<double>> starts;
  std::vector<std::vector<double>> moves;
};

struct Blend {
  std::vector<double> weights;  // of the styles' trees; none is negative, and some are positive
  double shift = 0;             // of the log odds of two classes
};

// All styles must hold the same rows. All processes call this together, and get the same answer.
Blend find_blend(const BoostingProblem& problem, std::span<const HeldOut> styles);

}  // namespace hornbeam
