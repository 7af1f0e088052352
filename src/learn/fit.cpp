#include "hornbeam/fit.h"

#include "base/executor.h"
#include "base/fail.h"
#include "learn/boosting.h"
#include "learn/forest.h"
#include "learn/limits.h"
#include "learn/single_tree.h"

namespace hornbeam {
namespace {

Fit run_learner(const Dataset& data, const Parameters& parameters, const FitOptions& options) {
  if (parameters.learner == Learner::tree) return {fit_tree(data, parameters, options), nullptr};
  if (parameters.learner == Learner::boosting) return {fit_boosting(data, parameters, options), nullptr};
  return fit_forest(data, parameters, options);
}

}  // namespace

Fit fit(const Dataset& data, const Parameters& parameters, const FitOptions& options) {
  parameters.validate();
  if (!options.folds.empty() && !parameters.takes_folds()) {
    fail(ErrorKind::usage, "folds were given as cv, but these settings do not cross-validate");
  }
  if (options.validation && !parameters.takes_validation()) {
    fail(ErrorKind::usage, "validation rows were given, but these settings have no use for them");
  }
  const bool names_its_threads = parameters.n_jobs.value_or(-1) > 0;
  const std::size_t worthwhile =
      threads_worth_starting(parameters, data.features.rows() * data.features.columns.size());
  if (names_its_threads || worthwhile >= Executor(parameters.n_jobs).threads())
    return run_learner(data, parameters, options);
  Parameters on_fewer = parameters;
  on_fewer.n_jobs = static_cast<std::int32_t>(worthwhile);
  Fit fitted = run_learner(data, on_fewer, options);
  fitted.model.parameters.n_jobs = parameters.n_jobs;
  return fitted;
}

}  // namespace hornbeam
