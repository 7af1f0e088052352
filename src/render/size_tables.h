// Why a model has its size: a tree's loss along its pruning path. hornbeam/grid.h has the like for ensembles.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/grid.h"
#include "hornbeam/model.h"

namespace hornbeam {

// A tree's pruning path as it is shown. Pruning counts the Brier loss of both of two classes, so that λ has
// scikit-learn's unit. Here that is the usual Brier score, as in every other figure.
struct ShownPath {
  // Has no steps where the model has no path.
  explicit ShownPath(const Model& model);

  // From the root up; a long path keeps its ends and the steps around the choices.
  Grid grid() const;
  // "7 leaves".
  std::string size_at(std::size_t step) const;

  std::string metric;
  std::string note;  // on the unit of λ, where it is not the metric's
  std::vector<PruningStep> steps;
  std::optional<std::size_t> chosen;  // the model's own tree
  std::optional<std::size_t> lowest;  // of held-out loss
  std::optional<std::size_t> one_se;  // the smallest tree within one standard error of that
};

}  // namespace hornbeam
