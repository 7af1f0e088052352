#include "data/bound_table.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/fail.h"
#include "data/columns.h"
#include "data/interpret.h"
#include "data/levels.h"
#include "data/missing.h"
#include "data/names.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// The usual case, in which every level in use is known, needs no counts. A level that is not in use, as a
// frame has after its rows were split, gets no more than an exact match, and in a short table not even that.
bool match_known_levels(const Column& column, const LevelMatcher& matcher,
                        std::vector<double>& value_of_code) {
  value_of_code.assign(column.levels.size(), kMissing);
  if (column.rows >= column.levels.size()) {
    const std::vector<std::int32_t> exact = matcher.find_exactly(column.levels);
    std::ranges::transform(exact, value_of_code.begin(),
                           [](std::int32_t code) { return code < 0 ? kMissing : code; });
    if (std::ranges::find(exact, kMissingCode) == exact.end()) return true;
  }
  const Strided<std::int32_t> codes = codes_of(column);
  for (std::size_t row = 0; row < column.rows; ++row) {
    const auto code = static_cast<std::uint32_t>(codes[row]);
    if (code >= value_of_code.size() || !std::isnan(value_of_code[code])) continue;
    const auto level = matcher.find(column.levels[code]);
    if (!level) return false;
    value_of_code[code] = *level;
  }
  return true;
}

// As in a file, one column of text can show how another's numbers or dates are written.
Conventions conventions_of(const Table& table, const Schema& schema, std::span<const std::size_t> positions) {
  Conventions conventions{.missing = schema.missing_texts};
  std::vector<std::size_t> written;
  for (std::size_t i = 0; i < schema.features.size(); ++i) {
    if (schema.features[i].kind != ColumnKind::category &&
        table.columns[positions[i]].kind == ColumnKind::category)
      written.push_back(i);
  }
  for (const std::size_t i : written)
    conventions.year_first_in_training |= schema.features[i].format.date_order == DateOrder::ymd;
  if (written.size() < 2) return conventions;
  for (const std::size_t i : written) {
    const Feature& feature = schema.features[i];
    const Column& column = table.columns[positions[i]];
    const Survey survey(column.levels, count_levels(column), conventions, feature.kind);
    conventions.learn_from(survey, feature.kind);
    conventions.dates_unlike_training |=
        survey.date_order() && survey.date_order() != feature.format.date_order;
  }
  return conventions;
}

// A float holds the nearest that it can to a value such as -999.9.
std::vector<double> missing_cells(const Schema& schema, const Feature& feature, const Column& column) {
  std::vector<double> values = missing_values(schema, feature);
  if (std::holds_alternative<Strided<float>>(column.cells)) {
    for (double& value : values) {
      if (std::abs(value) <= std::numeric_limits<float>::max()) value = static_cast<float>(value);
    }
  }
  return values;
}

}  // namespace

BoundTable::BoundTable(const Table& table, const Schema& schema, Notices& notices,
                       std::span<const LevelMatcher> matchers)
    : table_(&table), schema_(&schema), sources_(schema.features.size()) {
  const std::vector<std::size_t> positions = match_columns(table, schema, false);
  const Conventions conventions = conventions_of(table, schema, positions);
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    const Feature& feature = schema.features[i];
    const Column& column = table.columns[positions[i]];
    check_length(column, table.rows());
    sources_[i].column = &column;
    if (feature.kind != ColumnKind::category && column.kind == feature.kind) {
      if (!schema.missing_texts.empty()) sources_[i].missing = missing_cells(schema, feature, column);
    } else if (matchers.empty()) {
      translate(feature, LevelMatcher(feature.levels), conventions, sources_[i], notices);
    } else {
      translate(feature, matchers[i], conventions, sources_[i], notices);
    }
  }
}

void BoundTable::translate(const Feature& feature, const LevelMatcher& matcher,
                           const Conventions& conventions, Source& source, Notices& notices) {
  if (source.column->kind != ColumnKind::category) {
    if (feature.kind != ColumnKind::category) {
      if (!has_values(*source.column)) return;
      const bool dates = feature.kind == ColumnKind::date;
      fail(ErrorKind::data, "column {} holds {}, but held {} in training.", quote(feature.name),
           dates ? "numbers" : "dates", dates ? "dates" : "numbers");
    }
    source.as_codes = std::make_shared<const Column>(as_categories(*source.column));
    source.column = source.as_codes.get();
  }
  const Column& column = *source.column;
  const bool levels = feature.kind == ColumnKind::category;
  if (levels && conventions.missing.empty() && match_known_levels(column, matcher, source.value_of_code))
    return;
  Meanings meanings =
      levels ? match_levels({feature.name, column.levels, count_levels(column)}, matcher, conventions)
             : read_as_feature(column, feature, conventions, notices);
  meanings.misfits.check(feature, column.rows, meanings.fitting);
  meanings.misfits.report(feature, notices);
  source.value_of_code = std::move(meanings.of_text);
}

void BoundTable::read(std::size_t feature, std::size_t begin, std::span<double> out) const {
  const Source& source = sources_[feature];
  if (const auto* sparse =
          schema_->absent_is_missing ? std::get_if<Sparse>(&source.column->cells) : nullptr) {
    read_sparse(*sparse, begin, kMissing, out);
    return;
  }
  if (source.column->kind != ColumnKind::category) {
    source.column->read(begin, out);
    if (!source.missing.empty()) blank_out(source.missing, out);
    return;
  }
  const Strided<std::int32_t> codes = codes_of(*source.column);
  const std::span<const double> values = source.value_of_code;
  for (std::size_t i = 0; i < out.size(); ++i) {
    const auto code = static_cast<std::uint32_t>(codes[begin + i]);
    out[i] = code < values.size() ? values[code] : kMissing;
  }
}

const Cells* BoundTable::plain_cells(std::size_t feature) const {
  const Column& column = *sources_[feature].column;
  if (schema_->absent_is_missing && std::holds_alternative<Sparse>(column.cells)) return nullptr;
  return column.kind == ColumnKind::category || !sources_[feature].missing.empty() ? nullptr : &column.cells;
}

}  // namespace hornbeam
