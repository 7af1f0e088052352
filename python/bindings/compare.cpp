// The comparison of models, and its linear baseline.
#include "hornbeam/compare.h"

#include <nanobind/stl/tuple.h>

#include "bindings.h"
#include "hornbeam/csv.h"
#include "hornbeam/model_file.h"
#include "hornbeam/report.h"

namespace hornbeam::python {
namespace {

ModelComparison run_comparison(const Dataset& data, const Parameters& settings,
                               const std::vector<Fold>& folds, bool keep_models, const JobSettings& job) {
  return run_job(job, [&](const PredictOptions& options) {
    ModelComparison comparison = compare(data, settings, {folds, keep_models, options.monitor});
    *options.notices = comparison.notices;
    return comparison;
  });
}

Array<double> linear_predict(const LinearModel& model, const Table& table) {
  return to_numpy(
      run_job({}, [&](const PredictOptions& options) { return model.predict(table, *options.notices); }));
}

std::vector<std::pair<std::string, std::vector<double>>> linear_terms(const LinearModel& model) {
  std::vector<std::pair<std::string, std::vector<double>>> terms;
  terms.reserve(model.terms.size());
  for (const LinearTerm& term : model.terms) terms.emplace_back(model.name_of(term), term.coefficients);
  return terms;
}

using TermFields =
    std::tuple<std::uint8_t, std::uint32_t, std::uint32_t, double, double, double, std::vector<double>>;

// For a pickle. Without its terms a linear model is boosting of no rounds, which the model file can hold.
std::pair<nb::bytes, std::vector<TermFields>> linear_parts(const LinearModel& linear) {
  Model constant(Parameters(Learner::boosting, linear.schema.task));
  constant.schema = linear.schema;
  constant.link = linear.link;
  constant.base = linear.intercepts;
  constant.record.importances.resize(linear.schema.features.size());
  const std::string bytes = to_bytes(constant);
  std::vector<TermFields> terms;
  terms.reserve(linear.terms.size());
  for (const auto& [kind, feature, level, mean, lowest, highest, coefficients] : linear.terms)
    terms.emplace_back(static_cast<std::uint8_t>(kind), feature, level, mean, lowest, highest, coefficients);
  return {nb::bytes(bytes.data(), bytes.size()), std::move(terms)};
}

LinearModel linear_from_parts(const nb::bytes& bytes, const std::vector<TermFields>& terms) {
  const Model constant = from_bytes({bytes.c_str(), bytes.size()}, "the pickle");
  LinearModel linear{constant.schema, constant.link, constant.base};
  for (const auto& [kind, feature, level, mean, lowest, highest, coefficients] : terms)
    linear.terms.push_back({LinearTerm::Kind{kind}, feature, level, mean, lowest, highest, coefficients});
  return linear;
}

std::vector<std::pair<std::string, Predictor>> fitted_models(const ModelComparison& comparison) {
  std::vector<std::pair<std::string, Predictor>> models;
  models.reserve(comparison.models.size());
  for (const auto& [position, model] : comparison.models)
    models.emplace_back(comparison.contenders[position].name, Predictor(model));
  return models;
}

void bind_results(nb::module_& module) {
  nb::class_<LinearModel>(module, "LinearModel")
      .def_ro("intercepts", &LinearModel::intercepts)
      .def_prop_ro("terms", &linear_terms)
      .def("parts", &linear_parts)
      .def_static("from_parts", &linear_from_parts, "constant"_a, "terms"_a)
      .def("predict", &linear_predict, "table"_a);
  nb::class_<Difference>(module, "Difference")
      .def_ro("value", &Difference::value)
      .def_ro("low", &Difference::low)
      .def_ro("high", &Difference::high);
  nb::class_<Contender>(module, "Contender")
      .def_ro("name", &Contender::name)
      .def_ro("description", &Contender::description)
      .def_ro("loss", &Contender::loss)
      .def_ro("standard_error", &Contender::standard_error)
      .def_ro("from_best", &Contender::from_best)
      .def_ro("from_linear", &Contender::from_linear)
      .def_prop_ro("figures", [](const Contender& contender) { return contender.evaluation.figures; });
  nb::class_<ModelComparison>(module, "ModelComparison")
      .def_ro("metric", &ModelComparison::metric)
      .def_ro("contenders", &ModelComparison::contenders)
      .def_ro("best", &ModelComparison::best)
      .def_ro("trees_win", &ModelComparison::trees_win)
      .def_ro("linear", &ModelComparison::linear)
      .def_prop_ro("models", &fitted_models)
      .def_prop_ro("verdict", &verdict)
      .def("to_text", [](const ModelComparison& comparison) { return to_text(comparison); })
      .def(
          "report",
          [](const ModelComparison& comparison, const JobSettings& job) {
            return run_job(job,
                           [&](const PredictOptions& options) { return report(comparison, {}, options); });
          },
          "job"_a);
}

const Bindings kBindings([](nb::module_& module) {
  bind_results(module);
  module.def("compare", &run_comparison, "data"_a, "settings"_a, "folds"_a, "keep_models"_a, "job"_a);
  module.def(
      "looks_like_classes",
      [](const Dataset& data) { return guess_task(data.target) == Task::classification; }, "data"_a);
});

}  // namespace
}  // namespace hornbeam::python
