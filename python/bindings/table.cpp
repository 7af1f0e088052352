// Tables and datasets, as hornbeam/_tables.py and _columns.py put them together.
#include <array>
#include <charconv>
#include <limits>

#include "hornbeam/infer_schema.h"
#include "hornbeam/text.h"

#include "bindings.h"
#include "cells.h"

namespace hornbeam::python {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// Calls visit(T()) with the type of the buffer's numbers.
template <class Visit>
void visit_number_type(const Buffer& buffer, const Visit& visit) {
  const std::string_view format = buffer.format();
  if (format == "d") return visit(double());
  if (format == "f") return visit(float());
  if (format != "i" && format != "l" && format != "q") {
    throw nb::type_error("Only aligned floats and integers of 32 or 64 bits can be borrowed.");
  }
  if (buffer.item_size() == 4) return visit(std::int32_t());
  visit(std::int64_t());
}

template <class T>
Strided<T> strided(const char* first, std::ptrdiff_t bytes) {
  return {reinterpret_cast<const T*>(first), bytes / std::ptrdiff_t{sizeof(T)}};
}

SourceColumn number_column(nb::handle array) {
  const auto buffer = std::make_shared<const Buffer>(array);
  Column column{.rows = buffer->size(0), .owner = buffer};
  visit_number_type(*buffer,
                    [&]<class T>(T) { column.cells = strided<T>(buffer->data(), buffer->stride(0)); });
  return {std::move(column)};
}

SourceColumn time_column(const Vector<std::int64_t>& ticks, std::int64_t ticks_per_second, bool instant) {
  constexpr std::int64_t kNotATime = std::numeric_limits<std::int64_t>::min();
  std::vector<double> seconds(ticks.size());
  for (std::size_t row = 0; row < seconds.size(); ++row) {
    seconds[row] = ticks(row) == kNotATime ? kNaN : seconds_of(ticks(row), ticks_per_second);
  }
  return {owning_column(std::move(seconds), instant ? ColumnKind::date : ColumnKind::number)};
}

void check_rows(std::size_t values, std::string_view name, std::size_t rows) {
  if (values == rows) return;
  throw Error(ErrorKind::data,
              quote(name) + " has " + counted(values, "value") + ", but X has " + counted(rows, "row") + ".");
}

// A table whose cells are all missing until its columns are put in, so that unused ones cost nothing.
class Frame : public Table {
 public:
  Frame(std::size_t rows, std::size_t count) {
    named = false;
    columns.reserve(count);
    std::array<char, 24> name{'x'};
    for (std::size_t at = 0; at < count; ++at) {
      add_missing(rows, {name.data(), std::to_chars(name.data() + 1, name.data() + name.size(), at).ptr});
    }
  }
  Frame(std::size_t rows, std::vector<std::string> names) {
    columns.reserve(names.size());
    for (std::string& name : names) add_missing(rows, std::move(name));
  }

  void put(std::size_t position, SourceColumn& source) {
    place(position, std::move(source.column));
    if (source.plain_text) plain_text_.push_back(position);
  }

  // Each row of the matrix is a column. Without positions, they are the table's columns in order.
  void put_numbers(nb::handle matrix, const std::optional<std::vector<std::size_t>>& positions) {
    const auto buffer = std::make_shared<const Buffer>(matrix);
    check_rows(buffer->size(1), "a column", rows());
    visit_number_type(*buffer, [&]<class T>(T) {
      for (std::size_t at = 0; at < buffer->size(0); ++at) {
        Column& column = columns.at(positions ? positions->at(at) : at);
        column.cells = strided<T>(buffer->item(at), buffer->stride(1));
        column.owner = buffer;
      }
    });
  }

  // Compressed sparse columns, from `first` on.
  void put_sparse(std::size_t first, const Vector<std::int64_t>& starts, const Vector<std::int32_t>& listed,
                  const Vector<double>& values) {
    const auto owner =
        std::make_shared<const std::pair<Vector<std::int32_t>, Vector<double>>>(listed, values);
    for (std::size_t at = 0; at + 1 < starts.size(); ++at) {
      const Sparse cells{{listed.data() + starts(at), listed.data() + starts(at + 1)},
                         values.data() + starts(at)};
      place(first + at, {.rows = rows(), .cells = cells, .owner = owner});
    }
  }

  // The positions of the columns of plain text, but for those that the user calls categories.
  std::vector<std::size_t> plain_text(const std::vector<std::string>& categorical) const {
    std::vector<std::size_t> positions = plain_text_;
    if (positions.empty()) return positions;
    for (const std::string& name : categorical) std::erase(positions, find(name));
    return positions;
  }

  // Reads those columns as the CSV reader would.
  void interpret(const std::vector<std::string>& categorical) {
    Notices notices;
    interpret_texts(*this, plain_text(categorical), notices);
    warn(notices);
  }

 private:
  void add_missing(std::size_t rows, std::string&& name) {
    columns.push_back({.name = std::move(name), .rows = rows, .cells = Strided<double>{&kNaN, 0}});
  }

  void place(std::size_t position, Column column) {
    Column& slot = columns.at(position);
    check_rows(column.rows, slot.name, slot.rows);
    column.name = std::move(slot.name);
    slot = std::move(column);
  }

  std::vector<std::size_t> plain_text_;
};

Column answers(SourceColumn& source, std::string name, const Table& features) {
  check_rows(source.column.rows, name, features.rows());
  source.column.name = std::move(name);
  Notices none;
  return source.coded_numbers ? interpret_text(std::move(source.column), none) : std::move(source.column);
}

Dataset make_dataset(const Table& features, SourceColumn& target, std::string target_name,
                     SourceColumn* weight) {
  Dataset data{features, answers(target, std::move(target_name), features)};
  if (weight != nullptr) data.weight = answers(*weight, "sample_weight", features);
  return data;
}

void bind_columns(nb::module_& module) {
  nb::class_<SourceColumn>(module, "Column", "Cells that a table or a dataset will take over.")
      .def(
          "read",
          [](const SourceColumn& source) {
            std::vector<double> values(source.column.rows);
            source.column.read(0, values);
            return to_numpy(std::move(values));
          },
          "The numbers or codes, with NaN for a missing cell.");
  module.def("number_column", &number_column, "array"_a);
  module.def("time_column", &time_column, "ticks"_a, "ticks_per_second"_a, "instant"_a);
  module.def("object_column", &object_column, "array"_a);
  module.def("fixed_text_column", &fixed_text_column, "array"_a);
  module.def("boolean_column", [](const Vector<std::int32_t>& codes) {
    return SourceColumn{boolean_column({codes.data(), codes.data() + codes.size()})};
  });
  module.def("dictionary_entries",
             [](const SourceColumn& values) { return dictionary_entries(values.column); });
  module.def("dictionary_column", [](const SourceColumn& positions, const SourceColumn& entries) {
    return dictionary_column({{positions.column, entries}});
  });
}

std::vector<std::string> names_of(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.columns.size());
  for (const Column& column : table.columns) names.push_back(column.name);
  return names;
}

void bind_tables(nb::module_& module) {
  nb::class_<Table>(module, "Table")
      .def_prop_ro("rows", &Table::rows)
      .def_prop_ro("width", [](const Table& table) { return table.columns.size(); })
      .def_prop_ro("names", &names_of)
      .def("try_find", &Table::try_find, "name"_a)
      .def_ro("named", &Table::named);
  nb::class_<Frame, Table>(module, "Frame")
      .def(nb::init<std::size_t, std::size_t>(), "rows"_a, "columns"_a)
      .def(nb::init<std::size_t, std::vector<std::string>>(), "rows"_a, "columns"_a)
      .def("put", &Frame::put, "position"_a, "column"_a)
      .def("put_numbers", &Frame::put_numbers, "matrix"_a, "positions"_a = nb::none())
      .def("put_sparse", &Frame::put_sparse, "first"_a, "starts"_a, "rows"_a, "values"_a)
      .def("plain_text", &Frame::plain_text, "categorical"_a)
      .def("interpret", &Frame::interpret, "categorical"_a);
  nb::class_<Dataset>(module, "Dataset").def_ro("features", &Dataset::features);
  module.def("make_dataset", &make_dataset, "features"_a, "target"_a, "target_name"_a, "weight"_a.none());
}

const Bindings kBindings([](nb::module_& module) {
  bind_columns(module);
  bind_tables(module);
});

}  // namespace
}  // namespace hornbeam::python
