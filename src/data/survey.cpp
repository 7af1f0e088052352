#include "data/survey.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

// Fewer distinct values than this may well be levels that look like values: 1, 2, 3+ or "2 door".
constexpr std::size_t kManyValues = 10;

bool is_word(std::string_view unit) {
  return unit.size() > 3 ||
         (!unit.empty() && std::ranges::all_of(unit, [](char c) { return c >= 'A' && c <= 'z'; }));
}

}  // namespace

void Evidence::add(const Evidence& other) {
  only_point += other.only_point;
  only_comma += other.only_comma;
  commas |= other.commas;
  ordered_dates |= other.ordered_dates;
  short_years |= other.short_years;
}

void Evidence::add(const WrittenNumber& number, std::string_view text, std::size_t rows) {
  only_point += number.with_comma ? 0 : rows;
  only_comma += number.with_point ? 0 : rows;
  commas = commas || text.find(',') != std::string_view::npos;
}

void Evidence::add(const WrittenDate& date) {
  ordered_dates |= date.in(DateOrder::dmy) != date.in(DateOrder::mdy) ||
                   date.in(DateOrder::dmy) != date.in(DateOrder::ymd);
  short_years |= date.short_year;
}

std::optional<double> Notation::parse(std::string_view text, Evidence* evidence) const {
  if (kind == ColumnKind::date) {
    const auto date = parse_written_date(text);
    if (evidence != nullptr && date) evidence->add(*date);
    return date ? date->value(date_order) : std::nullopt;
  }
  if (const auto plain = decimal == '.' && unit != "%" ? parse_plain_number(text) : std::nullopt)
    return plain;
  const auto number = parse_written_number(text);
  if (!number || (!number->unit.empty() && number->unit != unit)) return std::nullopt;
  // Among percentages, a bare 20 could be 20% or 2000%.
  if (unit == "%" && number->unit.empty() && std::abs(number->value('.').value_or(0)) > 1)
    return std::nullopt;
  if (evidence != nullptr) evidence->add(*number, text, 1);
  return number->value(decimal);
}

void Conventions::learn_from(const Survey& survey, ColumnKind kind) {
  if (kind == ColumnKind::number && seen_decimal != ',' && survey.decimal() != 0)
    seen_decimal = survey.decimal();
  if (kind == ColumnKind::date && !seen_date_order) seen_date_order = survey.date_order();
}

bool Conventions::lists_as_missing(std::string_view text) const {
  return std::ranges::any_of(missing, [&](std::string_view listed) {
    if (listed == text) return true;
    // Whole numbers may be codes, in which 07 is not 7.
    if (listed.find('.') == listed.npos && text.find('.') == text.npos) return false;
    const auto value = parse_plain_number(listed);
    return value && value == parse_plain_number(text);
  });
}

std::string Conventions::describe_column(std::string_view name) const {
  return file.empty() ? quote(name) : fmt::format("{} of {}", quote(name), file);
}

Survey::Survey(std::span<const std::string> texts, std::span<const std::uint32_t> counts,
               const Conventions& conventions, std::optional<ColumnKind> kind)
    : given_kind_(kind), prefers_year_first_(conventions.year_first_in_training) {
  // Once words fill half the rows nothing can change the verdict, and once they fill the first thousand
  // distinct texts it is not worth asking.
  constexpr std::size_t kEnoughWords = 1000;
  const std::size_t all_rows = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
  Tally words;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::string_view text = trim(texts[i]);
    if (counts[i] == 0 || conventions.lists_as_missing(text)) continue;
    if (spells_no_value(text)) {
      has_possible_level_ |= !spells_missing(text);
      continue;
    }
    rows_ += counts[i];
    if (kind != ColumnKind::date && add_number(text, counts[i])) continue;
    if (kind != ColumnKind::number && add_date(text, counts[i])) continue;
    words = {words.rows + counts[i], words.texts + 1};
    if (!kind && (words.rows * 2 > all_rows || (words.texts > kEnoughWords && words.rows == rows_))) break;
  }
}

void Survey::add_values(std::size_t rows, const Evidence& evidence, std::string_view ambiguous) {
  evidence_.add(evidence);
  if (ambiguous_number_.empty()) ambiguous_number_ = ambiguous;
  Tally& tally = given_kind_ == ColumnKind::date ? dates_ : numbers_by_unit_[""];
  tally = {tally.rows + rows, tally.texts + rows};
  rows_ += rows;
}

bool Survey::add_number(std::string_view text, std::size_t rows) {
  const auto number = parse_written_number(text);
  if (!number) return false;
  Tally& tally = numbers_by_unit_[number->unit];
  tally = {tally.rows + rows, tally.texts + 1};
  evidence_.add(*number, text, rows);
  if (number->ambiguous() && ambiguous_number_.empty()) ambiguous_number_ = text;
  return true;
}

bool Survey::add_date(std::string_view text, std::size_t rows) {
  const auto date = parse_written_date(text);
  if (!date) return false;
  dates_ = {dates_.rows + rows, dates_.texts + 1};
  evidence_.add(*date);
  double seconds = 0;
  has_clock_or_iso_ = has_clock_or_iso_ || text.find(':') != text.npos || read_iso_date(text, seconds);
  if (date->in(DateOrder::dmy).has_value() != date->in(DateOrder::mdy).has_value()) {
    std::string& example = date->in(DateOrder::dmy) ? day_first_date_ : month_first_date_;
    if (example.empty()) example = text;
  }
  for (std::size_t order = 0; order < dates_against_.size(); ++order)
    dates_against_[order] += date->by_order[order] ? 0 : rows;
  if (!date->value(std::nullopt) && ambiguous_date_.empty()) ambiguous_date_ = text;
  return true;
}

std::string Survey::unit() const {
  std::string commonest;
  std::size_t most = 0;
  for (const auto& [unit, tally] : numbers_by_unit_) {
    // A word after a few numbers, as in "12 approx", is a remark rather than the column's unit.
    const bool remark =
        is_word(unit) && (tally.rows * 2 < rows_ || (!given_kind_ && tally.texts < kManyValues));
    if (unit.empty() || remark || (unit == "%" && tally.rows * 2 < rows_) || tally.rows <= most) continue;
    commonest = unit;
    most = tally.rows;
  }
  return commonest;
}

Survey::Tally Survey::numbers() const {
  const std::string commonest = unit();
  Tally sum;
  for (const auto& [unit, tally] : numbers_by_unit_) {
    if (unit.empty() || unit == commonest) sum = {sum.rows + tally.rows, sum.texts + tally.texts};
  }
  return sum;
}

ColumnKind Survey::kind() const {
  if (rows_ == 0 && has_possible_level_) return ColumnKind::category;
  const Tally numeric = numbers();
  const bool dated = dates_.rows > numeric.rows;
  const Tally values = dated ? dates_ : numeric;
  const std::size_t strays = rows_ - values.rows;
  const bool few = strays == 0 || (strays == 1 && values.rows >= 3) || strays * 50 <= rows_ ||
                   (strays * 5 <= rows_ && (values.texts >= kManyValues || strays <= 2));
  if (!few) return ColumnKind::category;
  return dated ? ColumnKind::date : ColumnKind::number;
}

bool Survey::mostly_numbers() const { return numbers().rows * 2 > rows_; }

char Survey::decimal() const {
  if (evidence_.only_point == evidence_.only_comma) return 0;
  return evidence_.only_point > evidence_.only_comma ? '.' : ',';
}

std::optional<DateOrder> Survey::date_order() const {
  const auto [not_dmy, not_mdy, not_ymd] = dates_against_;
  if (prefers_year_first_ && not_ymd == 0 && not_dmy + not_mdy > 0) return DateOrder::ymd;
  if (not_dmy == 0 && not_mdy > 0) return DateOrder::dmy;
  if (not_mdy == 0 && not_dmy > 0) return DateOrder::mdy;
  if (not_ymd == 0 && not_dmy > 0) return DateOrder::ymd;
  return std::nullopt;
}

bool Survey::leaves_open(DateOrder order) const {
  return !ambiguous_date_.empty() && dates_against_[0] == 0 && dates_against_[1] == 0 &&
         dates_against_[static_cast<std::size_t>(order)] == 0;
}

TextFormat Survey::format(const Notation& notation) const {
  if (notation.kind == ColumnKind::date)
    return {.date_order = evidence_.ordered_dates ? notation.date_order : std::nullopt};
  return {.decimal = notation.decimal == ',' || evidence_.commas ? notation.decimal : '\0'};
}

Notation Survey::notation(const Conventions& conventions, Notation known) const {
  if (known.unit.empty()) known.unit = unit();
  // Only where semicolons separate the fields is 1.234 as likely to be a thousand as a fraction.
  const bool point_is_usual =
      conventions.separator == ',' ||
      (conventions.separator != ';' && ambiguous_number_.find('.') != std::string::npos);
  for (const char mark :
       {conventions.given_decimal, decimal(), conventions.seen_decimal, point_is_usual ? '.' : '\0'})
    known.decimal = known.decimal != 0 ? known.decimal : mark;
  if (!known.date_order)
    known.date_order = conventions.given_date_order ? conventions.given_date_order : date_order();
  const bool mixed = dates_against_[0] > 0 && dates_against_[1] > 0;
  if (!known.date_order && !mixed) known.date_order = conventions.seen_date_order;
  return known;
}

void Survey::require_settled(const Notation& notation, const Conventions& conventions,
                             std::string_view name) const {
  const bool file = !conventions.file.empty();
  if (notation.kind == ColumnKind::number && notation.decimal == 0 && !ambiguous_number_.empty()) {
    fail(ErrorKind::data, "in column {}, {} could have a decimal mark or a thousands separator. {}",
         conventions.describe_column(name), quote(ambiguous_number_),
         file ? "Give the decimal mark with --decimal . or --decimal ," : "Convert the column to numbers.");
  }
  if (notation.kind != ColumnKind::date || conventions.given_date_order) return;
  const auto refuse = [&](std::string_view problem) {
    fail(ErrorKind::data, "in column {}, {}. {}", conventions.describe_column(name), problem,
         file ? "Say which with --date-order dmy or --date-order mdy."
              : "Convert the column to dates, as with pandas.to_datetime and a format.");
  };
  if (!notation.date_order && !day_first_date_.empty() && !month_first_date_.empty())
    refuse(fmt::format("{} has the day first, but {} the month", quote(day_first_date_),
                       quote(month_first_date_)));
  if (!notation.date_order && !ambiguous_date_.empty())
    refuse(fmt::format("dates such as {} could have the day or the month first", quote(ambiguous_date_)));
  // The order was taken from the rows above, whose ambiguous dates this one puts in doubt.
  if (notation.date_order == DateOrder::dmy && !month_first_date_.empty())
    refuse(fmt::format("{} has the month first, but dates above it were read with the day first",
                       quote(month_first_date_)));
  if (notation.date_order == DateOrder::mdy && !day_first_date_.empty())
    refuse(fmt::format("{} has the day first, but dates above it were read with the month first",
                       quote(day_first_date_)));
}

}  // namespace hornbeam
