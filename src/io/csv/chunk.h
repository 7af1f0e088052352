// A chunk is a stretch of a file that holds whole records, and so can be split into fields by itself. A
// record is one line, or more where a quoted field has line breaks.
//
// A quote opens a quoted field only at the field's start, so 5" in the middle of one is plain text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hornbeam::csv {

struct Dialect {
  char separator = ',';
  char quote = '"';
  bool backslash = false;   // \" stands for a quote within quotes, as "" always does
  bool one_column = false;  // so an empty line is a record
};

struct Field {
  std::uint32_t begin;  // not set by default, as arrays of fields are made for every few cells
  std::uint32_t size;
};

struct Record {
  std::uint32_t first_field = 0;
  std::uint32_t field_count = 0;
  std::uint32_t line = 0;   // counted from 0 at the chunk's start
  std::uint32_t begin = 0;  // in bytes
};

// Only the reader knows which line of the file a chunk starts on, so faults wait for it.
struct Fault {
  std::uint32_t line = 0;
  std::string problem;  // follows "line 12 of credit.csv"
};

// Aligned, so that the chunks of two threads share no cache line.
struct alignas(128) Chunk {
  // Readable bytes follow the text, so that a vector load may start anywhere in a field.
  static constexpr std::size_t kPadding = 128;

  std::string text;
  bool last = false;
  std::vector<Field> fields;
  std::vector<Record> records;
  std::uint32_t lines = 0;  // that were split, which is all unless there is a fault
  std::size_t bytes = 0;    // of those lines
  std::optional<Fault> fault;

  // Finds the records, up to any fault. Pads the text, and undoes its escapes in place.
  void split(const Dialect& dialect, std::size_t most_records = SIZE_MAX);

  std::string_view view(Field field) const { return {text.data() + field.begin, field.size}; }
  std::span<const Field> fields_of(const Record& record) const {
    return std::span(fields).subspan(record.first_field, record.field_count);
  }
};

// The end of the last record that ends before `limit`, or 0. The text starts at a record, and is longer than
// `limit`.
std::size_t last_record_end(std::string_view text, std::size_t limit, const Dialect& dialect);

// For bytes that are not UTF-8.
std::optional<Fault> find_bad_bytes(std::string_view text);

}  // namespace hornbeam::csv
