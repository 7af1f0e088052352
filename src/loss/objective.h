// The losses that boosting lowers, row by row. A *score* is a prediction on the link scale: the value itself,
// the log odds of the second class, one class's input to the softmax, or the logarithm of the mean (exposure
// included). Weights are the caller's to apply.
#pragma once

#include <cstddef>
#include <string_view>

#include "hornbeam/model.h"
#include "hornbeam/parameters.h"

namespace hornbeam {

struct Objective {
  Loss loss = Loss::squared_error;
  std::size_t outputs = 1;  // more than one for the softmax only
  double quantile = 0.5;
  double huber_delta = 1;
  double tweedie_power = 1.5;

  Link link() const;
  // The name of the mean loss: "log loss", "RMSE" (after `report`), "deviance".
  std::string_view metric() const;
  double report(double mean_loss) const;
};

struct ScoredRows {
  std::size_t size = 0;
  const double* targets = nullptr;  // the number, or the class's position
  const double* scores = nullptr;   // output k of row i is at k × stride + i
  std::size_t stride = 0;
  const double* normalisers = nullptr;  // for the softmax, from `softmax_normalisers`
};

// The logarithm of the sum of the exponentials of each row's scores.
void softmax_normalisers(const Objective& objective, const ScoredRows& rows, double* normalisers);

// A row's loss is the sum of these two. The first depends on the target alone, and is zero but for deviances.
// Squared error is (y - f)², Huber's loss is half that near zero, and a deviance is twice a log likelihood
// ratio.
double constant_loss(const Objective& objective, double target);
void varying_losses(const Objective& objective, const ScoredRows& rows, double* losses);

// The negative gradient with respect to one output's score; of half the loss for squared error and deviances.
// Under `Step::newton`, `hessians` get the second derivative, or 1 where that is of no use (absolute, Huber
// and quantile loss). Under `Step::gradient` a log link gives instead the H for which ln(1 + G / H) is the
// best step of a leaf, and the softmax gives K / (K - 1) times the second derivative.
void derivatives(const Objective& objective, Step step, const ScoredRows& rows, std::size_t output,
                 double* residuals, double* hessians);

}  // namespace hornbeam
