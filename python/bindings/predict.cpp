// Scoring. Python allocates the results, because NumPy's allocator asks for huge pages and clears nothing.
#include "hornbeam/evaluate.h"
#include "hornbeam/sparse_rows.h"

#include "bindings.h"
#include "cells.h"

namespace hornbeam::python {
namespace {

template <class T>
using Out = nb::ndarray<T, nb::c_contig, nb::device::cpu>;

template <class T, void (Predictor::*Method)(const Table&, std::span<T>, const PredictOptions&) const>
void score_into(const Predictor& held, const Table& table, const Out<T>& out, const JobSettings& job) {
  run_job(job,
          [&](const PredictOptions& options) { (held.*Method)(table, {out.data(), out.size()}, options); });
}

// A service that scores one row at a time would spend most of its time on tables, threads and new arrays. So
// one row of numbers, for a model that needs no translation of them, goes straight to the trees. The GIL,
// held throughout, guards the two scratch rows.
class RowScorer {
 public:
  // `result` is an array of the shape in which one row's prediction is returned.
  RowScorer(const Predictor& held, const nb::object& result)
      : held_(held),
        array_type_(result.type()),
        copy_result_(result.attr("copy")),
        result_(result, true),
        row_(schema().features.size()),
        applies_(takes_bare_numbers(schema())) {}

  // Both give None where X must go the general way.
  nb::object prediction(nb::handle X) { return score(X) ? copy_result_() : nb::none(); }
  std::optional<std::int32_t> best_class(nb::handle X) {
    return score(X) ? std::optional(most_probable(result())) : std::nullopt;
  }

 private:
  const Schema& schema() const { return held_.model().schema; }
  std::span<double> result() const { return {reinterpret_cast<double*>(result_.data()), held_.width()}; }

  bool score(nb::handle X) {
    if (!applies_ || !(X.type().is(array_type_) ? read_array(X) : read_lists(X.ptr()))) return false;
    held_.predict_row(row_, result());
    return true;
  }

  bool read_array(nb::handle array) try {
    const Buffer cells(array);
    if (cells.dimensions() != 2 || cells.size(0) != 1 || cells.size(1) != schema().columns.size())
      return false;
    if (cells.format() == "d") return read_cells<double>(cells);
    return cells.format() == "f" && read_cells<float>(cells);
  } catch (const nb::python_error&) {
    return false;  // NumPy lends no buffer of dates
  }

  template <class T>
  bool read_cells(const Buffer& cells) {
    for (std::size_t at = 0; at < row_.size(); ++at) {
      const std::ptrdiff_t column = schema().features[at].column;
      row_[at] = *reinterpret_cast<const T*>(cells.data() + cells.stride(1) * column);
    }
    return true;
  }

  bool read_lists(PyObject* rows) {
    if (!PyList_CheckExact(rows) || PyList_GET_SIZE(rows) != 1) return false;
    PyObject* cells = PyList_GET_ITEM(rows, 0);
    if (!PyList_CheckExact(cells) || PyList_GET_SIZE(cells) != std::ssize(schema().columns)) return false;
    for (std::size_t at = 0; at < row_.size(); ++at) {
      PyObject* cell = PyList_GET_ITEM(cells, schema().features[at].column);
      if (!(PyFloat_Check(cell) || PyLong_CheckExact(cell)) || !nb::try_cast(nb::handle(cell), row_[at]))
        return false;
    }
    return true;
  }

  Predictor held_;
  nb::handle array_type_;
  nb::object copy_result_;
  Buffer result_;
  std::vector<double> row_;
  bool applies_;
};

bool try_predict_sparse(const Predictor& held, std::size_t width, const Vector<std::int32_t>& starts,
                        const Vector<std::int32_t>& columns, const Vector<double>& values,
                        const Out<double>& out, const JobSettings& job) {
  const SparseRows rows{width,
                        {starts.data(), starts.size()},
                        {columns.data(), columns.size()},
                        {values.data(), values.size()}};
  return run_job(job, [&](const PredictOptions& options) {
    return try_predict(held, rows, {out.data(), out.size()}, options);
  });
}

// Where the target is constant, scikit-learn gives 1 for an exact prediction and 0 for any other.
double r2_of(const Predictor& held, const Dataset& data, const JobSettings& job) {
  const Evaluation result = run_job(
      job, [&](const PredictOptions& options) { return evaluate(held, data, Sample::test, options); });
  return result.figure(metric::kR2).value_or(result.figure(metric::kRmse) == 0 ? 1 : 0);
}

Stages start_stages(const Predictor& held, const Table& table, const JobSettings& job) {
  return run_job(job, [&](const PredictOptions& options) { return Stages(held, table, options); });
}

const Bindings kBindings([](nb::module_& module) {
  const auto def = [&](const char* name, auto function) {
    module.def(name, function, "model"_a, "table"_a, "out"_a.noconvert(), "job"_a);
  };
  def("predict", &score_into<double, &Predictor::predict>);
  def("predict_rate", &score_into<double, &Predictor::predict_rate>);
  def("predict_raw", &score_into<double, &Predictor::predict_raw>);
  def("predict_class", &score_into<std::int32_t, &Predictor::predict_class>);
  def("apply", &score_into<std::int32_t, &Predictor::apply>);
  module.def("try_predict_sparse", &try_predict_sparse, "model"_a, "width"_a, "starts"_a, "columns"_a,
             "values"_a, "out"_a.noconvert(), "job"_a);
  module.def("r2", &r2_of, "model"_a, "data"_a, "job"_a);

  nb::class_<RowScorer>(module, "RowScorer")
      .def(nb::init<const Predictor&, const nb::object&>())
      .def("prediction", &RowScorer::prediction, nb::arg().none(),
           nb::sig("def prediction(self, X: object, /) -> numpy.typing.NDArray[numpy.float64] | None"))
      .def("best_class", &RowScorer::best_class, nb::arg().none());

  nb::class_<Stages>(module, "Stages")
      .def_prop_ro("rounds_left", &Stages::rounds_left)
      .def(
          "next", [](Stages& stages, const Out<double>& out) { stages.next({out.data(), out.size()}); },
          "out"_a.noconvert(), nb::call_guard<nb::gil_scoped_release>());
  module.def("start_stages", &start_stages, "model"_a, "table"_a, "job"_a);
});

}  // namespace
}  // namespace hornbeam::python
