// What the distinct texts of a column say about it: whether they are numbers, dates or levels, and how they
// are written. Files and data frames are judged by the same survey, so the same texts give the same column.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/date_text.h"
#include "data/number_text.h"
#include "hornbeam/table.h"

namespace hornbeam {

// What cells show of how they are written.
struct Evidence {
  std::size_t only_point = 0;  // rows whose decimal mark can only be this
  std::size_t only_comma = 0;
  bool commas = false;         // in a number, with either meaning
  bool ordered_dates = false;  // that the order of day and month matters to
  bool short_years = false;

  void add(const Evidence& other);
  void add(const WrittenNumber& number, std::string_view text, std::size_t rows);
  void add(const WrittenDate& date);
};

// How the values of one column are written.
struct Notation {
  ColumnKind kind = ColumnKind::category;
  char decimal = 0;  // 0 while no cell has settled it
  std::string unit;  // cells may also be bare
  std::optional<DateOrder> date_order;

  // Takes trimmed text. Gives nothing for a word, or for a value that this notation leaves ambiguous.
  std::optional<double> parse(std::string_view text, Evidence* evidence = nullptr) const;
};

class Survey;

// What is known of a table beyond one column.
struct Conventions {
  std::string file;        // empty for a data frame, whose messages name no flags
  char separator = '\t';   // a hint at the decimal mark
  char given_decimal = 0;  // by the user, so it overrules a column's own evidence
  char seen_decimal = 0;   // in other columns, so it counts where a column has no evidence
  std::optional<DateOrder> given_date_order;
  std::optional<DateOrder> seen_date_order;
  bool dates_unlike_training = false;   // some column proves an order that it did not have in training
  bool year_first_in_training = false;  // so that 24/03/15 does not prove the day to be first
  std::vector<std::string> missing;     // further texts for a missing value

  // Lets one column's evidence settle what is ambiguous in others.
  void learn_from(const Survey& survey, ColumnKind kind);
  char likelier_decimal() const { return separator == ';' ? ',' : '.'; }
  // By its very text, or as -999.0 is -999.
  bool lists_as_missing(std::string_view text) const;
  std::string describe_column(std::string_view name) const;
};

class Survey {
 public:
  // `counts` gives each text's rows. With `kind`, the column is known to be of that kind.
  Survey(std::span<const std::string> texts, std::span<const std::uint32_t> counts,
         const Conventions& conventions, std::optional<ColumnKind> kind = std::nullopt);
  // Rows of the known kind, that were parsed without their texts being kept.
  // `ambiguous` is one of them, if any, that could have either decimal mark.
  void add_values(std::size_t rows, const Evidence& evidence, std::string_view ambiguous);

  // Numbers or dates if all but a few stray cells are.
  ColumnKind kind() const;
  bool empty() const { return rows_ == 0; }
  // Most cells are numbers, or dates, though perhaps too few for `kind` to say so.
  bool mostly_numbers() const;
  bool mostly_dates() const { return dates_.rows * 2 > rows_; }
  bool has_short_years() const { return evidence_.short_years; }
  // No date has a time of day, or is in the form of ISO 8601.
  bool has_only_written_days() const { return !has_clock_or_iso_; }
  // What the column's own cells prove, if anything.
  char decimal() const;
  std::optional<DateOrder> date_order() const;

  // As much of the notation as is settled, starting from `known`.
  Notation notation(const Conventions& conventions, Notation known) const;
  // An error if a cell is still ambiguous in that notation.
  void require_settled(const Notation& notation, const Conventions& conventions, std::string_view name) const;
  const std::string& ambiguous_number() const { return ambiguous_number_; }
  // Some date can be read in two ways, no other speaks for either, and all fit `order`.
  bool leaves_open(DateOrder order) const;
  // What is worth remembering of the notation in which the column is read.
  TextFormat format(const Notation& notation) const;

 private:
  struct Tally {
    std::size_t rows = 0;
    std::size_t texts = 0;
  };

  bool add_number(std::string_view text, std::size_t rows);
  bool add_date(std::string_view text, std::size_t rows);
  std::string unit() const;
  Tally numbers() const;

  std::optional<ColumnKind> given_kind_;
  bool prefers_year_first_;
  std::size_t rows_ = 0;             // that are not missing
  bool has_possible_level_ = false;  // such as "None", among those that are
  std::map<std::string, Tally> numbers_by_unit_;
  Tally dates_;
  Evidence evidence_;
  std::string ambiguous_number_;
  std::array<std::size_t, 3> dates_against_{};  // rows that each order does not fit
  std::string ambiguous_date_;
  std::string day_first_date_;  // that cannot have the month first
  std::string month_first_date_;
  bool has_clock_or_iso_ = false;
};

}  // namespace hornbeam
