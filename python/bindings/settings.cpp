// The parameter table, from which the estimators' constructors are generated and through which their values
// reach the core.
#include "hornbeam/settings.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/variant.h>

#include "bindings.h"

namespace hornbeam::python {
namespace {

Parameters defaults_of(std::string_view learner_name, std::string_view task_name) {
  for (const Learner learner : {Learner::tree, Learner::bagging, Learner::forest, Learner::boosting}) {
    for (const Task task : {Task::classification, Task::regression}) {
      if (name_of(learner) == learner_name && name_of(task) == task_name) return {learner, task};
    }
  }
  throw nb::value_error("There is no such learner or task.");
}

// The Python types of the values that a setting accepts.
std::vector<std::string> types_of(const Setting& setting) {
  const Domain& domain = setting.domain;
  std::vector<std::string> types;
  if (domain.boolean) types.emplace_back("bool");
  if (domain.whole) types.emplace_back("int");
  if (domain.real) types.emplace_back("float");
  if (!domain.words.empty()) types.emplace_back("str");
  if (domain.column) types.emplace_back("str | int");
  if (domain.columns) types.emplace_back("Iterable[str | int]");
  if (domain.mapping) types.emplace_back("Mapping[Any, float]");
  if (domain.none) types.emplace_back("None");
  return types;
}

std::map<std::string_view, Value> saved_settings(const Predictor& held) {
  const Parameters& parameters = held.model().parameters;
  std::map<std::string_view, Value> values;
  for (const Setting* setting : changed_settings(parameters))
    values[setting->name] = setting->get(parameters);
  return values;
}

const Bindings kBindings([](nb::module_& module) {
  nb::class_<Setting>(module, "Setting")
      .def_ro("name", &Setting::name)
      .def_ro("help", &Setting::help)
      .def_prop_ro("accepts",
                   [](const Setting& setting) { return describe(setting.domain, Spelling::keyword); })
      .def_prop_ro("types", &types_of);
  nb::class_<Parameters>(module, "Parameters")
      .def(
          "__init__",
          [](Parameters* self, std::string_view learner, std::string_view task) {
            new (self) Parameters(defaults_of(learner, task));
          },
          "learner"_a, "task"_a)
      .def(
          "settings", [](const Parameters& self) { return settings_of(self.learner, self.task); },
          nb::rv_policy::reference)
      .def("literal", [](const Parameters& self,
                         std::string_view name) { return spell_value(get(self, name), Spelling::keyword); })
      .def("set", &set, "name"_a, "value"_a.none())
      .def("validate", [](const Parameters& self) { self.validate(); });
  module.def("saved_settings", &saved_settings, "model"_a, "The settings that differ from the defaults.");
});

}  // namespace
}  // namespace hornbeam::python
