// The program's CSV reader, so that benchmarks can time it in one process beside its peers.
#include "hornbeam/csv.h"

#include "bindings.h"

namespace hornbeam::python {
namespace {

Table read_table(const std::string& path, const JobSettings& job) {
  return run_job(job, [&](const PredictOptions& options) {
    return read_csv(path, {.n_jobs = options.n_jobs, .monitor = options.monitor}, *options.notices).table;
  });
}

const Bindings kBindings([](nb::module_& module) {
  module.def("read_csv", &read_table,
             nb::sig("def read_csv(path: str, job: tuple[int | None, bool | None]) -> Table"));
});

}  // namespace
}  // namespace hornbeam::python
