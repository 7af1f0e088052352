// The model file, on disk and inside pickles.
#include "hornbeam/model_file.h"

#include <nanobind/stl/filesystem.h>

#include "bindings.h"

namespace hornbeam::python {
namespace {

void save(const Predictor& held, const std::filesystem::path& path, const JobSettings& job) {
  run_job(job, [&](const PredictOptions& options) { save_model(held.model(), path, options.monitor); });
}

Predictor load(const std::filesystem::path& path) {
  return hold(run_job({}, [&](const PredictOptions& options) { return load_model(path, options.monitor); }));
}

nb::bytes bytes_of(const Predictor& held, const JobSettings& job) {
  const std::string bytes =
      run_job(job, [&](const PredictOptions& options) { return to_bytes(held.model(), options.monitor); });
  return nb::bytes(bytes.data(), bytes.size());
}

Predictor model_of(const nb::bytes& bytes) {
  const std::string_view view(bytes.c_str(), bytes.size());
  return hold(run_job(
      {}, [&](const PredictOptions& options) { return from_bytes(view, "the pickle", options.monitor); }));
}

const Bindings kBindings([](nb::module_& module) {
  module.def("save_model", &save,
             nb::sig("def save_model(model: Model, path: str, job: tuple[int | None, bool | None]) -> None"));
  module.def("load_model", &load, nb::sig("def load_model(path: str) -> Model"));
  module.def("model_to_bytes", &bytes_of, "model"_a, "job"_a);
  module.def("model_from_bytes", &model_of, "data"_a);
});

}  // namespace
}  // namespace hornbeam::python
