// Scoring. Python allocates the results, because NumPy's allocator asks for huge pages and clears nothing.
#include "hornbeam/evaluate.h"

#include "bindings.h"
#include "cells.h"

namespace hornbeam::python {
namespace {

template <class T>
using Out = nb::ndarray<T, nb::c_contig, nb::device::cpu>;

template <class T, void (Predictor::*Method)(const Table&, std::span<T>, const PredictOptions&) const>
void score_into(const Predictor& held, const Table& table, const Out<T>& out, const JobSettings& job) {
  run_job(job,
          [&](const PredictOptions& options) { (held.*Method)(table, {out.data(), out.size()}, options); });
}

// A service that scores one row at a time would spend most of its time on tables and threads. So one row of
// floats, for a model that needs no translation of them, goes straight to the trees.
std::optional<std::vector<double>> predict_row(const Predictor& held, nb::handle array) {
  const Schema& schema = held.model().schema;
  const Buffer cells(array);
  const bool doubles = cells.format() == "d";
  if (!doubles && cells.format() != "f") return std::nullopt;
  if (cells.dimensions() != 2 || cells.size(0) != 1 || cells.size(1) != schema.columns.size()) {
    return std::nullopt;
  }
  if (schema.exposure_column) return std::nullopt;

  std::vector<double> row(schema.features.size());
  for (std::size_t at = 0; at < row.size(); ++at) {
    const Feature& feature = schema.features[at];
    if (feature.kind == ColumnKind::category) return std::nullopt;
    const char* cell = cells.data() + cells.stride(1) * std::ptrdiff_t{feature.column};
    row[at] = doubles ? *reinterpret_cast<const double*>(cell) : *reinterpret_cast<const float*>(cell);
  }
  std::vector<double> prediction(held.width());
  held.predict_row(row, prediction);
  return prediction;
}

// Where the target is constant, scikit-learn gives 1 for an exact prediction and 0 for any other.
double r2_of(const Predictor& held, const Dataset& data, const JobSettings& job) {
  const Evaluation result = run_job(
      job, [&](const PredictOptions& options) { return evaluate(held, data, Sample::test, options); });
  return result.figure(metric::kR2).value_or(result.figure(metric::kRmse) == 0 ? 1 : 0);
}

Stages start_stages(const Predictor& held, const Table& table, const JobSettings& job) {
  return run_job(job, [&](const PredictOptions& options) { return Stages(held, table, options); });
}

const Bindings kBindings([](nb::module_& module) {
  const auto def = [&](const char* name, auto function) {
    module.def(name, function, "model"_a, "table"_a, "out"_a.noconvert(), "job"_a);
  };
  def("predict", &score_into<double, &Predictor::predict>);
  def("predict_rate", &score_into<double, &Predictor::predict_rate>);
  def("predict_raw", &score_into<double, &Predictor::predict_raw>);
  def("predict_class", &score_into<std::int32_t, &Predictor::predict_class>);
  def("apply", &score_into<std::int32_t, &Predictor::apply>);
  module.def("predict_row", &predict_row, "None where the row must go the general way.");
  module.def("r2", &r2_of, "model"_a, "data"_a, "job"_a);

  nb::class_<Stages>(module, "Stages")
      .def_prop_ro("rounds_left", &Stages::rounds_left)
      .def(
          "next", [](Stages& stages, const Out<double>& out) { stages.next({out.data(), out.size()}); },
          "out"_a.noconvert(), nb::call_guard<nb::gil_scoped_release>());
  module.def("start_stages", &start_stages, "model"_a, "table"_a, "job"_a);
});

}  // namespace
}  // namespace hornbeam::python
