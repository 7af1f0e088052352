// One Arrow column, of any flat type and in any number of chunks, as a column of ours.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <deque>
#include <limits>
#include <string_view>

#include "hornbeam/dictionary.h"
#include "hornbeam/text.h"

#include "arrow.h"

namespace hornbeam::python {
namespace {

using Chunks = std::vector<ArrowChunk>;
using Owner = std::shared_ptr<const void>;
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// Buffers need not be aligned.
template <class T>
T item(const void* buffer, std::int64_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + index * std::int64_t{sizeof(T)}, sizeof(T));
  return value;
}

bool bit(const void* buffer, std::int64_t index) {
  return (item<std::uint8_t>(buffer, index / 8) >> index % 8 & 1) != 0;
}

bool has_nulls(const ArrowChunk& chunk) {
  return chunk.array->null_count != 0 && chunk.array->buffers[0] != nullptr;
}

std::size_t row_count(const Chunks& chunks) {
  std::int64_t rows = 0;
  for (const ArrowChunk& chunk : chunks) rows += chunk.length;
  return static_cast<std::size_t>(rows);
}

// read(array, index) for each row that is not null.
template <class Out, class Read>
std::vector<Out> read_each(const Chunks& chunks, Out missing, Read read) {
  std::vector<Out> values(row_count(chunks));
  Out* out = values.data();
  for (const ArrowChunk& chunk : chunks) {
    const ArrowArray& array = *chunk.array;
    const void* valid = has_nulls(chunk) ? array.buffers[0] : nullptr;
    for (std::int64_t at = chunk.first; at < chunk.first + chunk.length; ++at) {
      *out++ = valid == nullptr || bit(valid, at) ? read(array, at) : missing;
    }
  }
  return values;
}

template <class T, class Convert>
Column converted(const Chunks& chunks, Convert convert, ColumnKind kind = ColumnKind::number) {
  const auto read = [&](const ArrowArray& array, std::int64_t at) {
    return convert(item<T>(array.buffers[1], at));
  };
  return owning_column(read_each(chunks, kNaN, read), kind);
}

template <class TextAt>
SourceColumn texts(const Chunks& chunks, TextAt text_at) {
  Dictionary coder;
  auto codes = read_each(chunks, std::int32_t{-1}, [&](const ArrowArray& array, std::int64_t at) {
    const auto text = text_at(array, at);
    return text.empty() ? -1 : coder.code_of(text);
  });
  return {Column::categories({}, std::move(codes), coder.take_texts()), true};
}

template <class T>
T number_at(const ArrowArray& array, std::int64_t at) {
  return item<T>(array.buffers[1], at);
}

template <class T>
Column numbers(const Chunks& chunks, const Owner& owner) {
  if constexpr (std::is_constructible_v<Cells, Strided<T>>) {
    if (std::ranges::none_of(chunks, has_nulls)) {
      const T* cells = chunks.size() == 1 ? static_cast<const T*>(chunks[0].array->buffers[1]) : nullptr;
      if (cells == nullptr || reinterpret_cast<std::uintptr_t>(cells) % alignof(T) != 0) {
        return owning_column(read_each(chunks, T{}, number_at<T>));
      }
      return {.rows = row_count(chunks), .cells = Strided<T>{cells + chunks[0].first}, .owner = owner};
    }
  }
  return converted<T>(chunks, [](T value) { return static_cast<double>(value); });
}

template <class T>
SourceColumn long_wholes(const Chunks& chunks, const Owner& owner) {
  Column column = numbers<T>(chunks, owner);
  const auto* doubles = std::get_if<Strided<double>>(&column.cells);
  const auto inexact = [](double value) { return std::abs(value) >= kLargestExactWhole; };
  if (doubles == nullptr || std::none_of(doubles->data, doubles->data + column.rows, inexact)) {
    return {std::move(column)};
  }
  return texts(chunks, [](const ArrowArray& array, std::int64_t at) {
    return std::to_string(number_at<T>(array, at));
  });
}

double half_to_double(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? std::numeric_limits<double>::infinity() : kNaN;
  return bits >> 15 != 0 ? -size : size;
}

// The format is "d:precision,scale", then ",bits" unless they are 128.
std::optional<Column> decimals(std::string_view format, const Chunks& chunks) {
  int scale = 0;
  const char* end = std::to_address(format.end());
  const std::string_view bits(std::from_chars(&format[format.find(',') + 1], end, scale).ptr, end);
  const long double power = std::pow(10.0L, scale);
  const auto convert = [&](auto digits) {
    // One rounding where both are exact as doubles, which gives the number that the decimal text reads as.
    const auto wide = static_cast<long double>(digits);
    if (std::abs(wide) < 0x1p53 && scale >= 0) return static_cast<double>(wide) / static_cast<double>(power);
    return static_cast<double>(wide / power);
  };
  if (bits == ",32") return converted<std::int32_t>(chunks, convert);
  if (bits == ",64") return converted<std::int64_t>(chunks, convert);
  if (bits.empty() || bits == ",128") return converted<__int128>(chunks, convert);
  return std::nullopt;
}

// "td" is a date, "ts" a timestamp (in UTC, whatever its zone), "tt" a time of day and "tD" a duration.
std::optional<Column> times(std::string_view format, const Chunks& chunks) {
  if (format == "tdD") {
    return converted<std::int32_t>(
        chunks, [](std::int32_t days) { return days * 86400.0; }, ColumnKind::date);
  }
  const std::size_t unit = std::string_view("smun").find(format[2]);
  if (unit == std::string_view::npos || format[1] == 'i') return std::nullopt;
  const auto per_second = static_cast<std::int64_t>(std::pow(1000, unit));
  const double origin = format[1] == 't' ? kTimeOfDayOrigin : 0;
  const ColumnKind kind = format[1] == 'D' ? ColumnKind::number : ColumnKind::date;
  const auto convert = [&](std::int64_t ticks) { return origin + seconds_of(ticks, per_second); };
  if (format == "tts" || format == "ttm") return converted<std::int32_t>(chunks, convert, kind);
  return converted<std::int64_t>(chunks, convert, kind);
}

template <class Offset>
constexpr auto kTextAt = [](const ArrowArray& array, std::int64_t at) -> std::string_view {
  const auto* bytes = static_cast<const char*>(array.buffers[2]);
  return {bytes + item<Offset>(array.buffers[1], at), bytes + item<Offset>(array.buffers[1], at + 1)};
};

// A view is a length, then up to twelve bytes of text, or else a prefix, a buffer's number and an offset.
constexpr auto kViewedTextAt = [](const ArrowArray& array, std::int64_t at) -> std::string_view {
  const char* view = static_cast<const char*>(array.buffers[1]) + 16 * at;
  const auto size = item<std::uint32_t>(view, 0);
  if (size <= 12) return {view + 4, size};
  const auto* bytes = static_cast<const char*>(array.buffers[2 + item<std::int32_t>(view, 2)]);
  return {bytes + item<std::int32_t>(view, 3), size};
};

// The entries that are worth reading. Where there are far more entries than rows, that is one for each row,
// and the positions change to match.
Chunks entries_for(const ArrowArray& dictionary, Column& positions) {
  if (dictionary.length <= 4 * static_cast<std::int64_t>(positions.rows)) {
    return {{&dictionary, dictionary.offset, dictionary.length}};
  }
  std::vector<double> chosen(positions.rows);
  positions.read(0, chosen);
  Chunks entries;
  for (double& at : chosen) {
    if (std::isnan(at)) continue;
    entries.push_back({&dictionary, dictionary.offset + static_cast<std::int64_t>(at), 1});
    at = static_cast<double>(entries.size() - 1);
  }
  positions = owning_column(std::move(chosen));
  return entries;
}

// Each chunk has a dictionary of its own.
std::optional<SourceColumn> dictionaries(const ArrowSchema& type, const Chunks& chunks) {
  ArrowSchema position_type = type;
  position_type.dictionary = nullptr;
  std::deque<SourceColumn> kept;
  std::vector<DictionaryPart> parts;
  for (const ArrowChunk& chunk : chunks) {
    Column& positions = kept.emplace_back(arrow_column(position_type, {chunk}, nullptr).value()).column;
    auto entries = arrow_column(*type.dictionary, entries_for(*chunk.array->dictionary, positions), nullptr);
    if (!entries) return std::nullopt;
    parts.push_back({positions, kept.emplace_back(dictionary_entries(entries->column))});
  }
  return dictionary_column(parts);
}

std::optional<Column> primitives(char format, const Chunks& chunks, const Owner& owner) {
  const auto truth = [](const ArrowArray& array, std::int64_t at) { return bit(array.buffers[1], at); };
  switch (format) {
    case 'n':
      return owning_column(std::vector<double>(row_count(chunks), kNaN));
    case 'b':
      return boolean_column(read_each(chunks, std::int32_t{-1}, truth));
    case 'c':
      return numbers<std::int8_t>(chunks, owner);
    case 'C':
      return numbers<std::uint8_t>(chunks, owner);
    case 's':
      return numbers<std::int16_t>(chunks, owner);
    case 'S':
      return numbers<std::uint16_t>(chunks, owner);
    case 'i':
      return numbers<std::int32_t>(chunks, owner);
    case 'I':
      return numbers<std::uint32_t>(chunks, owner);
    case 'e':
      return converted<std::uint16_t>(chunks, half_to_double);
    case 'f':
      return numbers<float>(chunks, owner);
    case 'g':
      return numbers<double>(chunks, owner);
    default:
      return std::nullopt;
  }
}

std::optional<Column> typed_column(const ArrowSchema& type, const Chunks& chunks, const Owner& owner) {
  const std::string_view format = type.format;
  if (format.size() == 1) return primitives(format[0], chunks, owner);
  if (format.starts_with("d:")) return decimals(format, chunks);
  if (format.size() >= 3 && format[0] == 't') return times(format, chunks);
  return std::nullopt;
}

}  // namespace

std::optional<SourceColumn> arrow_column(const ArrowSchema& type, const std::vector<ArrowChunk>& chunks,
                                         const std::shared_ptr<const void>& owner) {
  const std::string_view format = type.format;
  if (type.dictionary != nullptr) return dictionaries(type, chunks);
  if (format == "u") return texts(chunks, kTextAt<std::int32_t>);
  if (format == "U") return texts(chunks, kTextAt<std::int64_t>);
  if (format == "vu") return texts(chunks, kViewedTextAt);
  if (format == "l") return long_wholes<std::int64_t>(chunks, owner);
  if (format == "L") return long_wholes<std::uint64_t>(chunks, owner);
  std::optional<Column> column = typed_column(type, chunks, owner);
  if (!column) return std::nullopt;
  return SourceColumn{std::move(*column)};
}

}  // namespace hornbeam::python
