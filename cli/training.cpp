// The training table of inputs.h: its columns' roles, the task, the folds and the validation rows.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "hornbeam/error.h"
#include "hornbeam/infer_schema.h"
#include "hornbeam/settings.h"
#include "hornbeam/text.h"
#include "inputs.h"
#include "setting_flags.h"

namespace hornbeam::cli {
namespace {

std::optional<Task> stated_task(const Arguments& arguments) {
  const auto word = arguments.choice("--task", {"classification", "regression"});
  if (!word) return std::nullopt;
  return word == "regression" ? Task::regression : Task::classification;
}

void check_held_out_rows(const Arguments& arguments, const Parameters& parameters) {
  const bool tree = parameters.learner == Learner::tree;
  if (fold_column(arguments) && !parameters.takes_folds()) {
    usage_error("--cv cannot apply, since these settings leave nothing to cross-validation.");
  }
  if (!arguments.has("--validation")) return;
  if (!parameters.takes_validation()) {
    usage_error(tree ? "--validation applies only with --prune reduced_error or --prune early_stop."
                     : "--validation cannot apply with --n-estimators cv.");
  }
  if (parameters.validation_fraction) usage_error("--validation cannot apply with --validation-fraction.");
  if (fold_column(arguments) || parameters.cv != Parameters(parameters.learner, parameters.task).cv) {
    usage_error("--validation cannot apply with --cv.");
  }
}

Parameters checked_parameters(const Arguments& arguments, Learner learner, Task task) {
  Parameters parameters = parameters_from(arguments, learner, task);
  check_held_out_rows(arguments, parameters);
  return parameters;
}

// Spares the user a long read where the flags are wrong whatever the target turns out to be.
void check_flags_early(const Arguments& arguments, Learner learner, std::optional<Task> likely) {
  if (likely) {
    checked_parameters(arguments, learner, *likely);
    return;
  }
  std::vector<std::string> messages;
  for (const Task task : {Task::classification, Task::regression}) {
    try {
      checked_parameters(arguments, learner, task);
      return;
    } catch (const Error& error) {
      messages.emplace_back(error.what());
    }
  }
  if (messages.front() == messages.back()) usage_error(messages.front());
}

Roles roles_of(const Arguments& arguments) {
  Roles roles{.target = *arguments.text("--target"),
              .weight = arguments.text("--weight"),
              .exposure = arguments.text("--exposure"),
              .features = arguments.texts("--features"),
              .ignore = arguments.texts("--ignore")};
  // The fold ids stay beside the features until the rows without a target are gone.
  if (const auto folds = fold_column(arguments); folds && !roles.features.empty())
    roles.features.push_back(*folds);
  return roles;
}

CsvOptions csv_options_for(const Session& session, const Roles& roles) {
  CsvOptions options = csv_options(session);
  options.categorical = session.texts("--categorical-features");
  options.unused = roles.ignore;
  options.expected = {roles.target};
  if (stated_task(session) == Task::classification) options.labels = roles.target;
  if (roles.weight) options.expected.push_back(*roles.weight);
  if (roles.exposure) options.expected.push_back(*roles.exposure);
  if (roles.features.empty()) return options;
  options.used = roles.features;
  options.used.insert(options.used.end(), options.expected.begin(), options.expected.end());
  return options;
}

// Gives each column its name in the file, so that the saved settings do not depend on how it was typed.
void use_exact_names(const Table& table, Parameters& parameters) {
  const auto exact = [&](const std::string& name) { return table.columns[table.find(name)].name; };
  std::vector<std::string> categories;
  for (const std::size_t column : table.find_all(parameters.categorical_features)) {
    categories.push_back(table.columns[column].name);
  }
  parameters.categorical_features = categories;
  if (parameters.exposure) parameters.exposure = exact(*parameters.exposure);
}

std::vector<Fold> take_folds(Table& table, const std::string& name) {
  const auto column = table.columns.begin() + static_cast<std::ptrdiff_t>(table.find(name));
  std::vector<double> cells(column->rows);
  column->read(0, cells);
  std::vector<std::int64_t> ids;
  for (const double cell : cells) {
    constexpr double kLargestId = 1e18;
    if (cell != std::floor(cell) || std::abs(cell) > kLargestId) {
      throw Error(ErrorKind::data,
                  fmt::format("the fold id in {} is {} at {}.", quote(column->name),
                              std::isnan(cell) ? "missing" : "neither text nor a whole number",
                              table.describe_row(ids.size())));
    }
    ids.push_back(static_cast<std::int64_t>(cell));
  }
  table.columns.erase(column);
  return folds_from_ids(ids);
}

struct TaskChoice {
  Task task;
  std::string reason;  // empty where the user stated it
};

TaskChoice choose_task(const Column& target, std::optional<Task> stated, std::optional<Task> implied) {
  if (stated) return {*stated, ""};
  const Task guess = guess_task(target);
  if (target.kind == ColumnKind::category)
    return {guess, ", as it holds " + counted(target.levels.size(), "label")};
  if (implied && implied != guess) return {*implied, ", as the settings imply"};
  if (guess == Task::regression && target.kind == ColumnKind::date) return {guess, ", as it holds dates"};
  if (guess == Task::regression) return {guess, ", as it holds numbers (--task overrides this)"};
  return {guess, ", as it holds only a few whole numbers (--task overrides this)"};
}

std::string describe_roles(const Training& training, const TaskChoice& choice) {
  std::string text =
      fmt::format("Target {}: {}{}.", quote(training.data.target.name), name_of(choice.task), choice.reason);
  if (training.data.weight) text += fmt::format(" Weights are in {}.", quote(training.data.weight->name));
  if (training.parameters.exposure)
    text += fmt::format(" Exposure is in {}.", quote(*training.parameters.exposure));
  return text + "\n";
}

}  // namespace

Options training_options() {
  Options options{
      {.name = "--target", .value = "COLUMN", .help = "The column to predict.", .required = true},
      {.name = "--features",
       .value = "COLUMNS",
       .help = "The only columns to predict from, joined by commas. [default: all others]",
       .repeatable = true},
      {.name = "--ignore",
       .value = "COLUMNS",
       .help = "Columns to leave out, joined by commas.",
       .repeatable = true},
      {"--weight", "COLUMN", "The column of row weights."},
      {"--task", "WORD", "classification or regression. [default: from the target and the settings]"},
  };
  for (Option& option : options) option.group = "Columns";
  return options;
}

Training read_training(Session& session, Learner learner) {
  const std::optional<Task> stated = stated_task(session);
  const std::optional<Task> implied = task_implied_by_flags(session, learner);
  check_flags_early(session, learner, stated ? stated : implied);

  const Roles roles = roles_of(session);
  const CsvTable file = read_csv(*session.text("DATA"), csv_options_for(session, roles), session.notices());
  Dataset data = make_dataset(file.table, roles, session.notices());
  const TaskChoice choice = choose_task(data.target, stated, implied);
  Training training{std::move(data),
                    checked_parameters(session, learner, choice.task),
                    {.monitor = session.monitor()},
                    file.description};
  use_exact_names(file.table, training.parameters);
  // Naming the target there only tells the reader to keep its texts.
  std::erase(training.parameters.categorical_features, training.data.target.name);
  std::string facts = "Read " + terminal_safe(file.description) + ".\n" + describe_roles(training, choice);

  if (const auto column = fold_column(session)) {
    training.options.folds = take_folds(training.data.features, *column);
    facts += fmt::format("{} gives {}.\n", quote(*column), counted(training.options.folds.size(), "fold"));
  }
  if (const auto path = session.text("--validation")) {
    Notices repeated_by_fit;
    const Schema schema = infer_schema(training.data, training.parameters, repeated_by_fit);
    Labelled validation = read_labelled(session, schema, *path);
    training.options.validation = std::move(validation.data);
    facts += "Validation rows from " + terminal_safe(validation.description) + ".\n";
  }
  session.report(facts);
  return training;
}

}  // namespace hornbeam::cli
