#include "data/targets.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "base/fail.h"
#include "data/columns.h"
#include "data/interpret.h"
#include "data/levels.h"
#include "data/missing.h"
#include "data/names.h"
#include "data/pooled.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

// A column in one of its roles, for messages that name the row.
struct Role {
  std::string_view what;
  const Column& column;
  const Table& table;

  [[noreturn]] void refuse(std::size_t row, std::string_view problem) const {
    fail(ErrorKind::data, "the {} {} in {} is {}.", what, quote(column.name), table.describe_row(row),
         problem);
  }
};

// A text with no meaning is refused as `otherwise` says.
std::vector<double> translate(const Role& role, const Column& texts, std::span<const double> meanings,
                              std::string_view otherwise) {
  const Strided<std::int32_t> codes = codes_of(texts);
  std::vector<double> values(texts.rows);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (codes[row] < 0) role.refuse(row, "missing (NaN)");
    const auto code = static_cast<std::size_t>(codes[row]);
    values[row] = meanings[code];
    if (!std::isnan(values[row])) continue;
    const std::string& text = texts.levels[code];
    role.refuse(row, trim(text).empty() ? "missing" : fmt::format("{}, which is {}", quote(text), otherwise));
  }
  return values;
}

// Numbers will do for dates, since that is how they are predicted.
std::vector<double> read_numbers(const Role& role, const Feature& feature, const Schema& schema) {
  const Column& column = role.column;
  check_length(column, role.table.rows());
  const bool dates = feature.kind == ColumnKind::date;
  if (column.kind == ColumnKind::date && !dates)
    fail(ErrorKind::data, "the {} {} holds dates, but must hold numbers.", role.what, quote(column.name));
  std::vector<double> values;
  if (column.kind == ColumnKind::category) {
    const Conventions conventions{.missing = schema.missing_texts};
    Notices unheard;
    values = translate(role, column, read_as_feature(column, feature, conventions, unheard).of_text,
                       dates ? "not a date" : "not a number");
  } else {
    values = read_all(column);
    blank_out(missing_values(schema, feature), values);
  }
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!std::isfinite(values[row])) role.refuse(row, std::isnan(values[row]) ? "missing (NaN)" : "infinity");
  }
  return values;
}

std::vector<double> read_amounts(const Role& role, const Schema& schema) {
  std::vector<double> values = read_numbers(role, {.name = role.column.name}, schema);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row] < 0) role.refuse(row, fmt::format("{}, but cannot be negative", values[row]));
  }
  return values;
}

std::vector<double> read_classes(const Role& role, const Schema& schema) {
  check_length(role.column, role.table.rows());
  const Column labels = role.column.kind == ColumnKind::category ? role.column : as_categories(role.column);
  const std::vector<std::uint32_t> counts = count_levels(labels);
  LevelMatcher matcher(schema.classes);
  const Meanings meanings = match_levels({labels.name, labels.levels, counts}, matcher, {});
  return translate(role, labels, meanings.of_text,
                   "not among the model's classes " + quote_list(schema.classes));
}

void check_total(std::span<const double> weights) {
  double total = 0;
  for (const double weight : weights) total += weight;
  if (total == 0) fail(ErrorKind::data, "every row's weight is zero; at least one must be above zero.");
  if (std::isinf(total)) fail(ErrorKind::data, "the weights are too large to add up. Scale them down.");
}

// Gives every class that has rows the same total weight, and keeps the sum.
std::vector<double> balancing_factors(const Schema& schema, const Targets& targets) {
  std::vector<double> factors(schema.classes.size());
  double total = 0;
  for (std::size_t row = 0; row < targets.rows(); ++row) {
    factors[static_cast<std::size_t>(targets.values[row])] += targets.weight(row);
    total += targets.weight(row);
  }
  const auto present =
      static_cast<double>(std::ranges::count_if(factors, [](double sum) { return sum > 0; }));
  for (double& factor : factors) factor = factor > 0 ? total / (present * factor) : 0;
  return factors;
}

std::vector<double> given_factors(const ClassWeight& class_weight, const Schema& schema) {
  std::vector<double> factors(schema.classes.size(), 1);
  LevelMatcher matcher(schema.classes);
  for (const auto& [label, factor] : class_weight.by_label) {
    const auto position = matcher.find(label);
    if (!position) {
      fail(ErrorKind::usage, "class_weight names {}, which is not among the classes {}.{}", quote(label),
           quote_list(schema.classes), did_you_mean(label, schema.classes));
    }
    factors[static_cast<std::size_t>(*position)] = factor;
  }
  return factors;
}

Targets read_rows(const Dataset& data, const Schema& schema) {
  const Role target{"target", data.target, data.features};
  Targets targets;
  targets.values = schema.task == Task::classification ? read_classes(target, schema)
                                                       : read_numbers(target, target_feature(schema), schema);
  if (data.weight) targets.weights = read_amounts({"weight", *data.weight, data.features}, schema);
  targets.exposures = read_exposures(data.features, schema);
  return targets;
}

// Returns whether there are class weights.
bool weigh_classes(const ClassWeight& class_weight, const Schema& schema, Targets& targets) {
  if (schema.task != Task::classification || (!class_weight.balanced && class_weight.by_label.empty()))
    return false;
  const std::vector<double> factors =
      class_weight.balanced ? balancing_factors(schema, targets) : given_factors(class_weight, schema);
  targets.weights.resize(targets.rows(), 1);
  for (std::size_t row = 0; row < targets.rows(); ++row)
    targets.weights[row] *= factors[static_cast<std::size_t>(targets.values[row])];
  return true;
}

}  // namespace

Feature target_feature(const Schema& schema) {
  if (schema.task == Task::classification)
    return {.name = schema.target, .kind = ColumnKind::category, .levels = schema.classes};
  return {.name = schema.target,
          .kind = schema.date_target ? ColumnKind::date : ColumnKind::number,
          .format = schema.target_format};
}

Targets read_targets(const Dataset& data, const Schema& schema) {
  Targets targets = read_rows(data, schema);
  if (!targets.weights.empty()) check_total(targets.weights);
  return targets;
}

Targets read_own_targets(const Dataset& own, const Schema& schema, const ClassWeight& class_weight) {
  Targets targets = read_rows(own, schema);
  weigh_classes(class_weight, schema, targets);
  if (std::ranges::any_of(targets.weights, [](double weight) { return weight > 0; }))
    check_total(targets.weights);
  return targets;
}

std::vector<double> read_exposures(const Table& table, const Schema& schema) {
  if (!schema.exposure_column) return {};
  return read_amounts({"exposure", table.columns[match_columns(table, schema, true).back()], table}, schema);
}

void apply_class_weight(const ClassWeight& class_weight, const Schema& schema, Targets& targets) {
  if (weigh_classes(class_weight, schema, targets)) check_total(targets.weights);
}

void check_counts(const Targets& targets, const Dataset& data) {
  const Role target{"target", data.target, data.features};
  for (std::size_t row = 0; row < targets.rows(); ++row) {
    const double count = targets.values[row];
    if (count < 0) target.refuse(row, fmt::format("{}, but a count or an amount cannot be negative", count));
    if (count > 0 && targets.exposure(row) == 0)
      target.refuse(row, fmt::format("{}, but nothing can happen in an exposure of zero", count));
  }
}

}  // namespace hornbeam
