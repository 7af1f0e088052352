#include "io/csv/header.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "data/date_text.h"
#include "data/number_text.h"
#include "hornbeam/text.h"

namespace hornbeam::csv {
namespace {

constexpr std::size_t kNoRow = SIZE_MAX;
constexpr std::size_t kMostTitleRows = 60;
constexpr std::size_t kJudgedColumns = 200;

bool is_value(std::string_view cell) {
  return parse_plain_number(cell) || parse_written_number(cell) || parse_written_date(cell);
}

bool is_word(std::string_view cell) { return !spells_no_value(cell) && !is_value(cell); }

bool is_bracketed(std::string_view cell) {
  return (cell.starts_with('(') && cell.ends_with(')')) || (cell.starts_with('[') && cell.ends_with(']'));
}

std::string_view cell_at(const CellTexts& row, std::size_t column) {
  return column < row.size() ? row[column] : "";
}

class HeaderFinder {
 public:
  explicit HeaderFinder(std::span<const CellTexts> rows) : rows_(rows) {
    // Titles and names are at the top, so the later rows show what the table holds.
    constexpr std::size_t kBodyRows = 24;
    const auto body = rows.last(std::clamp<std::size_t>(rows.size() / 2, 1, kBodyRows));
    std::map<std::size_t, std::size_t> cells_by_width;
    for (const CellTexts& row : body) cells_by_width[row.size()] += row.size();
    width_ = std::ranges::max_element(cells_by_width, {}, [](const auto& it) { return it.second; })->first;
    for (std::size_t column = 0; column < std::min(width_, kJudgedColumns); ++column) {
      std::size_t values = 0;
      std::size_t words = 0;
      for (const CellTexts& row : body) {
        const std::string_view cell = row.size() == width_ ? row[column] : "";
        if (!spells_no_value(cell)) ++(is_value(cell) ? values : words);
      }
      if (values + words > 0) (values > words ? value_columns_ : word_columns_).push_back(column);
    }
  }

  // The row that holds the most of the expected names, and of those the first.
  std::size_t row_naming(std::span<const std::string> expected) const {
    std::unordered_set<std::string> keys;
    for (const std::string& name : expected) keys.insert(name_key(name));
    std::size_t best = kNoRow;
    std::size_t most = 0;
    for (std::size_t row = 0; !keys.empty() && row < candidates() && most <= 2 * keys.size(); ++row) {
      if (!is_full(row)) continue;
      std::unordered_set<std::string> found;
      for (const std::string_view cell : rows_[row]) {
        if (std::string key = name_key(cell); keys.contains(key) && (!is_value(cell) || row == 0))
          found.insert(std::move(key));
      }
      // A title or a detail may mention a name too.
      const std::size_t score = found.empty() ? 0 : 2 * found.size() + (could_be_names(row) ? 1 : 0);
      if (score > most && !(best != kNoRow && has_values(row))) std::tie(best, most) = std::pair(row, score);
    }
    return best;
  }

  std::size_t first_table_row() const {
    std::size_t first = 0;
    while (first < candidates() && !is_full(first)) ++first;
    if (first == candidates()) return 0;
    if (could_be_names(first)) return is_group_row(first) ? first + 1 : first;
    // Details such as "Exported,2024-01-31" can fill a narrow table's row.
    for (std::size_t row = first + 1; row < candidates() && !value_columns_.empty(); ++row) {
      if (could_be_names(row) && recurring_cells(row) == 0 && row + 1 < rows_.size()) return row;
      if (row > first + 2 && has_values(row) && has_values(row - 1) && has_values(row - 2) && width_ > 3)
        break;
    }
    return first;
  }

  bool is_names_row(std::size_t row) const {
    const CellTexts& cells = rows_[row];
    if (rows_.size() == row + 1) return std::ranges::none_of(cells, is_value);
    if (cells.size() + 1 == width_ || counts_up(cells)) return true;
    if (std::ranges::any_of(value_columns_,
                            [&](std::size_t column) { return is_word(cell_at(cells, column)); }))
      return true;
    const std::size_t recurring = recurring_cells(row);
    if (!has_values(row)) return recurring * 2 <= word_columns_.size();
    // Names can be years. Then the name above a column of levels is still none of them.
    return recurring == 0 && has_stranger(row) && is_ascending(cells);
  }

  bool is_units_row(std::size_t row) const {
    if (width_ == 1) return false;  // it would be no different from a stray word
    if (row + 1 >= rows_.size() || value_columns_.empty() || has_values(row) || !has_values(row + 1))
      return false;
    const auto count = [&](std::span<const std::size_t> columns, const auto& test) {
      return static_cast<std::size_t>(std::ranges::count_if(
          columns, [&](std::size_t column) { return test(cell_at(rows_[row], column)); }));
    };
    const std::size_t units = count(value_columns_, is_word);
    const std::size_t labels =
        count(word_columns_, [](auto cell) { return is_word(cell) && !is_bracketed(cell); });
    if (units == 0) return labels == 0 && count(value_columns_, [](auto cell) { return cell == "-"; }) > 1;
    return labels == 0 || (units > 1 && recurring_cells(row) == 0);
  }

 private:
  std::size_t candidates() const { return std::min(rows_.size(), kMostTitleRows); }

  bool is_full(std::size_t row) const {
    const auto filled =
        std::ranges::count_if(rows_[row], [](std::string_view cell) { return !cell.empty(); });
    const std::size_t used = width_ > kJudgedColumns ? width_ : value_columns_.size() + word_columns_.size();
    const bool one_name_beside_index = width_ == 2 && rows_[row].size() == 2 && rows_[row][0].empty();
    return static_cast<std::size_t>(filled) * 2 > used || one_name_beside_index;
  }

  bool has_values(std::size_t row) const {
    return std::ranges::any_of(value_columns_,
                               [&](std::size_t column) { return is_value(cell_at(rows_[row], column)); });
  }

  // The first column may be an index, without a name.
  bool could_be_names(std::size_t row) const {
    const auto named = [&](std::size_t column) {
      const std::string_view cell = cell_at(rows_[row], column);
      return cell.empty() ? column == 0 : !is_value(cell) && !spells_missing(cell);
    };
    return std::ranges::all_of(value_columns_, named) && std::ranges::all_of(word_columns_, named);
  }

  // Names of groups of columns repeat, and the columns' own follow.
  bool is_group_row(std::size_t row) const {
    const auto distinct = [&](std::size_t it) {
      return std::unordered_set(rows_[it].begin(), rows_[it].end()).size();
    };
    return row + 2 < rows_.size() && !value_columns_.empty() && could_be_names(row + 1) &&
           distinct(row) < distinct(row + 1) && recurring_cells(row + 1) == 0;
  }

  bool recurs(std::size_t row, std::size_t column) const {
    const std::string_view cell = cell_at(rows_[row], column);
    return !cell.empty() && std::ranges::any_of(rows_.subspan(row + 1), [&](const CellTexts& below) {
      return cell_at(below, column) == cell;
    });
  }

  std::size_t recurring_cells(std::size_t row) const {
    return static_cast<std::size_t>(
        std::ranges::count_if(word_columns_, [&](std::size_t column) { return recurs(row, column); }));
  }

  bool has_stranger(std::size_t row) const {
    return std::ranges::any_of(word_columns_,
                               [&](std::size_t column) { return is_word(cell_at(rows_[row], column)); });
  }

  // Whole numbers in equal steps, as years or wavelengths are.
  bool is_ascending(const CellTexts& cells) const {
    std::vector<double> numbers;
    numbers.reserve(value_columns_.size());
    for (const std::size_t column : value_columns_)
      numbers.push_back(parse_plain_number(cell_at(cells, column)).value_or(0));
    if (numbers.size() < 2 || numbers[1] <= numbers[0] || (numbers.size() == 2 && numbers[0] < 1800))
      return false;
    const double step = numbers[1] - numbers[0];
    return std::ranges::adjacent_find(numbers, [&](double a, double b) { return b - a != step; }) ==
           numbers.end();
  }

  // pandas names the columns of a matrix 0, 1, 2, after an unnamed index.
  static bool counts_up(const CellTexts& cells) {
    const std::size_t skipped = cells.front().empty() ? 1 : 0;
    for (std::size_t i = skipped; i < cells.size(); ++i) {
      if (cells[i] != std::to_string(i - skipped)) return false;
    }
    return cells.size() > 3;
  }

  std::span<const CellTexts> rows_;
  std::size_t width_ = 0;
  std::vector<std::size_t> value_columns_;
  std::vector<std::size_t> word_columns_;
};

}  // namespace

std::size_t extent_of(const CellTexts& cells) {
  const auto last =
      std::find_if(cells.rbegin(), cells.rend(), [](std::string_view cell) { return !cell.empty(); });
  return static_cast<std::size_t>(cells.rend() - last);
}

HeaderPlace find_header(std::span<const CellTexts> rows, std::span<const std::string> expected,
                        std::optional<bool> has_names, bool starts_at_once) {
  const HeaderFinder finder(rows);
  HeaderPlace place;
  const std::size_t naming = finder.row_naming(expected.first(has_names == false ? 0 : expected.size()));
  if (!starts_at_once) place.row = naming != kNoRow ? naming : finder.first_table_row();
  place.has_names = has_names ? *has_names : naming == place.row || finder.is_names_row(place.row);
  // Without a header, a first row that is nearly empty is a row all the same.
  const auto is_narrower = [&](const CellTexts& row) { return row.size() < rows[place.row].size(); };
  while (!place.has_names && place.row > 0 && !is_narrower(rows[place.row - 1]) &&
         std::ranges::any_of(rows[place.row - 1], is_value))
    --place.row;
  place.has_units = place.has_names && finder.is_units_row(place.row + 1);
  return place;
}

}  // namespace hornbeam::csv
