// Explanations. As in scoring, Python allocates the large results.
#include "hornbeam/explain.h"

#include "bindings.h"
#include "hornbeam/row_story.h"

namespace hornbeam::python {
namespace {

using Grids = std::vector<std::vector<double>>;
using Doubles = nb::ndarray<double, nb::c_contig, nb::device::cpu>;

void shap_values(const Explainer& explainer, const Table& table, const Doubles& out, const JobSettings& job) {
  run_job(job, [&](const PredictOptions& options) {
    explainer.shap_values(table, {out.data(), out.size()}, options);
  });
}

std::string explain_row(const Predictor& held, const Table& table, std::size_t row, std::size_t top,
                        const JobSettings& job) {
  return run_job(job, [&](const PredictOptions& options) {
    return to_text(held.model().schema, tell_row(held, table, row, options), top);
  });
}

PermutationImportance importance(const Predictor& held, const Dataset& data, const std::string& metric,
                                 std::uint32_t repeats, std::uint64_t seed, const JobSettings& job) {
  return run_job(job, [&](const PredictOptions& options) {
    return permutation_importance(held, data, {metric, repeats, seed}, options);
  });
}

PartialDependence dependence(const Predictor& held, const Table& table,
                             const std::vector<std::uint32_t>& features, const Grids& grids,
                             std::optional<std::uint32_t> resolution, bool individual,
                             const nb::ndarray<const double, nb::c_contig, nb::device::cpu>& weights,
                             const JobSettings& job) {
  const DependenceOptions how{resolution, grids, individual, {weights.data(), weights.size()}};
  return run_job(job, [&](const PredictOptions& options) {
    return partial_dependence(held, table, features, how, options);
  });
}

void bind_features(nb::module_& module) {
  const auto feature = [](const Predictor& held, std::size_t position) -> const Feature& {
    return held.model().schema.features.at(position);
  };
  module.def("find_feature", [](const Predictor& held, std::string_view name) {
    return find_feature(held.model().schema, name);
  });
  module.def("find_level", [=](const Predictor& held, std::size_t at, std::string_view level) {
    return find_level(feature(held, at), level);
  });
  module.def("feature_is_date", [=](const Predictor& held, std::size_t at) {
    return feature(held, at).kind == ColumnKind::date;
  });
  module.def("feature_levels",
             [=](const Predictor& held, std::size_t at) { return feature(held, at).levels; });
}

const Bindings kBindings([](nb::module_& module) {
  nb::class_<Explainer>(module, "Explainer")
      .def(nb::init<Predictor>(), "model"_a)
      .def_prop_ro("expected_value", &Explainer::expected_value)
      .def("shap_values", &shap_values, "table"_a, "out"_a.noconvert(), "job"_a);
  nb::class_<PartialDependence>(module, "PartialDependence")
      .def_ro("grids", &PartialDependence::grids)
      .def_ro("width", &PartialDependence::width)
      .def_ro("average", &PartialDependence::average)
      .def("take_individual",
           [](PartialDependence& result) { return to_numpy(std::move(result.individual)); });
  module.def("explain_row", &explain_row);
  module.def("permutation_importance", &importance);
  module.def("partial_dependence", &dependence);
  bind_features(module);
});

}  // namespace
}  // namespace hornbeam::python
