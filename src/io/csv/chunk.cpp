#include "io/csv/chunk.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <cstring>

#include "data/limits.h"
#include "hornbeam/text.h"
#include "io/csv/marks.h"

namespace hornbeam::csv {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

struct Closing {
  std::size_t place = kNone;
  bool escapes = false;
};

Closing find_closing(std::string_view text, std::size_t opening, const Dialect& dialect) {
  Closing closing;
  for (std::size_t at = text.find(dialect.quote, opening + 1); at != kNone;
       at = text.find(dialect.quote, at + 1)) {
    const bool after_backslash = dialect.backslash && text[at - 1] == '\\';
    if (!after_backslash && (at + 1 == text.size() || text[at + 1] != dialect.quote))
      return {at, closing.escapes};
    closing.escapes = true;
    if (!after_backslash) ++at;
  }
  return closing;
}

bool opens_field(std::string_view text, std::size_t quote, const Dialect& dialect) {
  while (quote > 0 && text[quote - 1] == ' ' && dialect.separator != ' ') --quote;
  return quote == 0 || text[quote - 1] == dialect.separator || is_line_end(text[quote - 1]);
}

// Takes a place `from` that is outside quotes.
std::size_t last_end_after(std::string_view text, std::size_t from, std::size_t limit,
                           const Dialect& dialect) {
  std::size_t end = 0;
  while (from < limit) {
    const std::size_t quote = std::min(text.substr(0, limit).find(dialect.quote, from), limit);
    std::size_t after = quote;
    while (after > from && !is_line_end(text[after - 1])) --after;
    if (after > from) end = after;
    if (quote == limit) break;
    const std::size_t passed =
        opens_field(text, quote, dialect) ? find_closing(text, quote, dialect).place : quote;
    from = std::min(passed, limit) + 1;
  }
  return end > 0 && text[end - 1] == '\r' && text[end] == '\n' ? end + 1 : end;
}

class Splitter {
 public:
  Splitter(Chunk& chunk, std::size_t size, const Dialect& dialect)
      : chunk_(chunk), text_(chunk.text.data(), size), dialect_(dialect) {}

  // Returns the number of fields. The chunk's list may be longer, as it is not cleared between chunks.
  std::size_t run(std::size_t most_records) {
    static_assert(Chunk::kPadding > Marks::kBlockBytes);
    Marks marks(text_, dialect_);
    for (std::size_t start = 0; start < text_.size() && chunk_.records.size() < most_records;) {
      const std::size_t first_field = fields_;
      const std::uint32_t line = chunk_.lines;
      const std::size_t end = split_record(marks, start);
      const Record record{static_cast<std::uint32_t>(first_field),
                          static_cast<std::uint32_t>(fields_ - first_field), line,
                          static_cast<std::uint32_t>(start)};
      if (end - start > kMaxColumns && !chunk_.fault) check_sizes(record);
      if (chunk_.fault) {
        chunk_.lines = line;
        break;
      }
      if (end > start || dialect_.one_column) chunk_.records.emplace_back() = record;
      ++chunk_.lines;
      start = 1 + (text_[end] == '\r' && text_[end + 1] == '\n' ? marks.next() : end);
      chunk_.bytes = start;
    }
    return fields_;
  }

 private:
  // Returns the place of the record's line end.
  std::size_t split_record(Marks& marks, std::size_t start) {
    const char* text = text_.data();
    for (const std::size_t most_fields = fields_ + kMaxColumns; fields_ <= most_fields;) {
      start = add_plain_fields(marks, start);
      std::size_t end = marks.next();
      Field& field = chunk_.fields[fields_++];
      field = {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(end - start)};
      if (text[start] == dialect_.quote || text[start] == ' ') end = unquote(marks, field);
      if (text[end] != dialect_.separator || chunk_.fault) return end;
      start = end + 1;
    }
    return start;
  }

  // Leaves room for one more field, and returns where that starts.
  std::size_t add_plain_fields(Marks& marks, std::size_t start) {
    constexpr std::size_t kSpareFields = 512;
    const std::span<const std::uint32_t> ends = marks.before_stop();
    if (fields_ + ends.size() >= chunk_.fields.size())
      chunk_.fields.resize(fields_ + ends.size() + kSpareFields);
    if (ends.empty()) return start;
    Field* out = chunk_.fields.data() + fields_;
    out[0] = {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(ends[0] - start)};
    for (std::size_t i = 1; i < ends.size(); ++i) out[i] = {ends[i - 1] + 1, ends[i] - ends[i - 1] - 1};
    const std::size_t count = marks.has_quotes() ? strip_quotes({out, ends.size()}) : ends.size();
    marks.skip(count);
    fields_ += count;
    return count == 0 ? start : ends[count - 1] + 1;
  }

  // Returns how many of the fields come before one with a quote at one end only.
  std::size_t strip_quotes(std::span<Field> fields) const {
    const char* text = text_.data();
    const char quote = dialect_.quote;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const auto [begin, size] = fields[i];
      if (size == 0) continue;
      const bool opens = text[begin] == quote;
      if (opens != (text[begin + size - 1] == quote) || (opens && size == 1)) return i;
      if (opens) fields[i] = {begin + 1, size - 2};
    }
    return fields.size();
  }

  // Takes a field up to its first mark, and returns the mark that really ends it.
  std::size_t unquote(Marks& marks, Field& field) {
    std::size_t end = field.begin + field.size;
    std::size_t opening = field.begin;
    while (opening < end && text_[opening] == ' ') ++opening;
    if (text_[opening] != dialect_.quote) return end;
    const std::uint32_t line = chunk_.lines;
    const auto [closing, escapes] = find_closing(text_, opening, dialect_);
    for (; closing != kNone && end < closing; end = marks.next())
      chunk_.lines += text_[end] == '\n' || (text_[end] == '\r' && text_[end + 1] != '\n') ? 1 : 0;
    if (closing != kNone &&
        (end == closing + 1 || trim(text_.substr(closing + 1, end - closing - 1)).empty())) {
      field = {static_cast<std::uint32_t>(opening + 1), static_cast<std::uint32_t>(closing - opening - 1)};
      if (escapes) unescape(field);
    } else if (closing != kNone && line == chunk_.lines) {
      field.size = static_cast<std::uint32_t>(end - field.begin);  // as in: "Bob" Smith
    } else {
      chunk_.fault = Fault{line, "opens a quote that is not closed at the end of a field."};
    }
    return end;
  }

  // Within a closed field, every quote is part of an escape of two characters.
  void unescape(Field& field) {
    const std::string_view escaped = chunk_.view(field);
    char* out = chunk_.text.data() + field.begin;
    field.size = 0;
    for (std::size_t from = 0; from < escaped.size();) {
      const std::size_t quote = std::min(escaped.find(dialect_.quote, from), escaped.size());
      const bool backslash =
          dialect_.backslash && quote > from && quote < escaped.size() && escaped[quote - 1] == '\\';
      const std::size_t kept = quote - from - (backslash ? 1 : 0);
      std::memmove(out + field.size, escaped.data() + from, kept);
      field.size += static_cast<std::uint32_t>(kept);
      if (quote < escaped.size()) out[field.size++] = dialect_.quote;
      from = quote + (backslash ? 1 : 2);
    }
  }

  void check_sizes(const Record& record) {
    static_assert(kMaxFieldBytes >= kMaxColumns, "a shorter record is not checked");
    const auto fields = chunk_.fields_of(record);
    if (fields.size() > kMaxColumns) {
      chunk_.fault = Fault{
          record.line, fmt::format("has more than {}, which is the limit.", counted(kMaxColumns, "field"))};
    } else if (std::ranges::any_of(fields, [](Field field) { return field.size > kMaxFieldBytes; })) {
      chunk_.fault = Fault{record.line,
                           fmt::format("has a field longer than the limit of {} MB.", kMaxFieldBytes >> 20)};
    }
  }

  Chunk& chunk_;
  std::string_view text_;  // ends with a line feed
  Dialect dialect_;
  std::size_t fields_ = 0;
};

}  // namespace

void Chunk::split(const Dialect& dialect, std::size_t most_records) {
  records.clear();
  lines = 0;
  bytes = 0;
  if (fault || text.empty()) return fields.clear();
  if (!text.ends_with('\n')) text += '\n';
  const std::size_t size = text.size();
  text.append(kPadding, '\0');
  fields.resize(Splitter(*this, size, dialect).run(most_records));
}

// Only one thread at a time can do this, so it starts near the limit if it can. A lone quote straight after a
// word either closes a field or is text, and either way what follows it is outside quotes.
std::size_t last_record_end(std::string_view text, std::size_t limit, const Dialect& dialect) {
  constexpr std::size_t kNear = 4096;
  const std::string_view searched = text.substr(0, limit);
  for (std::size_t at = searched.find(dialect.quote, std::max(limit, kNear + 1) - kNear); at != kNone;
       at = searched.find(dialect.quote, at + 1)) {
    const char before = text[at - 1];
    if (before == dialect.quote || before == '\\' || text[at + 1] == dialect.quote ||
        opens_field(text, at, dialect))
      continue;
    if (const std::size_t end = last_end_after(text, at + 1, limit, dialect); end > 0) return end;
    break;
  }
  return last_end_after(text, 0, limit, dialect);
}

std::optional<Fault> find_bad_bytes(std::string_view text) {
  const simdutf::result result = simdutf::validate_utf8_with_errors(text.data(), text.size());
  if (result.error == simdutf::SUCCESS) return std::nullopt;
  const std::string_view before = text.substr(0, result.count);
  const auto line = std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
  return Fault{
      static_cast<std::uint32_t>(line),
      "is not UTF-8 text. If this is a CSV file, give its encoding, as in --encoding windows-1252 or "
      "--encoding utf-16; if it is a workbook or the like, export it as CSV."};
}

}  // namespace hornbeam::csv
