// From the distinct texts of a column to what each of them stands for. The work is per text, not per row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/levels.h"
#include "data/misfits.h"
#include "data/survey.h"
#include "hornbeam/schema.h"
#include "hornbeam/table.h"

namespace hornbeam {

class Collective;

struct TextColumn {
  std::string_view name;
  std::span<const std::string> texts;
  std::span<const std::uint32_t> counts;  // each text's rows; a text without rows is skipped
};

struct Meanings {
  std::vector<double> of_text;  // a number, a date or a level's position; NaN where missing
  std::size_t fitting = 0;      // rows that have a meaning
  Misfits misfits;
};

// Completes `notation`, whose kind is number or date, and reads the texts in it.
Meanings read_values(const TextColumn& column, const Survey& survey, const Conventions& conventions,
                     Notation& notation);
// Where neither the user nor the table's cells settle the order of day and month or the decimal mark, a
// column is taken to be written as it was in training, with a notice. Call it before `read_values`.
void follow_training(const Feature& feature, const Survey& survey, const Conventions& conventions,
                     Notation& notation, Notices& notices);
// Numbers in another unit than training's would be scored wrongly, so they are an error. Bare ones pass.
void check_unit(const Feature& feature, const Notation& notation, const Conventions& conventions);
// All three steps, for a category column whose texts should be the feature's numbers or dates.
Meanings read_as_feature(const Column& column, const Feature& feature, const Conventions& conventions,
                         Notices& notices);
// Says what reading a training column as numbers or dates assumed and lost.
void report_values(std::string_view name, const Survey& survey, const Notation& notation,
                   const Misfits& misfits, const Conventions& conventions, Notices& notices);
Meanings match_levels(const TextColumn& column, const LevelMatcher& matcher, const Conventions& conventions);

// Each row's entry of `of_code`.
template <class T>
std::vector<T> translate_codes(const Column& column, const std::vector<T>& of_code, T missing) {
  const Strided<std::int32_t> codes = codes_of(column);
  std::vector<T> cells(column.rows);
  for (std::size_t row = 0; row < cells.size(); ++row)
    cells[row] = codes[row] < 0 ? missing : of_code[static_cast<std::size_t>(codes[row])];
  return cells;
}

// For rows that are spread over a cluster, or are all here if that is null.
void interpret_texts(Table& table, std::span<const std::size_t> positions, Notices& notices,
                     Collective* cluster);
Column interpret_text(Column text, Notices& notices, Collective* cluster);

struct SettledLevels {
  std::vector<std::string> levels;
  std::vector<std::int32_t> code_of_text;
  bool dropped_na = false;  // "NA" was taken for missing, as it is only in files
};

// Makes a training column's levels of its texts. With `as_given`, the user has asked for categories, so
// spellings stay apart and only the plainest ones of "missing" are missing.
SettledLevels settle_levels(std::string_view name, std::vector<std::string> texts,
                            std::span<const std::uint32_t> counts, const Survey& survey,
                            const Conventions& conventions, bool as_given, Notices& notices);

}  // namespace hornbeam
