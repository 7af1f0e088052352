// The result of a fit, as Python holds it.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "hornbeam/fit.h"
#include "hornbeam/predict.h"

namespace hornbeam::python {

// A forest with the rows that it was grown on. The caller lets one thread at a time use it.
struct ForestRows {
  std::shared_ptr<Model> forest;
  std::shared_ptr<const OutOfBag> rows;
};

using Fitted = std::pair<Predictor, std::optional<ForestRows>>;

// Also issues the model's notices as warnings.
Fitted hold_fit(Fit result);

}  // namespace hornbeam::python
