#include "data/interpret.h"

#include <fmt/format.h>

#include <array>
#include <limits>
#include <utility>

#include "base/fail.h"
#include "data/missing.h"
#include "data/number_text.h"
#include "data/pooled.h"
#include "hornbeam/infer_schema.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

template <class Read>
Meanings find_meanings(const TextColumn& column, const Conventions& conventions, const Read& read) {
  Meanings meanings{.of_text = std::vector<double>(column.texts.size(), kMissing)};
  for (std::size_t i = 0; i < column.texts.size(); ++i) {
    if (column.counts[i] == 0) continue;
    const std::string_view text = trim(column.texts[i]);
    if (conventions.lists_as_missing(text)) continue;
    if (const auto meaning = read(column.texts[i], text)) {
      meanings.of_text[i] = *meaning;
      meanings.fitting += column.counts[i];
    } else if (!spells_no_value(text)) {
      meanings.misfits.add(text, column.counts[i]);
    }
  }
  return meanings;
}

// A separator says more about a file's decimal mark than another file does.
char decimal_as_in_training(char trained, std::string_view number, char separator) {
  const bool has_comma = number.find(',') != std::string_view::npos;
  if (trained == ',') return has_comma || separator != ',' ? trained : '\0';
  return has_comma && separator != ';' ? trained : '\0';
}

Column interpreted(Column text, std::span<const std::uint32_t> counts, const Survey& survey,
                   const Conventions& conventions, Notices& notices) {
  Notation notation{.kind = survey.kind()};
  if (notation.kind == ColumnKind::category) {
    SettledLevels settled =
        settle_levels(text.name, std::move(text.levels), counts, survey, conventions, false, notices);
    text.levels = std::move(settled.levels);
    if (text.levels.size() == counts.size()) return text;  // nothing was dropped or joined
    return Column::categories(text.name, translate_codes(text, settled.code_of_text, kMissingCode),
                              std::move(text.levels));
  }
  const Meanings meanings = read_values({text.name, text.levels, counts}, survey, conventions, notation);
  report_values(text.name, survey, notation, meanings.misfits, conventions, notices);
  Column column = Column::numbers(text.name, translate_codes(text, meanings.of_text, kMissing));
  column.kind = notation.kind;
  column.unit = notation.unit;
  column.format = survey.format(notation);
  return column;
}

}  // namespace

void follow_training(const Feature& feature, const Survey& survey, const Conventions& conventions,
                     Notation& notation, Notices& notices) {
  const auto notify = [&](std::string_view reading, std::string_view flag) {
    notices.push_back(fmt::format(
        "Column {} could be read in two ways, and is read as in training: with {}. If that is wrong, {}.",
        quote(feature.name), reading, conventions.file.empty() ? "convert it from text" : flag));
  };
  const TextFormat& trained = feature.format;
  if (trained.date_order && !notation.date_order && !conventions.given_date_order &&
      !conventions.dates_unlike_training && survey.leaves_open(*trained.date_order)) {
    notation.date_order = trained.date_order;
    notify(fmt::format("the {} first", first_part(*trained.date_order)), "give --date-order");
  }
  if (notation.decimal == 0 && conventions.given_decimal == 0 && conventions.seen_decimal == 0 &&
      survey.decimal() == 0 && !survey.ambiguous_number().empty()) {
    notation.decimal =
        decimal_as_in_training(trained.decimal, survey.ambiguous_number(), conventions.separator);
    if (notation.decimal != 0)
      notify(notation.decimal == ',' ? "decimal commas" : "commas between thousands", "give --decimal");
  }
}

Meanings read_values(const TextColumn& column, const Survey& survey, const Conventions& conventions,
                     Notation& notation) {
  notation = survey.notation(conventions, notation);
  survey.require_settled(notation, conventions, column.name);
  Meanings meanings = find_meanings(
      column, conventions, [&](std::string_view, std::string_view trimmed) -> std::optional<double> {
        if (const auto value = notation.parse(trimmed)) return value;
        const auto boolean = notation.kind == ColumnKind::number ? parse_boolean(trimmed) : std::nullopt;
        return boolean ? std::optional(*boolean ? 1.0 : 0.0) : std::nullopt;
      });
  blank_out(missing_values(conventions.missing, notation), meanings.of_text);
  return meanings;
}

void check_unit(const Feature& feature, const Notation& notation, const Conventions& conventions) {
  if (feature.unit.empty() || notation.unit.empty() || level_key(feature.unit) == level_key(notation.unit))
    return;
  fail(ErrorKind::data, "column {} is in {}, but was in {} in training. Convert it to that unit.",
       conventions.describe_column(feature.name), quote(notation.unit), quote(feature.unit));
}

Meanings read_as_feature(const Column& column, const Feature& feature, const Conventions& conventions,
                         Notices& notices) {
  const std::vector<std::uint32_t> counts = count_levels(column);
  const Survey survey(column.levels, counts, conventions, feature.kind);
  Notation notation{.kind = feature.kind};
  follow_training(feature, survey, conventions, notation, notices);
  Meanings meanings = read_values({feature.name, column.levels, counts}, survey, conventions, notation);
  check_unit(feature, notation, conventions);
  return meanings;
}

void report_values(std::string_view name, const Survey& survey, const Notation& notation,
                   const Misfits& misfits, const Conventions& conventions, Notices& notices) {
  if (misfits.count() > 0) {
    misfits.report({.name = std::string(name), .kind = notation.kind}, notices);
    notices.back() +=
        fmt::format(" To read the column as categories, name it in {}.",
                    conventions.file.empty() ? "categorical_features" : "--categorical-features");
  }
  if (notation.kind == ColumnKind::date && survey.has_short_years()) {
    notices.push_back(
        fmt::format("Column {} has years of two digits, which are read as 1969 to 2068. If any lies outside "
                    "those, write all four digits.",
                    quote(name)));
  }
  if (notation.kind != ColumnKind::number) return;
  if (notation.unit == "%")
    notices.push_back(fmt::format("Column {} holds percentages, so 50% is read as 0.5.", quote(name)));
  const std::string& example = survey.ambiguous_number();
  const bool assumed =
      conventions.given_decimal == 0 && conventions.seen_decimal == 0 && survey.decimal() == 0;
  if (assumed && example.find(',') != std::string::npos) {
    notices.push_back(
        fmt::format("In column {}, the comma of {} is read as a thousands separator. If it is a "
                    "decimal mark, give --decimal ,",
                    quote(name), quote(example)));
  }
}

Meanings match_levels(const TextColumn& column, const LevelMatcher& matcher, const Conventions& conventions) {
  return find_meanings(column, conventions,
                       [&](std::string_view text, std::string_view) { return matcher.find(text); });
}

void interpret_texts(Table& table, std::span<const std::size_t> positions, Notices& notices,
                     Collective* cluster) {
  struct Surveyed {
    Column& column;
    std::vector<std::uint32_t> counts;
    Survey survey;
  };
  Conventions conventions;
  std::vector<Surveyed> texts;
  for (const std::size_t position : positions) {
    Column& column = table.columns.at(position);
    if (column.kind != ColumnKind::category) continue;
    std::vector<std::uint32_t> counts = pool_levels(column, cluster);
    Survey survey(column.levels, counts, conventions);
    conventions.learn_from(survey, survey.kind());
    texts.push_back({column, std::move(counts), std::move(survey)});
  }
  for (auto& [column, counts, survey] : texts)
    column = interpreted(std::move(column), counts, survey, conventions, notices);
}

void interpret_texts(Table& table, std::span<const std::size_t> positions, Notices& notices) {
  interpret_texts(table, positions, notices, nullptr);
}

Column interpret_text(Column text, Notices& notices, Collective* cluster) {
  Table alone;
  alone.columns.push_back(std::move(text));
  interpret_texts(alone, std::array{std::size_t{0}}, notices, cluster);
  return std::move(alone.columns.front());
}

Column interpret_text(Column text, Notices& notices) {
  return interpret_text(std::move(text), notices, nullptr);
}

}  // namespace hornbeam
