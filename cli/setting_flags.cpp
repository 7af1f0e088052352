#include "setting_flags.h"

#include <fmt/format.h>

#include <algorithm>

#include "hornbeam/error.h"
#include "hornbeam/settings.h"

namespace hornbeam::cli {
namespace {

std::string flag_of(std::string_view name) { return spell_name(name, Spelling::flag); }

bool is_picked(const SettingNames& names, std::string_view name) {
  return names.empty() || std::ranges::count(names, name) > 0;
}

std::string placeholder(const Setting& setting) {
  const Domain& domain = setting.domain;
  if (setting.name == "cv") return "N|COLUMN";
  if (domain.boolean) return "";
  if (domain.column) return "COLUMN";
  if (domain.columns) return "COLUMNS";
  if (domain.mapping) return "NAME=X,...";
  if (domain.whole) return "N";
  return domain.real ? "X" : "WORD";
}

// "soft or hard (default soft)". Ranges of numbers are left to the error that an odd one gets.
std::string choices_and_default(const Setting& setting, Learner learner, Task task) {
  const Value value = setting.get(Parameters(learner, task));
  const bool has_default = !std::holds_alternative<std::monostate>(value) && !setting.domain.boolean;
  std::string fallback = has_default ? "default " + spell_value(value, Spelling::flag) : "";
  if (setting.domain.words.empty() || setting.domain.mapping) return fallback;
  Domain words{.words = setting.domain.words};
  if (setting.domain.whole) words.words.emplace_back("a number");
  return describe(words, Spelling::flag) + (has_default ? "; " + fallback : "");
}

const Setting* row_of(std::string_view name, Learner learner, Task task) {
  const std::vector<const Setting*> rows = settings_of(learner, task);
  const auto found = std::ranges::find(rows, name, &Setting::name);
  return found == rows.end() ? nullptr : *found;
}

// The table's help says what None does, a word that the user of a flag rarely needs to type.
std::string in_flag_terms(const Setting& setting, Learner learner) {
  constexpr std::string_view kNone = "None ";
  const bool is_default =
      std::holds_alternative<std::monostate>(setting.get(Parameters(learner, Task::regression)));
  std::string help(setting.help);
  const std::size_t at = help.find(kNone);
  return at == std::string::npos
             ? help
             : help.replace(at, kNone.size(), is_default ? "The default " : "The word none ");
}

std::string help_for(const Setting& setting, Learner learner) {
  const Setting* classes = row_of(setting.name, learner, Task::classification);
  const Setting* numbers = row_of(setting.name, learner, Task::regression);
  const std::string of_classes = classes ? choices_and_default(*classes, learner, Task::classification) : "";
  const std::string of_numbers = numbers ? choices_and_default(*numbers, learner, Task::regression) : "";
  std::string help = in_flag_terms(setting, learner);
  if (setting.name == "cv") help += " Or a column of fold ids, which is then no feature.";
  if (classes == nullptr) help += " Regression only.";
  if (numbers == nullptr) help += " Classification only.";
  if (classes != nullptr && numbers != nullptr && of_classes != of_numbers) {
    return fmt::format("{}\n[classes: {}]\n[regression: {}]", help, of_classes, of_numbers);
  }
  const std::string& either = classes != nullptr ? of_classes : of_numbers;
  return either.empty() ? help : fmt::format("{} [{}]", help, either);
}

void apply_flag(const Arguments& arguments, std::string_view name, Parameters& parameters) {
  const std::string flag = flag_of(name);
  if (!arguments.has(flag) || (name == "cv" && fold_column(arguments))) return;
  if (name == "categorical_features") {
    parameters.categorical_features = arguments.texts(flag);  // only the table can tell a list from a name
    return;
  }
  std::string joined;
  for (const std::string& text : arguments.texts(flag)) joined += (joined.empty() ? "" : ",") + text;
  set_from_text(parameters, name, joined);
}

// The first row of each name that the learner takes.
std::vector<const Setting*> rows_of(Learner learner, const SettingNames& names) {
  std::vector<const Setting*> rows;
  for (const Setting& setting : all_settings()) {
    const bool taken =
        setting.taken_by(learner, Task::classification) || setting.taken_by(learner, Task::regression);
    const bool is_new = std::ranges::count(rows, setting.name, &Setting::name) == 0;
    if (taken && is_new && is_picked(names, setting.name)) rows.push_back(&setting);
  }
  return rows;
}

int refused_flags(const Arguments& arguments, Learner learner, Task task) {
  Parameters parameters(learner, task);
  int refused = 0;
  for (const Setting* setting : rows_of(learner, {})) {
    try {
      apply_flag(arguments, setting->name, parameters);
    } catch (const Error&) {
      refused += row_of(setting->name, learner, task) == nullptr
                     ? 2
                     : 1;  // a foreign flag tells more than a bad value
    }
  }
  return refused;
}

}  // namespace

Options setting_options(Learner learner, const SettingNames& names) {
  Options options;
  for (const Setting* setting : rows_of(learner, names)) {
    options.push_back({.name = flag_of(setting->name),
                       .value = placeholder(*setting),
                       .help = help_for(*setting, learner),
                       .group = setting->saved ? "Settings" : "Running",
                       .repeatable = setting->domain.columns || setting->domain.mapping});
  }
  return options;
}

Parameters parameters_from(const Arguments& arguments, Learner learner, Task task,
                           const SettingNames& names) {
  Parameters parameters(learner, task);
  for (const Setting* setting : rows_of(learner, names)) apply_flag(arguments, setting->name, parameters);
  parameters.validate(Spelling::flag);
  return parameters;
}

std::optional<Task> task_implied_by_flags(const Arguments& arguments, Learner learner) {
  const int by_classes = refused_flags(arguments, learner, Task::classification);
  const int by_numbers = refused_flags(arguments, learner, Task::regression);
  if (by_classes == by_numbers) return std::nullopt;
  return by_classes < by_numbers ? Task::classification : Task::regression;
}

std::optional<std::string> fold_column(const Arguments& arguments) {
  auto text = arguments.text("--cv");
  return text && text->find_first_not_of("0123456789+-.") != std::string::npos ? text : std::nullopt;
}

}  // namespace hornbeam::cli
