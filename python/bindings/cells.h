// Columns out of Python's memory. Numbers are borrowed where the core can read them in place. Text becomes
// codes and levels in one pass, with no Python object made along the way.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/table.h"

namespace hornbeam::python {

namespace nb = nanobind;

// A column on its way into a table.
struct SourceColumn {
  Column column;
  // True for text that nobody declared to be categories, and that may yet prove to hold numbers or dates.
  bool plain_text = false;
  // True for categories whose levels spell numbers, which as labels are numbers.
  bool coded_numbers = false;
};

// A view of an array through the buffer protocol, which keeps the array alive and in place. The last table
// to hold one may die on any thread.
class Buffer {
 public:
  explicit Buffer(nb::handle array, bool writable = false) {
    if (PyObject_GetBuffer(array.ptr(), &view_, writable ? PyBUF_RECORDS : PyBUF_RECORDS_RO) != 0) {
      throw nb::python_error();
    }
  }
  ~Buffer() {
    const nb::gil_scoped_acquire acquired;
    PyBuffer_Release(&view_);
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  int dimensions() const { return view_.ndim; }
  std::size_t size(int axis) const { return static_cast<std::size_t>(view_.shape[axis]); }
  std::ptrdiff_t stride(int axis) const { return view_.strides[axis]; }  // in bytes
  std::size_t item_size() const { return static_cast<std::size_t>(view_.itemsize); }
  std::string_view format() const { return view_.format; }
  char* data() const { return static_cast<char*>(view_.buf); }
  // The address of an item along the first axis.
  char* item(std::size_t index) const { return data() + static_cast<std::ptrdiff_t>(index) * stride(0); }

 private:
  Py_buffer view_{};
};

// A column that owns its numbers.
template <class T>
Column owning_column(std::vector<T> values, ColumnKind kind = ColumnKind::number) {
  const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
  return {.kind = kind, .rows = owner->size(), .cells = Strided<T>{owner->data()}, .owner = owner};
}

// Booleans are categories, as they are in a CSV file.
inline Column boolean_column(std::vector<std::int32_t> codes) {
  return Column::categories({}, std::move(codes), {"False", "True"});
}

// Whole numbers that a double would merge may be ids. Where they cannot stay integers, because some are
// missing or unsigned, they travel as text, which is exact until the column proves to hold numbers.
constexpr double kLargestExactWhole = 0x1p53;

// One instant gives one double in whatever unit it is counted.
inline double seconds_of(std::int64_t ticks, std::int64_t ticks_per_second) {
  const std::int64_t whole = ticks / ticks_per_second;
  return static_cast<double>(whole) +
         static_cast<double>(ticks % ticks_per_second) / static_cast<double>(ticks_per_second);
}

// The values of a categorical type, which may be of any kind, spelt as levels.
SourceColumn dictionary_entries(const Column& values);

// Rows given as positions among such entries. NaN or a negative position is missing.
struct DictionaryPart {
  const Column& positions;
  const SourceColumn& entries;
};
SourceColumn dictionary_column(const std::vector<DictionaryPart>& parts);

// Each takes an array of one dimension.
// Nothing where a cell is other than a str, float, int, bool or None.
std::optional<SourceColumn> object_column(nb::handle array);
// NumPy's fixed-width text or bytes.
SourceColumn fixed_text_column(nb::handle array);

}  // namespace hornbeam::python
