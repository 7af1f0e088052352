// What every binding file needs. A file adds its functions to the module `hornbeam._core` by defining one
// `Bindings` object, so no list of files exists:
//
//   const Bindings kBindings([](nb::module_& module) { module.def("name", &function, "model"_a); });
//
// Python holds a model as a `Predictor`, which it calls `Model`. `Table`, `Dataset`, `Figure`, `Curve` and
// `PermutationImportance` are bound too. An `Error` becomes the right Python exception wherever it is thrown.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "hornbeam/error.h"
#include "hornbeam/predict.h"

namespace hornbeam::python {

namespace nb = nanobind;
using namespace nb::literals;

struct Bindings {
  explicit Bindings(void (*bind)(nb::module_&));
};

inline Predictor hold(Model model) { return Predictor(std::make_shared<const Model>(std::move(model))); }

// An argument of one dimension, and a result.
template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
template <class T>
using Array = nb::ndarray<nb::numpy, T>;

// Hands the values to NumPy without a copy. They form one dimension unless a shape is given.
template <class T>
Array<T> to_numpy(std::vector<T> values, std::vector<std::size_t> shape = {}) {
  if (shape.empty()) shape.push_back(values.size());
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept, [](void* held) noexcept { delete static_cast<std::vector<T>*>(held); });
  return Array<T>(kept->data(), shape.size(), shape.data(), owner);
}

// Issues each notice as a Python warning.
void warn(const Notices& notices);

// An estimator's `n_jobs` and `verbose`, which Python passes as `self._job`.
using JobSettings = std::pair<std::optional<std::int32_t>, std::optional<bool>>;

// A long job's line to Python: it draws the progress bar, runs signal handlers and collects notices.
class Job {
 public:
  explicit Job(const JobSettings& settings);
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  const PredictOptions& options() const { return options_; }
  // Throws what stopped the work, such as KeyboardInterrupt, or else clears the bar and issues the notices.
  void run(const std::function<void()>& work);

 private:
  bool report(const Progress& progress);
  void close_bar();
  void wait_if_python_has_ended() const;

  bool python_was_running_ = Py_IsInitialized() != 0;
  std::optional<bool> verbose_;
  Notices notices_;
  PredictOptions options_;
  nb::object bar_;
  std::exception_ptr interruption_;
};

// Runs work(options) without the GIL, so the work must not touch Python objects. The options hold `n_jobs`, a
// monitor that Ctrl-C stops, and a list of notices, which become warnings.
template <class Work>
auto run_job(const JobSettings& settings, const Work& work) {
  using Result = std::invoke_result_t<Work, const PredictOptions&>;
  Job job(settings);
  if constexpr (std::is_void_v<Result>) {
    job.run([&] { work(job.options()); });
  } else {
    std::optional<Result> result;
    job.run([&] { result.emplace(work(job.options())); });
    return std::move(*result);
  }
}

}  // namespace hornbeam::python
