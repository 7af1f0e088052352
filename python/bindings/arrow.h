// Arrow's C data and stream interfaces, through which pyarrow, Polars, DuckDB and pandas' text columns hand
// over their memory. The three structures are laid out as Arrow's specification fixes them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "cells.h"

namespace hornbeam::python {

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

// Some of a column's rows: `length` items of `array`, from `first` on.
struct ArrowChunk {
  const ArrowArray* array = nullptr;
  std::int64_t first = 0;
  std::int64_t length = 0;
};

// Nothing for a type that has no place in a table, such as a list. Numbers in one chunk without nulls are
// borrowed from `owner`.
std::optional<SourceColumn> arrow_column(const ArrowSchema& type, const std::vector<ArrowChunk>& chunks,
                                         const std::shared_ptr<const void>& owner);

}  // namespace hornbeam::python
