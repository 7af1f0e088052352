#include "hornbeam/fit.h"

#include "base/fail.h"
#include "learn/boosting.h"
#include "learn/forest.h"
#include "learn/single_tree.h"

namespace hornbeam {

Fit fit(const Dataset& data, const Parameters& parameters, const FitOptions& options) {
  parameters.validate();
  if (!options.folds.empty() && !parameters.takes_folds()) {
    fail(ErrorKind::usage, "folds were given as cv, but these settings do not cross-validate");
  }
  if (options.validation && !parameters.takes_validation()) {
    fail(ErrorKind::usage, "validation rows were given, but these settings have no use for them");
  }
  if (parameters.learner == Learner::tree) return {fit_tree(data, parameters, options), nullptr};
  if (parameters.learner == Learner::boosting) return {fit_boosting(data, parameters, options), nullptr};
  return fit_forest(data, parameters, options);
}

}  // namespace hornbeam
