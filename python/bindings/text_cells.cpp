// Arrays of Python objects, NumPy's fixed-width text, and dictionaries.
#include <array>
#include <cmath>
#include <limits>

#include "hornbeam/dictionary.h"
#include "hornbeam/text.h"

#include "cells.h"

namespace hornbeam::python {
namespace {

enum CellType : unsigned {
  kMissing = 1,
  kWhole = 2,
  kLong = 4,
  kReal = 8,
  kBoolean = 16,
  kText = 32,
  kOther = 64
};

PyObject* object_at(const Buffer& cells, std::size_t row) {
  PyObject* cell = nullptr;
  std::memcpy(static_cast<void*>(&cell), cells.item(row), sizeof(PyObject*));
  return cell != nullptr ? cell : Py_None;
}

CellType type_of(PyObject* cell) {
  if (PyUnicode_Check(cell)) return kText;
  if (cell == Py_None) return kMissing;
  if (PyBool_Check(cell)) return kBoolean;
  if (PyLong_Check(cell)) {
    int overflow = 0;
    const auto value = static_cast<double>(PyLong_AsLongLongAndOverflow(cell, &overflow));
    if (overflow != 0) return kOther;
    return std::abs(value) < kLargestExactWhole ? kWhole : kLong;
  }
  if (PyFloat_Check(cell)) return std::isnan(PyFloat_AS_DOUBLE(cell)) ? kMissing : kReal;
  return kOther;
}

std::string_view utf8_of(PyObject* text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text, &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<std::size_t>(size)};
}

template <class T, class Convert>
std::vector<T> convert_each(const Buffer& cells, Convert convert) {
  std::vector<T> values(cells.size(0));
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = convert(object_at(cells, row));
  return values;
}

double number_of(PyObject* cell) {
  if (cell == Py_None) return std::numeric_limits<double>::quiet_NaN();
  return PyLong_Check(cell) ? PyLong_AsDouble(cell) : PyFloat_AS_DOUBLE(cell);
}

std::int32_t truth_of(PyObject* cell) { return PyBool_Check(cell) ? cell == Py_True : -1; }

// Numbers among text are spelt as a CSV file would spell them.
std::int32_t code_of(PyObject* cell, Dictionary& coder) {
  switch (type_of(cell)) {
    case kText:
      return PyUnicode_GET_LENGTH(cell) == 0 ? -1 : coder.code_of(utf8_of(cell));
    case kWhole:
    case kLong:
      return coder.code_of(std::to_string(PyLong_AsLongLong(cell)));
    case kReal:
      return coder.code_of(format_number(PyFloat_AS_DOUBLE(cell)));
    case kBoolean:
      return coder.code_of(cell == Py_True ? "True" : "False");
    default:
      return -1;
  }
}

Column text_column(const Buffer& cells) {
  Dictionary coder;
  // Parsers share one object among equal texts, so the address alone usually gives the code.
  std::array<std::pair<PyObject*, std::int32_t>, 256> recent{};
  auto codes = convert_each<std::int32_t>(cells, [&](PyObject* cell) {
    auto& [object, code] = recent[reinterpret_cast<std::uintptr_t>(cell) * 0x9E3779B97F4A7C15 >> 56];
    if (object != cell) {
      object = cell;
      code = code_of(cell, coder);
    }
    return code;
  });
  return Column::categories({}, std::move(codes), coder.take_texts());
}

std::string decode(const std::string& bytes, bool wide) {
  const auto size = static_cast<Py_ssize_t>(bytes.size());
  const nb::object text =
      nb::steal(wide ? PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, bytes.data(), size / 4)
                     : PyUnicode_DecodeUTF8(bytes.data(), size, nullptr));
  if (!text) throw nb::python_error();
  std::string_view padded = utf8_of(text.ptr());
  return std::string(padded.substr(0, padded.find_last_not_of('\0') + 1));
}

// Copies only the entries that are in use: one row to score may come with thousands of others.
void append_codes(const DictionaryPart& part, Dictionary& coder, std::vector<std::int32_t>& codes) {
  constexpr std::int32_t kUnseen = -2;
  const Column& entries = part.entries.column;
  const auto levels = std::get<Strided<std::int32_t>>(entries.cells);
  std::vector<std::int32_t> code_of_entry(entries.rows, kUnseen);
  const auto code_at = [&](std::size_t entry) {
    std::int32_t& code = code_of_entry.at(entry);
    if (code != kUnseen) return code;
    const bool missing = levels[entry] < 0;
    return code = missing ? -1 : coder.code_of(entries.levels[static_cast<std::size_t>(levels[entry])]);
  };
  std::array<double, 512> block;
  for (std::size_t begin = 0; begin < part.positions.rows; begin += block.size()) {
    const std::span<double> read(block.data(), std::min(block.size(), part.positions.rows - begin));
    part.positions.read(begin, read);
    for (const double at : read) codes.push_back(at >= 0 ? code_at(static_cast<std::size_t>(at)) : -1);
  }
}

}  // namespace

SourceColumn dictionary_entries(const Column& values) {
  if (values.kind == ColumnKind::category) return {values};
  return {.column = as_categories(values), .coded_numbers = values.kind == ColumnKind::number};
}

SourceColumn dictionary_column(const std::vector<DictionaryPart>& parts) {
  Dictionary coder;
  std::vector<std::int32_t> codes;
  for (const DictionaryPart& part : parts) append_codes(part, coder, codes);
  return {.column = Column::categories({}, std::move(codes), coder.take_texts()),
          .coded_numbers = !parts.empty() && parts[0].entries.coded_numbers};
}

std::optional<SourceColumn> object_column(nb::handle array) {
  const Buffer cells(array);
  unsigned types = 0;
  for (std::size_t row = 0; row < cells.size(0); ++row) types |= type_of(object_at(cells, row));
  const auto only = [&](unsigned allowed) { return (types & ~allowed) == 0; };

  if ((types & kOther) != 0) return std::nullopt;
  if (only(kWhole | kLong))
    return SourceColumn{owning_column(convert_each<std::int64_t>(cells, PyLong_AsLongLong))};
  if (only(kWhole | kReal | kMissing)) {
    return SourceColumn{owning_column(convert_each<double>(cells, number_of))};
  }
  if (only(kBoolean | kMissing)) {
    return SourceColumn{boolean_column(convert_each<std::int32_t>(cells, truth_of))};
  }
  return SourceColumn{text_column(cells), true};
}

SourceColumn fixed_text_column(nb::handle array) {
  const Buffer cells(array);
  Dictionary coder;
  std::vector<std::int32_t> codes(cells.size(0));
  const std::string empty(cells.item_size(), '\0');
  for (std::size_t row = 0; row < codes.size(); ++row) {
    const std::string_view padded(cells.item(row), cells.item_size());
    codes[row] = padded.empty() || (padded[0] == '\0' && padded == empty) ? -1 : coder.code_of(padded);
  }
  std::vector<std::string> levels = coder.take_texts();
  for (std::string& level : levels) level = decode(level, cells.format().ends_with('w'));
  return {Column::categories({}, std::move(codes), std::move(levels)), true};
}

}  // namespace hornbeam::python
