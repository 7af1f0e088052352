#include "io/csv/chunk.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "data/limits.h"
#include "hornbeam/text.h"
#include "io/csv/marks.h"

namespace hornbeam::csv {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

bool is_escape(std::string_view text, std::size_t at, const Dialect& dialect) {
  if (at + 1 >= text.size() || text[at + 1] != dialect.quote) return false;
  return text[at] == dialect.quote || (dialect.backslash && text[at] == '\\');
}

struct Closing {
  std::size_t place = kNone;
  bool escapes = false;
};

Closing find_closing(std::string_view text, std::size_t opening, const Dialect& dialect) {
  Closing closing;
  for (std::size_t at = text.find(dialect.quote, opening + 1); at != kNone;
       at = text.find(dialect.quote, at + 1)) {
    const bool after_backslash = dialect.backslash && text[at - 1] == '\\';
    if (!after_backslash && !is_escape(text, at, dialect)) return {at, closing.escapes};
    closing.escapes = true;
    if (!after_backslash) ++at;
  }
  return closing;
}

bool opens_field(std::string_view text, std::size_t quote, const Dialect& dialect) {
  while (quote > 0 && text[quote - 1] == ' ' && dialect.separator != ' ') --quote;
  return quote == 0 || text[quote - 1] == dialect.separator || is_line_end(text[quote - 1]);
}

class Splitter {
 public:
  Splitter(Chunk& chunk, std::size_t size, const Dialect& dialect)
      : chunk_(chunk), text_(chunk.text.data(), size), dialect_(dialect) {}

  // Returns the number of fields. The chunk's list may be longer, as it is not cleared between chunks.
  std::size_t run(std::size_t most_records) {
    static_assert(Chunk::kPadding >= Marks::kBlockBytes);
    Marks marks(text_, dialect_.separator, dialect_.quote);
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
      start = add_plain_fields(marks.take_plain(), start);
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
  std::size_t add_plain_fields(std::span<const std::uint32_t> ends, std::size_t start) {
    constexpr std::size_t kSpareFields = 512;
    if (fields_ + ends.size() >= chunk_.fields.size())
      chunk_.fields.resize(fields_ + ends.size() + kSpareFields);
    if (ends.empty()) return start;
    Field* out = chunk_.fields.data() + fields_;
    out[0] = {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(ends[0] - start)};
    for (std::size_t i = 1; i < ends.size(); ++i) out[i] = {ends[i - 1] + 1, ends[i] - ends[i - 1] - 1};
    fields_ += ends.size();
    return ends.back() + 1;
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

  void unescape(Field& field) {
    const std::string_view escaped = chunk_.view(field);
    field.size = 0;
    for (std::size_t at = 0; at < escaped.size(); ++at) {
      if (is_escape(escaped, at, dialect_)) ++at;
      chunk_.text[field.begin + field.size++] = escaped[at];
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

std::size_t last_record_end(std::string_view text, std::size_t limit, const Dialect& dialect) {
  std::size_t end = 0;
  for (std::size_t from = 0; from < limit;) {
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

std::optional<Fault> find_bad_bytes(std::string_view text) {
  constexpr std::uint64_t kHighBits = 0x8080808080808080;
  for (std::size_t at = 0; at < text.size();) {
    if (std::array<std::uint64_t, 4> words{}; at + sizeof(words) <= text.size()) {
      std::memcpy(words.data(), text.data() + at, sizeof(words));
      if (((words[0] | words[1] | words[2] | words[3]) & kHighBits) == 0) {
        at += sizeof(words);
        continue;
      }
    }
    while (at < text.size() && static_cast<signed char>(text[at]) >= 0) ++at;
    if (at == text.size()) break;
    utf8proc_int32_t code = 0;
    const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                                        static_cast<utf8proc_ssize_t>(text.size() - at), &code);
    if (bytes < 0) {
      const std::string_view before = text.substr(0, at);
      const auto line = std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
      return Fault{
          static_cast<std::uint32_t>(line),
          "is not UTF-8 text. If this is a CSV file, give its encoding, as in --encoding windows-1252 or "
          "--encoding utf-16; if it is a workbook or the like, export it as CSV."};
    }
    at += static_cast<std::size_t>(bytes);
  }
  return std::nullopt;
}

}  // namespace hornbeam::csv
