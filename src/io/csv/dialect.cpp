#include "io/csv/dialect.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "data/limits.h"
#include "data/number_text.h"
#include "hornbeam/text.h"

namespace hornbeam::csv {
namespace {

constexpr std::size_t kJudgedRecords = 100;

Chunk split_head(std::string_view head, const Dialect& dialect) {
  Chunk chunk{.text = std::string(head)};
  chunk.split(dialect, kJudgedRecords);
  return chunk;
}

// How many records agree on how many fields.
struct Agreement {
  std::size_t records = 0;
  std::size_t width = 0;
};

Agreement agreement(const Chunk& chunk) {
  std::map<std::size_t, std::size_t> records_by_width;
  for (const Record& record : chunk.records) ++records_by_width[record.field_count];
  Agreement best;
  for (const auto& [width, records] : records_by_width) {
    if (width > 1 && records >= best.records) best = {records, width};
  }
  // Lines without the separator are titles where they come first, but elsewhere speak for a single column.
  const auto first = std::ranges::find_if(chunk.records, [](const Record& it) { return it.field_count > 1; });
  const auto bare =
      std::count_if(first, chunk.records.end(), [](const Record& it) { return it.field_count == 1; });
  const bool stray = best.records == 1 && first - chunk.records.begin() > 1;
  return stray || static_cast<std::size_t>(bare) > best.records + 2 ? Agreement{} : best;
}

// One name above lines such as 12,5.
bool is_one_column_of_decimal_commas(const Chunk& chunk) {
  if (chunk.records.size() < 2 || chunk.records.front().field_count != 1) return false;
  return std::all_of(chunk.records.begin() + 1, chunk.records.end(), [&](const Record& record) {
    const auto is_number = [&](Field field) { return parse_plain_number(chunk.view(field)).has_value(); };
    return record.field_count <= 2 && std::ranges::all_of(chunk.fields_of(record), is_number);
  });
}

char find_separator(std::string_view head, Dialect dialect) {
  char best = ',';
  std::tuple<std::size_t, bool, std::size_t> best_rank;
  for (const char separator : {',', ';', '\t', '|'}) {
    if (head.find(separator) == std::string_view::npos) continue;
    dialect.separator = separator;
    const Chunk chunk = split_head(head, dialect);
    if (chunk.fields.size() > kMaxColumns && chunk.fault) return separator;  // to be refused as too wide
    const auto [records, width] = agreement(chunk);
    if (separator == ',' && (records == 0 || is_one_column_of_decimal_commas(chunk))) {
      best = head.find(';') == head.npos ? ';' : '\t';  // the commas are part of the text
      continue;
    }
    // Commas and bars are common within fields, so in a tie they give way.
    const std::tuple rank(records, separator == ';' || separator == '\t', width);
    if (records > 0 && rank > best_rank) std::tie(best, best_rank) = std::tie(separator, rank);
  }
  return best;
}

// A backslash before a quote that does not end its field.
bool has_backslash_escape(std::string_view head) {
  for (std::size_t at = head.find("\\\""); at != head.npos; at = head.find("\\\"", at + 1)) {
    if (at + 2 < head.size() && std::string_view(",;\t|\r\n\"").find(head[at + 2]) == head.npos) return true;
  }
  return false;
}

// Apostrophes quote only where every one that opens a field also closes one, which "'90s" does not.
bool has_single_quotes(std::string_view head, Dialect dialect) {
  if (head.find('\'') == head.npos) return false;
  const auto quoted_fields = [&](char quote) {
    dialect.quote = quote;
    const Chunk chunk = split_head(head, dialect);
    std::size_t count = 0;
    for (const Field field : chunk.fields) {
      if (chunk.view(field).starts_with(quote)) return std::size_t{0};
      count += field.begin > 0 && chunk.text[field.begin - 1] == quote ? 1 : 0;
    }
    return chunk.fault || (quote == '\'' && chunk.lines > 2 * chunk.records.size()) ? 0 : count;
  };
  return quoted_fields('"') == 0 && quoted_fields('\'') >= 2;
}

}  // namespace

Dialect find_dialect(std::string_view head, std::optional<char> separator) {
  Dialect dialect;
  dialect.separator = separator ? *separator : find_separator(head, dialect);
  if (has_backslash_escape(head)) {
    // In a file that doubles its quotes, such a backslash is plain text.
    const Dialect escaped{.separator = dialect.separator, .backslash = true};
    dialect.backslash = !split_head(head, escaped).fault && head.find("\\\"\"\"") == head.npos;
  }
  if (has_single_quotes(head, dialect)) dialect.quote = '\'';
  return dialect;
}

std::optional<char> declared_separator(std::string_view head) {
  if (head.starts_with('"')) head.remove_prefix(1);
  constexpr std::string_view kKey = "sep=";
  if (head.size() <= kKey.size() || level_key(head.substr(0, kKey.size())) != kKey) return std::nullopt;
  const char separator = head[kKey.size()];
  if (std::string_view(",;\t| :^~").find(separator) == head.npos) return std::nullopt;
  return separator;
}

std::string name_of_separator(char separator) {
  switch (separator) {
    case ',':
      return "commas";
    case ';':
      return "semicolons";
    case '\t':
      return "tabs";
    case '|':
      return "bars";
    default:
      return quote(std::string_view(&separator, 1));
  }
}

}  // namespace hornbeam::csv
