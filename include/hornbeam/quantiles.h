// Quantile regression forests (Meinshausen, 2006). Each tree shares one vote among the training targets in
// the row's leaf, and the quantile at level q is the least target that has q of all the votes at or below it.
// So a row's quantiles never cross, and never leave the range of the training targets.
#pragma once

#include <span>

#include "hornbeam/predict.h"

namespace hornbeam {

// A usage error unless the model is a forest that kept its quantiles, and each level is from 0 to 1.
void check_quantiles(const Model& model, std::span<const double> levels,
                     Spelling spelling = Spelling::keyword);

// Writes rows × levels.
void predict_quantiles(const Predictor& predictor, const Table& table, std::span<const double> levels,
                       std::span<double> out, const PredictOptions& options = {});

}  // namespace hornbeam
