// What Python may read of a fitted model.
#include "hornbeam/settings.h"

#include "bindings.h"

namespace hornbeam::python {
namespace {

std::string_view label_type_name(LabelType type) {
  if (type == LabelType::integer) return "integer";
  return type == LabelType::boolean ? "boolean" : "text";
}

std::vector<std::uint32_t> feature_columns(const Predictor& held) {
  std::vector<std::uint32_t> positions;
  for (const Feature& feature : held.model().schema.features) positions.push_back(feature.column);
  return positions;
}

void bind_record(nb::module_& module) {
  nb::class_<Figure>(module, "Figure")
      .def_ro("metric", &Figure::metric)
      .def_prop_ro("sample", [](const Figure& figure) { return name_of(figure.sample); })
      .def_ro("value", &Figure::value);
  nb::class_<Curve>(module, "Curve")
      .def_ro("metric", &Curve::metric)
      .def_prop_ro("sample", [](const Curve& curve) { return name_of(curve.sample); })
      .def_ro("values", &Curve::values);
  nb::class_<PermutationImportance>(module, "PermutationImportance")
      .def_ro("metric", &PermutationImportance::metric)
      .def_ro("mean", &PermutationImportance::mean)
      .def_ro("standard_error", &PermutationImportance::standard_error);
  nb::class_<PruningStep>(module, "PruningStep")
      .def_ro("alpha", &PruningStep::alpha)
      .def_ro("leaves", &PruningStep::leaves)
      .def_ro("training_loss", &PruningStep::training_loss)
      .def_ro("cv_loss", &PruningStep::cv_loss)
      .def_ro("cv_standard_error", &PruningStep::cv_standard_error);
  nb::class_<Pruning>(module, "Pruning")
      .def_ro("metric", &Pruning::metric)
      .def_ro("path", &Pruning::path)
      .def_ro("alpha", &Pruning::alpha);
  nb::class_<Record>(module, "Record")
      .def_ro("rows", &Record::rows)
      .def_ro("notices", &Record::notices)
      .def_ro("importances", &Record::importances)
      .def_ro("figures", &Record::figures)
      .def_ro("curves", &Record::curves)
      .def_prop_ro(
          "pruning", [](const Record& record) { return record.pruning ? &*record.pruning : nullptr; },
          nb::sig("def pruning(self) -> Pruning | None"))
      .def_ro("oob_importance", &Record::oob_importance);
}

void bind_model(nb::module_& module) {
  using Held = const Predictor&;
  nb::class_<Predictor>(module, "Model")
      .def_prop_ro("learner", [](Held held) { return name_of(held.model().parameters.learner); })
      .def_prop_ro("task", [](Held held) { return name_of(held.model().schema.task); })
      .def_prop_ro("columns", [](Held held) { return held.model().schema.columns; })
      .def_prop_ro("named", [](Held held) { return held.model().schema.named; })
      .def_prop_ro("feature_columns", &feature_columns, "For each feature, its position among the columns.")
      .def_prop_ro("exposure_column", [](Held held) { return held.model().schema.exposure_column; })
      .def_prop_ro("classes", [](Held held) { return held.model().schema.classes; })
      .def_prop_ro("label_type", [](Held held) { return label_type_name(held.model().schema.label_type); })
      .def_prop_ro("record", [](Held held) { return &held.model().record; })
      .def_prop_ro("tree_count", [](Held held) { return held.model().trees.size(); })
      .def_prop_ro("trees_per_round", [](Held held) { return held.model().trees_per_round; })
      .def("leaf_count", [](Held held, std::size_t tree) { return held.model().trees.at(tree).leaf_count(); })
      .def("depth", [](Held held, std::size_t tree) { return held.model().trees.at(tree).depth(); });
}

const Bindings kBindings([](nb::module_& module) {
  bind_record(module);
  bind_model(module);
});

}  // namespace
}  // namespace hornbeam::python
