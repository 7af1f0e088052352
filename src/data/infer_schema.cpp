#include "hornbeam/infer_schema.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <utility>

#include "base/fail.h"
#include "data/columns.h"
#include "data/identifiers.h"
#include "data/interpret.h"
#include "data/levels.h"
#include "data/limits.h"
#include "data/names.h"
#include "data/number_text.h"
#include "data/pooled.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

void check_size(const Table& table, std::size_t rows) {
  if (table.columns.empty()) fail(ErrorKind::data, "the table has no columns to learn from.");
  if (rows == 0) fail(ErrorKind::data, "the table has no rows to learn from.");
  if (rows > kMaxRows || table.columns.size() > kMaxColumns) {
    fail(ErrorKind::data, "the table has {} and {}, but the limits are {} and {}.", counted(rows, "row"),
         counted(table.columns.size(), "column"), counted(kMaxRows, "row"), counted(kMaxColumns, "column"));
  }
  for (const Column& column : table.columns) check_length(column, table.rows());
}

// A setting gives a column by name or, failing that, by position.
std::size_t find_column(const NameIndex& index, const std::string& name) {
  std::size_t position = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), position);
  if (error != std::errc() || end != name.data() + name.size() || index.try_find(name))
    return index.find(name);
  if (position < index.names().size()) return position;
  fail(ErrorKind::data, "the table has no column at position {}: it has {}, counted from 0.", position,
       counted(index.names().size(), "column"));
}

[[noreturn]] void refuse_classes(const Column& target, std::string_view problem) {
  fail(ErrorKind::data,
       "the target {} {}. To predict a number, use a regressor in Python, or --task regression on the "
       "command line.",
       quote(target.name), problem);
}

// Stops at the first sign of a continuous target, so that a long one is refused at once.
void check_labels(const Column& target, const Table& table) {
  const std::vector<double> values = read_all(target);
  for (std::size_t row = 0; row < values.size(); ++row) {
    constexpr double kLargestLabel = 0x1p63;
    const double value = values[row];
    if (std::isnan(value)) continue;
    if (std::abs(value) < kLargestLabel && value == static_cast<double>(static_cast<std::int64_t>(value)))
      continue;
    refuse_classes(
        target, fmt::format("is continuous ({} in {}), but labels are text, booleans or whole numbers",
                            std::isinf(value) ? "infinity" : format_number(value), table.describe_row(row)));
  }
}

void infer_classes(const Dataset& data, Collective* cluster, Schema& schema) {
  const Column& target = data.target;
  check_length(target, data.features.rows());
  const bool numbers = target.kind == ColumnKind::number;
  if (numbers) check_labels(target, data.features);
  Column labels = target.kind == ColumnKind::category ? target : as_categories(target, kMaxClasses + 1);
  const std::vector<std::uint32_t> counts = pool_levels(labels, cluster);
  std::vector<std::string>& classes = schema.classes;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0 && !labels.levels[i].empty()) classes.push_back(labels.levels[i]);
  }
  if (classes.size() > kMaxClasses) {
    refuse_classes(target, fmt::format("has more than {}, the limit for classes",
                                       counted(kMaxClasses, "distinct value")));
  }
  std::ranges::sort(classes);
  classes.erase(std::ranges::unique(classes).begin(), classes.end());
  const auto is_boolean = [](const std::string& label) { return parse_boolean(label).has_value(); };
  if (numbers) {
    schema.label_type = LabelType::integer;
    std::ranges::sort(classes, level_less);
  } else if (!classes.empty() && classes.size() <= 2 && std::ranges::all_of(classes, is_boolean)) {
    schema.label_type = LabelType::boolean;
    std::ranges::stable_sort(classes, {}, level_key);
  }
}

void describe_numeric_target(const Column& given, Collective* cluster, Schema& schema, Notices& notices) {
  Notices unheard;  // a stray word in a target is refused later, with its row
  const Column target = interpret_text(given, unheard, cluster);
  schema.date_target = target.kind == ColumnKind::date;
  schema.target_format = target.format;
  if (!schema.date_target) return;
  notices.push_back(
      fmt::format("The target {} holds dates, which are learned as seconds since 1970, so errors are in "
                  "seconds. To predict "
                  "how long something takes, make the target a difference of dates.",
                  quote(target.name)));
}

struct Candidate {
  Feature feature;
  std::string_view reason_to_leave_out;
};

// With `as_levels` the user has asked for categories; with `keep`, the column stays whatever it holds.
Candidate describe(const Column& source, std::size_t position, bool as_levels, bool keep,
                   Collective* cluster) {
  Candidate candidate{{source.name, source.kind, static_cast<std::uint32_t>(position), {}}, {}};
  if (source.kind != ColumnKind::category && !as_levels) {
    candidate.feature.unit = source.unit;
    candidate.feature.format = source.format;
    if (!keep) candidate.reason_to_leave_out = reason_to_leave_out_numbers(source, cluster);
    return candidate;
  }
  Column column = source.kind == ColumnKind::category ? source : as_categories(source, kMaxLevels + 1);
  const std::vector<std::uint32_t> counts = pool_levels(column, cluster);
  if (!keep && !as_levels) candidate.reason_to_leave_out = reason_to_leave_out_text(column, counts);
  if (!candidate.reason_to_leave_out.empty()) return candidate;
  if (counts.size() - static_cast<std::size_t>(std::ranges::count(counts, 0U)) > kMaxLevels) {
    fail(ErrorKind::data,
         "column {} has more than {}, which is the limit. Group its rare levels, or leave it out.",
         quote(column.name), counted(kMaxLevels, "level"));
  }
  candidate.feature.levels = training_levels(column, counts);
  candidate.feature.kind = candidate.feature.levels.empty() ? ColumnKind::number : ColumnKind::category;
  return candidate;
}

void add_features(const Table& table, const std::vector<bool>& as_levels, bool keep_all, Collective* cluster,
                  Schema& schema, Notices& notices) {
  std::map<std::string_view, std::vector<std::string>> left_out;
  schema.features.reserve(table.columns.size());
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (schema.exposure_column == i) continue;
    Candidate candidate = describe(table.columns[i], i, as_levels[i], keep_all, cluster);
    if (candidate.reason_to_leave_out.empty()) {
      schema.features.push_back(std::move(candidate.feature));
    } else {
      left_out[candidate.reason_to_leave_out].push_back(table.columns[i].name);
    }
  }
  if (schema.features.empty()) return;
  for (const auto& [reason, names] : left_out) {
    const bool one = names.size() == 1;
    notices.push_back(fmt::format("{} {} {} left out, because {} {}.", one ? "Column" : "Columns",
                                  quote_list(names), one ? "is" : "are", one ? "it" : "each", reason));
  }
}

// Returns which columns the user wants as categories.
std::vector<bool> apply_settings(const Table& table, const Parameters& parameters, Schema& schema) {
  std::vector<bool> as_levels(table.columns.size());
  if (!table.named && parameters.categorical_features.empty() && !parameters.exposure) return as_levels;
  const NameIndex index(table);
  if (table.named) {
    for (const Column& column : table.columns) index.find(column.name);  // refuses a name that is repeated
  }
  for (const std::string& name : index.split_lists(parameters.categorical_features))
    as_levels[find_column(index, name)] = true;
  if (parameters.exposure)
    schema.exposure_column = static_cast<std::uint32_t>(find_column(index, *parameters.exposure));
  return as_levels;
}

}  // namespace

Schema infer_schema(const Dataset& data, const Parameters& parameters, Notices& notices) {
  return infer_schema(data, parameters, notices, nullptr);
}

Schema infer_schema(const Dataset& data, const Parameters& parameters, Notices& notices,
                    Collective* cluster) {
  const Table& table = data.features;
  check_size(table, pooled_count(table.rows(), cluster));
  Schema schema{.named = table.named, .target = data.target.name, .task = parameters.task};
  if (data.weight) schema.weight = data.weight->name;
  if (schema.task == Task::classification) {
    infer_classes(data, cluster, schema);
  } else {
    describe_numeric_target(data.target, cluster, schema, notices);
  }
  schema.columns.reserve(table.columns.size());
  for (const Column& column : table.columns) {
    schema.columns.push_back(column.name);
    if (schema.missing_texts.empty()) schema.missing_texts = column.missing_texts;
  }

  const std::vector<bool> as_levels = apply_settings(table, parameters, schema);
  add_features(table, as_levels, false, cluster, schema, notices);
  // With nothing else to learn from, the user evidently means the columns that look useless.
  if (schema.features.empty()) add_features(table, as_levels, true, cluster, schema, notices);
  if (schema.features.empty())
    fail(ErrorKind::data, "the table has no columns to learn from but the exposure.");
  return schema;
}

}  // namespace hornbeam
