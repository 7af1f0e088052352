// Fitting, and what can be had of a fitted model without fitting again: pruning and out-of-bag figures.
#include "hornbeam/fit.h"

#include "hornbeam/prune.h"

#include "bindings.h"
#include "forest_rows.h"

namespace hornbeam::python {

Fitted hold_fit(Fit result) {
  const auto model = std::make_shared<Model>(std::move(result.model));
  warn(model->record.notices);
  if (!result.out_of_bag) return {Predictor(model), std::nullopt};
  return {Predictor(model), ForestRows{model, std::move(result.out_of_bag)}};
}

namespace {

Fitted fit_model(const Dataset& data, const Parameters& parameters, const Dataset* validation,
                 std::vector<Fold> folds) {
  FitOptions how{.folds = std::move(folds)};
  if (validation != nullptr) how.validation = *validation;
  return hold_fit(run_job({parameters.n_jobs, parameters.verbose}, [&](const PredictOptions& options) {
    how.monitor = options.monitor;
    return fit(data, parameters, how);
  }));
}

// Adds the figures to the forest's own record, since a copy could double a process's memory at every save.
// That is safe because scoring never reads a record, and whatever does read one asks for this first.
Array<double> score_out_of_bag(const ForestRows& kept, const JobSettings& job) {
  OutOfBagScore score = run_job(
      job, [&](const PredictOptions& options) { return kept.rows->score(*kept.forest, options.monitor); });
  Record& record = kept.forest->record;
  record.figures.insert(record.figures.end(), score.figures.begin(), score.figures.end());
  record.curves.push_back(std::move(score.curve));
  return to_numpy(std::move(score.predictions));
}

// A new model, as another thread may be saving the old one.
Predictor add_importance(ForestRows& kept, const JobSettings& job) {
  kept.forest = run_job(job, [&](const PredictOptions& options) {
    PermutationImportance importance = kept.rows->importance(*kept.forest, options.monitor);
    auto forest = std::make_shared<Model>(*kept.forest);
    forest->record.oob_importance = std::move(importance);
    return forest;
  });
  return Predictor(kept.forest);
}

Fold make_fold(const Vector<std::uint32_t>& train, const Vector<std::uint32_t>& test) {
  return {{train.data(), train.data() + train.size()}, {test.data(), test.data() + test.size()}};
}

const Bindings kBindings([](nb::module_& module) {
  const nb::class_<Fold> opaque(module, "Fold");
  module.def("make_fold", &make_fold, "train"_a, "test"_a);
  module.def("folds_from_ids",
             [](const Vector<std::int64_t>& ids) { return folds_from_ids({ids.data(), ids.size()}); });
  nb::class_<ForestRows>(module, "ForestRows")
      .def("score", &score_out_of_bag, "job"_a, "Completes the forest's record and gives the predictions.")
      .def("add_importance", &add_importance, "job"_a);
  module.def("fit", &fit_model, "data"_a, "parameters"_a, "validation"_a.none(), "folds"_a);

  using Released = nb::call_guard<nb::gil_scoped_release>;
  module.def(
      "prune_to_alpha",
      [](const Predictor& held, double alpha) { return hold(prune_to_alpha(held.model(), alpha)); },
      Released());
  module.def(
      "prune_to_leaves",
      [](const Predictor& held, std::uint32_t leaves) { return hold(prune_to_leaves(held.model(), leaves)); },
      Released());
});

}  // namespace
}  // namespace hornbeam::python
