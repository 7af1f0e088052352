#include "io/csv/layout.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/fail.h"
#include "data/identifiers.h"
#include "data/number_text.h"
#include "hornbeam/text.h"
#include "io/csv/dialect.h"
#include "io/csv/header.h"

namespace hornbeam::csv {
namespace {

constexpr std::size_t kSampleRecords = 200;

void check_options(const CsvOptions& options) {
  if (const char c = options.separator.value_or(',');
      c == '"' || c == '\n' || c == '\r' || static_cast<signed char>(c) <= 0)
    fail(ErrorKind::usage, "--separator must be one ASCII character, and not a quote or a line end.");
  if (options.decimal && *options.decimal != '.' && *options.decimal != ',')
    fail(ErrorKind::usage, "--decimal must be . or ,");
  for (const std::string& text : options.missing) {
    if (find_bad_bytes(text)) fail(ErrorKind::usage, "--missing {} is not UTF-8 text.", quote(text));
  }
}

void check_text(std::string_view head, std::size_t first_line, const std::string& file) {
  // UTF-16 without its mark is valid UTF-8 with a NUL in every other byte.
  const std::string_view start = head.substr(0, 16);
  if (std::ranges::count(start, '\0') * 3 > std::ssize(start))
    fail_at(find_bad_bytes("\xff").value_or(Fault{}), first_line, file);
  if (const auto fault = find_bad_bytes(head)) fail_at(*fault, first_line, file);
}

// Drops the sample's blank records.
std::vector<CellTexts> cells_of(Chunk& sample) {
  std::vector<CellTexts> rows;
  std::erase_if(sample.records, [&](const Record& record) {
    return std::ranges::all_of(sample.fields_of(record),
                               [&](Field it) { return trim(sample.view(it)).empty(); });
  });
  for (const Record& record : sample.records) {
    CellTexts& cells = rows.emplace_back();
    cells.reserve(record.field_count);
    for (const Field field : sample.fields_of(record)) cells.push_back(trim(sample.view(field)));
  }
  return rows;
}

bool first_cells_differ(std::span<const CellTexts> rows) {
  std::unordered_set<std::string_view> seen;
  return std::ranges::all_of(rows, [&](const CellTexts& row) { return seen.insert(row.front()).second; });
}

bool first_cells_are_numbers(std::span<const CellTexts> rows) {
  const auto numbers = std::ranges::count_if(
      rows, [](const CellTexts& row) { return parse_plain_number(row[0]).has_value(); });
  return numbers * 2 > std::ssize(rows);
}

// R's write.table gives the quoted row names no field in the header.
bool lacks_index_name(const Chunk& sample, const CellTexts& header, std::span<const CellTexts> body,
                      char quote) {
  if (body.empty() || !first_cells_differ(body)) return false;
  if (!std::ranges::all_of(body, [&](const CellTexts& row) { return row.size() == header.size() + 1; }))
    return false;
  if (std::ranges::all_of(body, [](const CellTexts& row) { return row.back().empty(); })) return false;
  const bool counts_up = body.size() > 2 && body[0][0] == "1" && body[1][0] == "2" && body[2][0] == "3";
  return counts_up || sample.text[sample.records.back().begin] == quote;
}

// Separators at the ends of the lines make no column.
std::size_t table_width(std::span<const std::string> header, std::span<const CellTexts> body) {
  std::size_t width = header.size();
  while (width > 0 && header[width - 1].empty()) --width;
  const std::size_t fields = header.empty() ? body.front().size() : header.size();
  for (const CellTexts& row : body) width = std::max(width, row.size() == fields ? extent_of(row) : 0);
  return std::max<std::size_t>(width, 1);
}

void name_columns(std::size_t width, Layout& layout) {
  if (layout.header.empty()) {
    for (std::size_t i = 0; i < width; ++i) layout.names.push_back(fmt::format("x{}", i));
    return;
  }
  layout.header.resize(width);
  std::unordered_set<std::string> taken(layout.header.begin(), layout.header.end());
  std::unordered_map<std::string_view, std::pair<std::size_t, std::size_t>> first_and_copies;
  for (std::size_t i = 0; i < width; ++i) {
    const std::string& given = layout.header[i];
    auto& [first, copies] = first_and_copies.try_emplace(given, i, 0).first->second;
    std::string name = given.empty() ? fmt::format("Unnamed: {}", i) : given;
    if (given.empty() || first != i) {
      const std::string stem = name;
      while (!taken.insert(name).second) name = fmt::format("{}.{}", stem, ++copies);
      if (!given.empty()) layout.repeats.push_back({i, first});
    }
    layout.names.push_back(std::move(name));
  }
}

void note_place(const HeaderPlace& place, const std::string& file, const CsvOptions& options,
                Layout& layout) {
  const auto line = [&](std::size_t row) { return layout.first_line + layout.sample.records[row].line; };
  if (place.row > 0) {
    layout.notices.push_back(
        fmt::format("The table of {} starts on line {}; what is above it is skipped. "
                    "If that is wrong, give --skip.",
                    file, line(place.row)));
  }
  if (!place.has_names && !options.header) {
    layout.notices.push_back(
        fmt::format("Line {} of {} looks like a row, not like names, so the columns are called "
                    "x0, x1 and so on. If it holds names, give --header.",
                    line(place.row), file));
  }
  if (place.has_units)
    layout.notices.push_back(
        fmt::format("Line {} of {} looks like a row of units and is skipped.", line(place.row + 1), file));
}

// Returns the separator, if the user or the file gives it.
std::optional<char> skip_preamble(Chunker& chunker, const CsvOptions& options, Layout& layout) {
  chunker.skip_byte_order_mark();
  const auto declared = declared_separator(chunker.head());
  const std::size_t lines = std::max<std::size_t>(options.skip.value_or(0), declared ? 1 : 0);
  for (; layout.first_line <= lines && !chunker.done(); ++layout.first_line) chunker.skip_line();
  return options.separator ? options.separator : declared;
}

// Moves the chunker to just after the sample's record before `row`, and drops those before `row`.
void skip_to_row(std::size_t row, std::string_view head, Chunker& chunker, Layout& layout) {
  if (row == 0) return;
  std::vector<Record>& records = layout.sample.records;
  const Record& last = records[row - 1];
  Chunk rest{.text = std::string(head.substr(last.begin))};
  rest.split(layout.dialect, 1);
  chunker.skip_bytes(last.begin + rest.bytes);
  layout.first_line += last.line + rest.lines;
  records.erase(records.begin(), records.begin() + static_cast<std::ptrdiff_t>(row));
}

bool every_column_has_gaps(std::span<const CellTexts> body, std::size_t width) {
  for (std::size_t column = 0; column < width; ++column) {
    const auto is_gap = [&](const CellTexts& row) { return column < row.size() && row[column].empty(); };
    if (!body.empty() && std::ranges::none_of(body, is_gap)) return false;
  }
  return true;
}

}  // namespace

void fail_at(const Fault& fault, std::size_t first_line, const std::string& file) {
  fail(ErrorKind::data, "line {} of {} {}", first_line + fault.line, file, fault.problem);
}

Layout read_layout(Chunker& chunker, const std::string& file, const CsvOptions& options,
                   std::span<const std::string> expected) {
  check_options(options);
  Layout layout;
  const auto separator = skip_preamble(chunker, options, layout);
  const std::string_view head = chunker.head();
  check_text(head, layout.first_line, file);
  layout.dialect = find_dialect(head, separator);
  layout.sample.text = head;
  layout.sample.split(layout.dialect, kSampleRecords);
  const std::vector<CellTexts> rows = cells_of(layout.sample);
  if (rows.empty() && layout.sample.fault) fail_at(*layout.sample.fault, layout.first_line, file);
  if (rows.empty())
    fail(ErrorKind::data, "{} is empty{}.", file, options.skip ? " below the lines to --skip" : "");

  const HeaderPlace place = find_header(rows, expected, options.header, options.skip.has_value());
  note_place(place, file, options, layout);
  const std::size_t first_row = place.row + (place.has_names ? 1 : 0) + (place.has_units ? 1 : 0);
  const auto body = std::span(rows).subspan(first_row);
  if (place.has_names) {
    if (lacks_index_name(layout.sample, rows[place.row], body, layout.dialect.quote))
      layout.header.emplace_back();
    for (const std::string_view cell : rows[place.row]) layout.header.push_back(normal_text(cell));
    layout.has_index =
        is_index_name(layout.header.front()) && (first_cells_differ(body) || first_cells_are_numbers(body));
  }
  name_columns(table_width(layout.header, body), layout);
  skip_to_row(first_row, head, chunker, layout);
  layout.dialect.one_column = layout.width() == 1;
  layout.rows_can_be_empty = layout.width() == 1 || every_column_has_gaps(body, layout.width());
  return layout;
}

}  // namespace hornbeam::csv
