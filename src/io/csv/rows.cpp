#include "io/csv/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "data/number_text.h"
#include "hornbeam/text.h"
#include "io/csv/dialect.h"
#include "io/csv/totals.h"

namespace hornbeam::csv {
namespace {

using Reason = Skipped::Reason;

bool is_blank(const Chunk& chunk, std::span<const Field> fields) {
  return std::ranges::all_of(fields, [&](Field field) {
    const std::string_view text = chunk.view(field);
    return text.empty() || (static_cast<signed char>(text.front()) <= ' ' && trim(text).empty());
  });
}

bool repeats_header(const Chunk& chunk, std::span<const Field> fields, const Layout& layout) {
  const std::size_t width = layout.header.size();
  return width > 1 && fields.size() >= width &&
         std::ranges::equal(fields.first(width), layout.header, {},
                            [&](Field field) { return chunk.view(field); });
}

// A row of totals may end at its last number.
void pad_last_row(Chunk& chunk, std::size_t width) {
  Record& record = chunk.records.back();
  if (record.field_count >= width) return;
  chunk.fields.resize(record.first_field + record.field_count);
  chunk.fields.resize(record.first_field + width);
  record.field_count = static_cast<std::uint32_t>(width);
}

// "Source: ...", "(60 rows)" or a code fence, alone on its line. A row that was cut short is not a note.
bool is_note(const Chunk& chunk, const Layout& layout) {
  const auto fields = chunk.fields_of(chunk.records.back());
  const std::string_view text = trim(chunk.view(fields.front()));
  if (!is_blank(chunk, fields.subspan(1))) return false;
  if (text == "```" || text == "\x1a") return true;
  if (layout.width() == 1 || spells_no_value(text)) return false;
  if (text.find(": ") != std::string_view::npos) return true;
  const bool sentence = std::ranges::count(text, ' ') >= 2;
  return fields.size() == 1 &&
         (sentence || text.starts_with('(') || text.starts_with('#') || text.starts_with('*'));
}

void drop_footer(Chunk& chunk, const Layout& layout, std::vector<Skipped>& skipped) {
  constexpr int kMostFooterLines = 20;
  for (int i = 0; i < kMostFooterLines && !chunk.records.empty(); ++i) {
    if (is_blank(chunk, chunk.fields_of(chunk.records.back()))) return;
    if (find_total_label(chunk, chunk.records.back())) pad_last_row(chunk, layout.width());
    if (!is_note(chunk, layout)) return;
    skipped.push_back({Reason::note, chunk.records.back().line});
    chunk.records.pop_back();
  }
}

// Editors leave empty lines at a file's end, and spreadsheets runs of empty rows. One such row, or a quoted
// empty cell, was written on purpose.
std::size_t padding_rows(const Chunk& chunk, const Layout& layout) {
  const auto is_padding = [&](const Record& record) {
    return is_blank(chunk, chunk.fields_of(record)) &&
           (layout.width() > 1 || chunk.text[record.begin] != layout.dialect.quote);
  };
  const auto last = chunk.records.rbegin();
  const auto count =
      static_cast<std::size_t>(std::find_if_not(last, chunk.records.rend(), is_padding) - last);
  return count == 1 && layout.width() > 1 ? 0 : count;
}

Fault ragged(const Record& record, const Layout& layout) {
  return {record.line,
          fmt::format(
              "has {}, but {} has {}. Fields are taken to be separated by {} (see --separator){}.",
              counted(record.field_count, "field"), layout.header.empty() ? "the first row" : "the header",
              layout.width(), name_of_separator(layout.dialect.separator),
              record.field_count > layout.width() ? ", so one that holds them must be in quotes" : "")};
}

// Most chunks hold nothing but rows, which the rows' lengths and first fields show at a glance.
bool has_only_rows(const Chunk& chunk, const Layout& layout) {
  const std::size_t width = layout.width();
  const std::string_view first_name = layout.header.empty() ? "" : std::string_view(layout.header.front());
  return std::ranges::all_of(chunk.records, [&](const Record& record) {
    const std::string_view text = chunk.view(chunk.fields[record.first_field]);
    return record.field_count == width && !text.empty() && static_cast<signed char>(text.front()) > ' ' &&
           (first_name.empty() || text.front() != first_name.front() || text != first_name);
  });
}

}  // namespace

std::vector<Skipped> keep_rows(Chunk& chunk, const Layout& layout) {
  std::vector<Skipped> skipped;
  if (!chunk.last && has_only_rows(chunk, layout)) return skipped;
  const auto skip = [&](Reason reason, const Record& record) { skipped.push_back({reason, record.line}); };
  const Record* padding =
      chunk.records.data() + chunk.records.size() - (chunk.last ? padding_rows(chunk, layout) : 0);
  std::erase_if(chunk.records, [&](const Record& record) {
    const auto fields = chunk.fields_of(record);
    if (!is_blank(chunk, fields)) {
      const bool header = repeats_header(chunk, fields, layout);
      if (header) skip(Reason::header, record);
      return header;
    }
    if (layout.rows_can_be_empty && fields.size() >= layout.width() && &record < padding) return false;
    if (fields.size() > 1) skip(Reason::empty_row, record);
    return true;
  });
  if (chunk.last && !chunk.fault) drop_footer(chunk, layout, skipped);
  const auto misfit = std::ranges::find_if(chunk.records, [&](const Record& record) {
    if (record.field_count == layout.width()) return false;
    return record.field_count < layout.width() ||
           !is_blank(chunk, chunk.fields_of(record).subspan(layout.width()));
  });
  if (misfit != chunk.records.end()) chunk.fault = ragged(*misfit, layout);
  return skipped;
}

}  // namespace hornbeam::csv
