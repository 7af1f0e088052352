// A model's figures and curves on rows with known answers.
#pragma once

#include "hornbeam/metrics.h"
#include "hornbeam/predict.h"

namespace hornbeam {

// `sample` says what the rows are to the model, and labels every figure.
Evaluation evaluate(const Predictor& predictor, const Dataset& data, Sample sample = Sample::test,
                    const PredictOptions& options = {});

}  // namespace hornbeam
