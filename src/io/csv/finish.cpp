#include "io/csv/finish.h"

#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>
#include <unordered_set>
#include <utility>

#include "base/fail.h"
#include "data/number_text.h"
#include "hornbeam/text.h"

namespace hornbeam::csv {
namespace {

// One column on its way from cells to a `Column`.
class Finisher {
 public:
  Finisher(ColumnBuilder& builder, RawColumn raw, Wanted& wanted, const Reader& reader)
      : builder_(builder),
        wanted_(wanted),
        conventions_(reader.conventions()),
        raw_(std::move(raw)),
        survey_(take_survey()) {}

  const Survey& survey() const { return survey_; }
  ColumnKind kind() const {
    const auto is_number = [](const std::string& text) {
      return parse_plain_number(text) || spells_no_value(text);
    };
    if (wanted_.is_label && wanted_.feature == nullptr && !survey_.empty() &&
        std::ranges::all_of(raw_.texts, is_number))
      return ColumnKind::number;
    return wanted_.request().kind.value_or(survey_.kind());
  }

  bool has_dates_unlike_training() const {
    if (wanted_.feature == nullptr || kind() != ColumnKind::date) return false;
    const auto order =
        raw_.notation.date_order ? survey_.format(raw_.notation).date_order : survey_.date_order();
    return order && order != wanted_.feature->format.date_order;
  }

  Column finish(const Table& table) {
    if (kind() != ColumnKind::category) return finish_values(table);
    return wanted_.feature != nullptr ? finish_known_levels(table) : finish_new_levels();
  }

 private:
  Survey take_survey() const {
    if (wanted_.feature != nullptr && wanted_.feature->kind == ColumnKind::category)
      return {{}, {}, conventions_};
    std::optional<ColumnKind> kind;
    if (wanted_.feature != nullptr || raw_.parsed_rows > 0) kind = raw_.notation.kind;
    Survey survey(raw_.texts, raw_.counts, conventions_, kind);
    if (raw_.parsed_rows > 0)
      survey.add_values(raw_.parsed_rows, raw_.evidence, raw_.doubtful_text(conventions_.likelier_decimal()));
    return survey;
  }

  TextColumn texts() const { return {wanted_.name, raw_.texts, raw_.counts}; }

  // Notes where the first misfit is, and adds the batch's to the column's.
  void count(Meanings& meanings, const Table& table) {
    if (meanings.misfits.count() > 0) {
      const auto example =
          std::ranges::find(raw_.texts, meanings.misfits.example(), trim) - raw_.texts.begin();
      meanings.misfits.set_place(table.describe_row(raw_.first_row_of(static_cast<std::int32_t>(example))));
    }
    wanted_.misfits.add(meanings.misfits);
    wanted_.fitting += meanings.fitting + raw_.parsed_rows;
  }

  // What no cell has needed so far stays open, for later cells to settle.
  void keep_for_later_batches(Notation notation) {
    if (survey_.decimal() == 0 && survey_.ambiguous_number().empty())
      notation.decimal = raw_.notation.decimal;
    if (!survey_.format(notation).date_order) notation.date_order = raw_.notation.date_order;
    builder_.adopt(notation);
  }

  Column finish_values(const Table& table) {
    Notation notation = raw_.notation.kind == kind() ? raw_.notation : Notation{.kind = kind()};
    if (wanted_.feature != nullptr)
      follow_training(*wanted_.feature, survey_, conventions_, notation, wanted_.notices);
    Meanings meanings = read_values(texts(), survey_, conventions_, notation);
    if (notation.decimal != conventions_.likelier_decimal()) {
      for (std::size_t row = 0; row < raw_.doubtful.size(); ++row) raw_.values[row] = raw_.as_thousands(row);
    }
    keep_for_later_batches(notation);
    count(meanings, table);
    const Misfits strays = wanted_.feature == nullptr ? std::exchange(wanted_.misfits, {}) : Misfits();
    if (wanted_.notices.empty())
      report_values(wanted_.name, survey_, notation, strays, conventions_, wanted_.notices);
    if (wanted_.feature != nullptr) check_unit(*wanted_.feature, notation, conventions_);
    if (wanted_.feature != nullptr && !wanted_.is_label && wanted_.feature->unit.empty() &&
        wanted_.notices.empty() && !notation.unit.empty()) {
      wanted_.notices.push_back(
          fmt::format("In column {}, the unit {} is ignored: it must be the one of training.",
                      quote(wanted_.name), quote(notation.unit)));
    }
    Column column = raw_.to_values(wanted_.name, kind(), meanings.of_text);
    column.unit = notation.unit;
    column.format = survey_.format(notation);
    return column;
  }

  Column finish_new_levels() {
    raw_.make_all_texts();
    SettledLevels settled = settle_levels(wanted_.name, std::move(raw_.texts), raw_.counts, survey_,
                                          conventions_, wanted_.as_levels, wanted_.notices);
    wanted_.dropped_na = settled.dropped_na;
    return raw_.to_categories(wanted_.name, settled.code_of_text, std::move(settled.levels));
  }

  Column finish_known_levels(const Table& table) {
    std::vector<std::string> levels = wanted_.feature->levels;
    if (!wanted_.matcher) wanted_.matcher.emplace(wanted_.feature->levels, true);
    Meanings meanings = match_levels(texts(), *wanted_.matcher, conventions_);
    if (!wanted_.is_label) count(meanings, table);
    std::vector<std::int32_t> codes(raw_.texts.size(), kMissingCode);
    for (std::size_t i = 0; i < codes.size(); ++i) {
      const std::string& text = raw_.texts[i];
      if (!std::isnan(meanings.of_text[i])) {
        codes[i] = static_cast<std::int32_t>(meanings.of_text[i]);
      } else if (wanted_.is_label && !spells_no_value(text) && !conventions_.lists_as_missing(text)) {
        codes[i] = static_cast<std::int32_t>(levels.size());
        levels.push_back(text);
      }
    }
    return raw_.to_categories(wanted_.name, codes, std::move(levels));
  }

  ColumnBuilder& builder_;
  Wanted& wanted_;
  const Conventions& conventions_;
  RawColumn raw_;
  Survey survey_;
};

// Which of two columns of one name does the model mean? It does not matter if they agree, nor is it in doubt
// if training had both.
void check_repeats(const Reader& reader, const Schema& schema, std::span<const std::size_t> positions) {
  const Layout& layout = reader.layout();
  if (layout.repeats.empty()) return;
  const std::unordered_set<std::string_view> trained(schema.columns.begin(), schema.columns.end());
  const std::unordered_set<std::size_t> needed(positions.begin(), positions.end());
  for (const Repeat& repeat : layout.repeats) {
    if (!needed.contains(repeat.original) || trained.contains(layout.names[repeat.column])) continue;
    const bool agree = std::ranges::all_of(layout.sample.records, [&](const Record& record) {
      const auto fields = layout.sample.fields_of(record);
      return fields.size() <= repeat.column ||
             layout.sample.view(fields[repeat.column]) == layout.sample.view(fields[repeat.original]);
    });
    if (agree) continue;
    fail(ErrorKind::data, "{} has two different columns named {} (columns {} and {}). Rename or remove one.",
         reader.name(), quote(layout.names[repeat.original]), repeat.original + 1, repeat.column + 1);
  }
}

}  // namespace

Request Wanted::request() const {
  if (feature != nullptr) return {position, feature->kind};
  return {position, as_levels || is_label ? std::optional(ColumnKind::category) : std::nullopt};
}

void plan_columns(Reader& reader, std::span<const Wanted> wanted, std::optional<std::size_t> witness) {
  std::vector<Request> requests;
  requests.reserve(wanted.size());
  for (const Wanted& column : wanted) {
    requests.push_back(column.request());
    if (column.feature != nullptr && column.feature->format.date_order == DateOrder::ymd)
      reader.conventions().year_first_in_training = true;
  }
  if (witness) requests.push_back({*witness, std::nullopt});
  reader.plan(requests);
}

Table take_table(Reader& reader, std::span<Wanted> wanted) {
  Reader::Batch batch = reader.end_batch();
  std::vector<std::unique_ptr<Finisher>> finishers(wanted.size());
  reader.for_each(wanted.size(), [&](std::size_t i) {
    finishers[i] =
        std::make_unique<Finisher>(reader.builders()[i], std::move(batch.columns[i]), wanted[i], reader);
  });
  Table table{.columns = std::vector<Column>(wanted.size()), .locate_row = std::move(batch.locate_row)};
  for (const auto& finisher : finishers) {
    reader.conventions().learn_from(finisher->survey(), finisher->kind());
    if (finisher->has_dates_unlike_training()) reader.conventions().dates_unlike_training = true;
  }
  // Of several faults, the one to report is the first column's, not the quickest thread's.
  std::vector<std::exception_ptr> faults(wanted.size());
  reader.for_each(wanted.size(), [&](std::size_t i) {
    try {
      table.columns[i] = finishers[i]->finish(table);
      table.columns[i].missing_texts = reader.conventions().missing;
      if (wanted[i].feature != nullptr)
        wanted[i].misfits.check(*wanted[i].feature, reader.rows(), wanted[i].fitting);
    } catch (const Error&) {
      faults[i] = std::current_exception();
    }
  });
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
  return table;
}

Notices notices_of(const Reader& reader, std::span<const Wanted> wanted) {
  Notices notices = reader.notices();
  std::vector<std::string> with_na;
  for (const Wanted& column : wanted) {
    notices.insert(notices.end(), column.notices.begin(), column.notices.end());
    if (column.feature != nullptr) column.misfits.report(*column.feature, notices);
    if (column.dropped_na) with_na.push_back(column.name);
  }
  if (!with_na.empty()) {
    notices.push_back(
        fmt::format("'NA' is read as missing in {}. Where it is a level, name the column in "
                    "--categorical-features.",
                    quote_list(with_na)));
  }
  return notices;
}

CsvOptions options_for(const Schema& schema, CsvOptions given) {
  given.missing.insert(given.missing.end(), schema.missing_texts.begin(), schema.missing_texts.end());
  return given;
}

std::vector<Wanted> wanted_for(const Reader& reader, const Schema& schema, Feature& exposure) {
  // A model of a file without a header knows its columns as x0, x1, ..., with a gap where the target was.
  const bool named =
      !reader.layout().header.empty() || (!schema.named && reader.layout().width() != schema.columns.size());
  const std::vector<std::size_t> positions = match_columns(reader.names(), named, schema, true);
  check_repeats(reader, schema, positions);
  if (schema.exposure_column) exposure = {.name = schema.columns[*schema.exposure_column]};
  std::vector<Wanted> wanted;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Feature& feature = i < schema.features.size() ? schema.features[i] : exposure;
    wanted.push_back({.position = positions[i], .name = feature.name, .feature = &feature});
  }
  return wanted;
}

}  // namespace hornbeam::csv
