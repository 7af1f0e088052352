// Reading a whole file into a table.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/fail.h"
#include "data/columns.h"
#include "data/levels.h"
#include "data/targets.h"
#include "hornbeam/csv.h"
#include "hornbeam/text.h"
#include "io/csv/finish.h"

namespace hornbeam {
namespace csv {
namespace {

// Names that the file lacks are for whoever uses the table to refuse.
std::vector<bool> mark(const Reader& reader, std::span<const std::string> entries) {
  std::vector<bool> marked(reader.layout().width());
  for (const std::string& name : reader.names().split_lists(entries)) {
    if (const auto position = reader.names().try_find(name)) marked[*position] = true;
  }
  return marked;
}

// Returns a column for each of the file's; one that was not wanted has only missing cells.
CsvTable read_all_rows(Reader& reader, std::span<Wanted> wanted) {
  plan_columns(reader, wanted);
  reader.read_all();
  if (reader.rows() == 0) fail(ErrorKind::data, "{} has column names but no rows.", reader.name());
  Table table = take_table(reader, wanted);
  static constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
  std::vector<Column> columns;
  for (const std::string& name : reader.layout().names)
    columns.push_back({.name = name, .rows = reader.rows(), .cells = Strided<double>{&kMissing, 0}});
  std::vector<ColumnKind> kinds;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    kinds.push_back(table.columns[i].kind);
    columns[wanted[i].position] = std::move(table.columns[i]);
  }
  table.columns = std::move(columns);
  return {std::move(table), reader.describe(kinds)};
}

enum class Sum : std::uint8_t { no, unknown, yes };

Sum last_cell_is_sum(const Column& column) {
  const auto* cells = std::get_if<Strided<double>>(&column.cells);
  if (cells == nullptr || std::isnan((*cells)[column.rows - 1])) return Sum::unknown;
  double sum = 0;
  std::size_t terms = 0;
  for (std::size_t row = 0; row + 1 < column.rows; ++row) {
    const double cell = (*cells)[row];
    if (std::isnan(cell)) continue;
    sum += cell;
    terms += cell != 0 ? 1 : 0;
  }
  constexpr double kRounding = 1e-6;
  constexpr std::size_t kFewestTerms = 8;  // fewer small numbers can add up to the last by chance
  if (!(std::abs(sum - (*cells)[column.rows - 1]) <= kRounding * std::abs(sum))) return Sum::no;
  return terms >= kFewestTerms && sum != 0 ? Sum::yes : Sum::unknown;
}

// A row of totals without a label that is known, whose target would otherwise dwarf all others.
void drop_row_of_sums(Table& table, Notices& notices) {
  std::size_t sums = 0;
  for (const Column& column : table.columns) {
    const Sum sum = last_cell_is_sum(column);
    if (sum == Sum::no) return;
    sums += sum == Sum::yes ? 1 : 0;
  }
  if (sums < 2) return;
  notices.push_back(fmt::format("Skipped {}, whose numbers are the sums of the rows above.",
                                table.describe_row(table.rows() - 1)));
  for (Column& column : table.columns) --column.rows;
}

bool same_cells(const Column& a, const Column& b) {
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return a.kind == b.kind && a.levels == b.levels && std::ranges::equal(read_all(a), read_all(b), same);
}

// A second copy of the target would give the answer away.
void drop_copies(const Layout& layout, const std::vector<bool>& named_by_user, std::vector<bool>& dropped,
                 const Table& table, Notices& notices) {
  std::vector<std::string> copies;
  std::vector<std::string> renamed;
  for (const auto [column, original] : layout.repeats) {
    dropped[column] = !named_by_user[column] && same_cells(table.columns[column], table.columns[original]);
    (dropped[column] ? copies : renamed).push_back(layout.names[dropped[column] ? original : column]);
  }
  if (!copies.empty())
    notices.push_back(
        fmt::format("The file repeats {} with the same values, which are read once.", quote_list(copies)));
  if (!renamed.empty())
    notices.push_back(
        fmt::format("The header repeats names, so later columns are called {}.", quote_list(renamed)));
}

// Before a long file is read in vain.
void check_expected(const Reader& reader, const CsvOptions& options) {
  for (const std::string& name : options.expected) {
    if (reader.layout().width() == 1 && !reader.names().try_find(name)) {
      fail(ErrorKind::data,
           "{} has no column {}, but only {}. If that is several names, give their --separator.",
           reader.name(), quote(name), quote(reader.layout().names.front()));
    }
    if (!reader.names().try_find(name) && reader.layout().header.empty()) {
      fail(ErrorKind::data,
           "{} has no column {}: its first row is read as data, so its columns are x0 to x{}. "
           "If that row holds names, give --header.",
           reader.name(), quote(name), reader.layout().width() - 1);
    }
    reader.names().find(name);
  }
}

CsvTable read_for_training(Reader& reader, const CsvOptions& options, Notices& notices) {
  const Layout& layout = reader.layout();
  check_expected(reader, options);
  const std::vector<bool> used = mark(reader, options.used);
  const std::vector<bool> unused = mark(reader, options.unused);
  const std::vector<bool> expected = mark(reader, options.expected);
  const std::vector<bool> as_levels = mark(reader, options.categorical);
  const std::vector<bool> named_by_user = mark(reader, names_given(options));
  const auto labels = options.labels ? reader.names().try_find(*options.labels) : std::nullopt;
  std::vector<bool> dropped(layout.width());
  dropped[0] = layout.has_index && !named_by_user[0] && layout.width() > 1;
  std::vector<Wanted> wanted;
  for (std::size_t i = 0; i < layout.width(); ++i) {
    if (expected[i] || (!dropped[i] && !unused[i] && (used[i] || options.used.empty())))
      wanted.push_back(
          {.position = i, .name = layout.names[i], .as_levels = as_levels[i], .is_label = labels == i});
  }
  CsvTable read = read_all_rows(reader, wanted);
  read.table.named = !layout.header.empty();
  std::ranges::move(notices_of(reader, wanted), std::back_inserter(notices));
  if (dropped[0]) notices.emplace_back("The unnamed first column holds row names, and is left out.");
  drop_copies(layout, named_by_user, dropped, read.table, notices);
  std::vector<Column> kept;
  for (std::size_t i = 0; i < layout.width(); ++i) {
    if (!dropped[i]) kept.push_back(std::move(read.table.columns[i]));
  }
  read.table.columns = std::move(kept);
  drop_row_of_sums(read.table, notices);
  return read;
}

}  // namespace
}  // namespace csv

CsvTable read_csv(const std::string& path, const CsvOptions& options, Notices& notices) {
  csv::Reader reader(csv::open_file(path), csv::name_of_path(path), options, {});
  return csv::read_for_training(reader, options, notices);
}

CsvTable parse_csv(std::string_view bytes, const std::string& name, const CsvOptions& options,
                   Notices& notices) {
  csv::Reader reader(csv::open_memory(bytes), name, options, {});
  return csv::read_for_training(reader, options, notices);
}

CsvTable read_csv(const std::string& path, const Schema& schema, const CsvOptions& options,
                  Notices& notices) {
  csv::Reader reader(csv::open_file(path), csv::name_of_path(path), csv::options_for(schema, options),
                     schema.columns);
  Feature exposure;
  std::vector<csv::Wanted> wanted = csv::wanted_for(reader, schema, exposure);
  std::vector<bool> taken(reader.layout().width());
  for (const csv::Wanted& column : wanted) taken[column.position] = true;
  const auto want = [&](const std::string& name, const Feature* feature) {
    const auto position = reader.names().try_find(name);
    if (!position || taken[*position]) return;
    taken[*position] = true;
    wanted.push_back(
        {.position = *position, .name = name, .feature = feature, .is_label = feature != nullptr});
  };
  const Feature target = target_feature(schema);
  want(schema.target, &target);
  if (schema.weight) want(*schema.weight, nullptr);
  for (const std::string& name : reader.names().split_lists(csv::names_given(options))) want(name, nullptr);
  CsvTable read = csv::read_all_rows(reader, wanted);
  std::ranges::move(csv::notices_of(reader, wanted), std::back_inserter(notices));
  csv::drop_row_of_sums(read.table, notices);
  return read;
}

}  // namespace hornbeam
