// Fitting: a dataset and parameters go in, a model comes out. The same rows, settings and seed give the same
// model on any number of threads.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hornbeam/model.h"
#include "hornbeam/monitor.h"
#include "hornbeam/parameters.h"
#include "hornbeam/table.h"

namespace hornbeam {

struct Fold {
  std::vector<std::uint32_t> train;
  std::vector<std::uint32_t> test;
};

// One fold for each distinct id, which tests the rows that carry it.
std::vector<Fold> folds_from_ids(std::span<const std::int64_t> ids);

struct FitOptions {
  std::optional<Dataset> validation;  // in place of a held-out share
  std::vector<Fold> folds;            // in place of `parameters.cv` random ones
  Monitor monitor;
};

struct OutOfBagScore {
  // Rows × outputs: class probabilities, or the prediction. NaN for a row that every tree drew.
  std::vector<double> predictions;
  // "rows scored", then "error rate" and "Brier score", or "RMSE" and "R²", with "deviance" for counts.
  std::vector<Figure> figures;
  Curve curve;
};

// A forest's private copy of its training rows, from which out-of-bag figures are computed when asked for.
// `forest` must be the model that was fitted with it.
class OutOfBag {
 public:
  virtual ~OutOfBag() = default;
  virtual OutOfBagScore score(const Model& forest, const Monitor& monitor) const = 0;
  virtual PermutationImportance importance(const Model& forest, const Monitor& monitor) const = 0;
};

struct Fit {
  Model model;
  std::shared_ptr<const OutOfBag> out_of_bag;  // bagging and forests only
};

Fit fit(const Dataset& data, const Parameters& parameters, const FitOptions& options = {});

}  // namespace hornbeam
