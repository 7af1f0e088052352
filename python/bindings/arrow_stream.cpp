// Draining an object that has `__arrow_c_stream__`: a table, whose batches are structs, or one column.
#include "arrow.h"
#include "bindings.h"

namespace hornbeam::python {
namespace {

class ArrowData {
 public:
  ArrowData() = default;
  ~ArrowData() {
    for (ArrowArray& batch : batches_) batch.release(&batch);
    if (schema_.release != nullptr) schema_.release(&schema_);
  }
  ArrowData(const ArrowData&) = delete;
  ArrowData& operator=(const ArrowData&) = delete;

  void drain(ArrowArrayStream& stream) {
    check(stream, stream.get_schema(&stream, &schema_));
    for (;;) {
      ArrowArray batch{};
      check(stream, stream.get_next(&stream, &batch));
      if (batch.release == nullptr) return;
      batches_.push_back(batch);
    }
  }

  bool is_table() const { return std::string_view(schema_.format) == "+s"; }
  std::size_t columns() const { return is_table() ? schema_.n_children : 1; }
  const ArrowSchema& type(std::size_t column) const {
    return is_table() ? *schema_.children[column] : schema_;
  }

  std::size_t rows() const {
    std::size_t rows = 0;
    for (const ArrowArray& batch : batches_) rows += batch.length;
    return rows;
  }

  std::vector<ArrowChunk> chunks(std::size_t column) const {
    std::vector<ArrowChunk> chunks;
    for (const ArrowArray& batch : batches_) {
      if (batch.length == 0) continue;
      const ArrowArray* array = is_table() ? batch.children[column] : &batch;
      chunks.push_back({array, array->offset + (is_table() ? batch.offset : 0), batch.length});
    }
    return chunks;
  }

 private:
  static void check(ArrowArrayStream& stream, int status) {
    if (status == 0) return;
    const char* reason = stream.get_last_error(&stream);
    throw Error(ErrorKind::data,
                std::string("The Arrow stream failed: ") + (reason != nullptr ? reason : "no reason given"));
  }

  ArrowSchema schema_{};
  std::vector<ArrowArray> batches_;
};

// Columns that borrow from the stream's batches share their ownership.
struct ArrowSource {
  std::shared_ptr<const ArrowData> data;
};

ArrowSource read_arrow(const nb::capsule& capsule) {
  auto& stream = *static_cast<ArrowArrayStream*>(capsule.data("arrow_array_stream"));
  auto data = std::make_shared<ArrowData>();
  data->drain(stream);
  return {std::move(data)};
}

std::vector<std::string> names_of(const ArrowSource& source) {
  std::vector<std::string> names;
  for (std::size_t column = 0; column < source.data->columns(); ++column) {
    const char* name = source.data->type(column).name;
    names.emplace_back(name != nullptr ? name : "");
  }
  return names;
}

std::optional<SourceColumn> column_of(const ArrowSource& source, std::size_t column) {
  if (column >= source.data->columns()) throw nb::index_error();
  return arrow_column(source.data->type(column), source.data->chunks(column), source.data);
}

const Bindings kBindings([](nb::module_& module) {
  nb::class_<ArrowSource>(module, "ArrowSource")
      .def_prop_ro("is_table", [](const ArrowSource& source) { return source.data->is_table(); })
      .def_prop_ro("rows", [](const ArrowSource& source) { return source.data->rows(); })
      .def_prop_ro("names", &names_of)
      .def("column", &column_of, "position"_a, "None for a type that has no place in a table.");
  module.def("read_arrow", &read_arrow, "capsule"_a,
             nb::sig("def read_arrow(capsule: object) -> ArrowSource"));
});

}  // namespace
}  // namespace hornbeam::python
