// Text, pictures, charts and reports.
#include "hornbeam/render.h"

#include <nanobind/stl/filesystem.h>

#include "bindings.h"
#include "hornbeam/chart.h"
#include "hornbeam/output_file.h"
#include "hornbeam/report.h"

namespace hornbeam::python {
namespace {

using Number = std::optional<std::uint32_t>;

template <std::string (*View)(const Model&, const TreeView&)>
void bind_view(nb::module_& module, const char* name) {
  module.def(
      name,
      [](const Predictor& held, std::optional<std::size_t> tree, Number max_depth, Number highlight_leaf) {
        return View(held.model(), {tree, max_depth, highlight_leaf});
      },
      "model"_a, "tree"_a.none(), "max_depth"_a.none(), "highlight_leaf"_a.none(),
      nb::call_guard<nb::gil_scoped_release>());
}

std::optional<Sample> sample_if_stated(std::optional<bool> training) {
  if (!training) return std::nullopt;
  return *training ? Sample::training : Sample::test;
}

std::string chart(const Predictor& held, const std::string& kind, const Dataset* data,
                  const std::vector<std::string>& features, std::optional<bool> training,
                  const JobSettings& job) {
  return run_job(job, [&](const PredictOptions& options) {
    return draw_chart(held, {kind, data, sample_if_stated(training), features}, options);
  });
}

std::string model_report(const Predictor& held, const Dataset& data, std::optional<bool> training,
                         const JobSettings& job) {
  return run_job(job, [&](const PredictOptions& options) {
    return report(held, data, sample_if_stated(training), {}, options);
  });
}

const Bindings kBindings([](nb::module_& module) {
  module.def("summary", [](const Predictor& held) { return summary(held.model()); }, "model"_a);
  bind_view<to_text>(module, "to_text");
  bind_view<to_rules>(module, "to_rules");
  bind_view<to_svg>(module, "to_svg");
  bind_view<to_dot>(module, "to_dot");
  module.def("chart", &chart, "model"_a, "kind"_a, "data"_a.none(), "features"_a, "training"_a.none(),
             "job"_a);
  module.def("report", &model_report, "model"_a, "data"_a, "training"_a.none(), "job"_a);
  module.def("check_ending", &check_ending, nb::sig("def check_ending(path: str, ending: str) -> None"));
  module.def("write_file", &write_file, nb::sig("def write_file(path: str, text: str) -> None"));
});

}  // namespace
}  // namespace hornbeam::python
