// Models on their way out, as exports, and in, from other libraries.
#include <nanobind/stl/map.h>

#include "bindings.h"
#include "hornbeam/export.h"
#include "hornbeam/import.h"

namespace hornbeam::python {
namespace {

std::string json_of(const Predictor& held, const JobSettings& job) {
  return run_job(job, [&](const PredictOptions& how) { return to_json(held.model(), how.monitor); });
}

std::string sql_of(const Predictor& held, const std::string& table, const std::string& dialect,
                   const std::string& schema, const std::vector<std::string>& keep, const JobSettings& job) {
  const SqlOptions options{table, dialect, schema, keep};
  return run_job(job, [&](const PredictOptions& how) { return to_sql(held.model(), options, how.monitor); });
}

std::string c_of(const Predictor& held, const std::string& prefix, const JobSettings& job) {
  return run_job(job, [&](const PredictOptions& how) { return to_c(held.model(), prefix, how.monitor); });
}

nb::bytes onnx_of(const Predictor& held, const JobSettings& job) {
  const std::string bytes =
      run_job(job, [&](const PredictOptions& how) { return to_onnx(held.model(), how.monitor); });
  return nb::bytes(bytes.data(), bytes.size());
}

void bind_exports(nb::module_& module) {
  module.def("to_json", &json_of, "model"_a, "job"_a);
  module.def("to_sql", &sql_of, "model"_a, "table"_a, "dialect"_a, "schema"_a, "keep"_a, "job"_a);
  module.def("to_c", &c_of, "model"_a, "prefix"_a, "job"_a);
  module.def("to_onnx", &onnx_of, "model"_a, "job"_a);
}

// A field of one of `_import/foreign.py`'s dataclasses.
template <class T>
T field(nb::handle source, const char* name) {
  return nb::cast<T>(source.attr(name));
}

template <class T>
std::vector<T> array_field(nb::handle source, const char* name) {
  const nb::object given = source.attr(name);
  if (given.is_none()) return {};
  const auto array = nb::cast<nb::ndarray<const T, nb::c_contig, nb::device::cpu>>(given);
  return {array.data(), array.data() + array.size()};
}

ForeignTree tree_of(nb::handle tree) {
  return {.left = array_field<std::int64_t>(tree, "left"),
          .right = array_field<std::int64_t>(tree, "right"),
          .column = array_field<std::int64_t>(tree, "column"),
          .threshold = array_field<double>(tree, "threshold"),
          .missing_left = array_field<std::uint8_t>(tree, "missing_left"),
          .left_levels = field<decltype(ForeignTree::left_levels)>(tree, "left_levels"),
          .values = array_field<double>(tree, "values"),
          .cover = array_field<double>(tree, "cover"),
          .first_output = field<std::uint32_t>(tree, "first_output"),
          .gain = array_field<double>(tree, "gain"),
          .impurity = array_field<double>(tree, "impurity"),
          .rows = array_field<std::int64_t>(tree, "rows")};
}

Schema schema_of(nb::handle source, Task task) {
  Schema schema{.columns = field<std::vector<std::string>>(source, "columns"),
                .named = field<bool>(source, "named"),
                .target = "y",
                .task = task,
                .label_type = field<LabelType>(source, "label_type"),
                .classes = field<std::vector<std::string>>(source, "class_texts"),
                .absent_is_missing = field<bool>(source, "absent_is_missing")};
  for (const std::string& name : schema.columns) {
    schema.features.push_back({.name = name, .column = static_cast<std::uint32_t>(schema.features.size())});
  }
  for (auto& [column, levels] :
       field<std::map<std::size_t, std::vector<std::string>>>(source, "level_texts")) {
    schema.features.at(column).kind = ColumnKind::category;
    schema.features[column].levels = std::move(levels);
  }
  return schema;
}

Predictor import_foreign(const Parameters& parameters, nb::handle source) {
  ForeignModel foreign{Model(parameters), field<Comparison>(source, "comparison")};
  Model& frame = foreign.frame;
  frame.schema = schema_of(source, parameters.task);
  frame.trees_per_round = field<std::uint32_t>(source, "trees_per_round");
  frame.base = field<std::vector<double>>(source, "base");
  frame.scale = field<double>(source, "scale");
  frame.link = field<Link>(source, "link");
  frame.record.rows = field<std::uint64_t>(source, "rows");
  for (const nb::handle tree : source.attr("trees")) foreign.trees.push_back(tree_of(tree));
  const nb::gil_scoped_release released;
  return hold(import_model(std::move(foreign)));
}

void bind_imports(nb::module_& module) {
  nb::enum_<Comparison>(module, "Comparison")
      .value("at_most", Comparison::at_most)
      .value("float_at_most", Comparison::float_at_most)
      .value("float_below", Comparison::float_below);
  nb::enum_<Link>(module, "Link")
      .value("identity", Link::identity)
      .value("logistic", Link::logistic)
      .value("softmax", Link::softmax)
      .value("exp", Link::exp);
  nb::enum_<LabelType>(module, "LabelType")
      .value("text", LabelType::text)
      .value("integer", LabelType::integer)
      .value("boolean", LabelType::boolean);
  module.def("import_model", &import_foreign, "parameters"_a, "source"_a);
}

const Bindings kBindings([](nb::module_& module) {
  bind_exports(module);
  bind_imports(module);
});

}  // namespace
}  // namespace hornbeam::python
