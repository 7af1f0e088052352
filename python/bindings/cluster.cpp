// What hornbeam/dask runs on its workers, and the joining of a forest's parts.
#include "hornbeam/cluster.h"

#include "hornbeam/model_file.h"

#include "bindings.h"
#include "forest_rows.h"

namespace hornbeam::python {
namespace {

// Borrows a `Channel` of hornbeam/dask/_channel.py.
Cluster cluster_of(nb::handle channel) {
  const auto sum = [channel]<class T>(std::span<T> values) {
    if (values.empty()) return;
    const nb::gil_scoped_acquire acquired;
    channel.attr("sum")(Array<T>(values.data(), {values.size()}).cast(nb::rv_policy::reference));
  };
  return {nb::cast<std::size_t>(channel.attr("rank")), nb::cast<std::size_t>(channel.attr("size")), sum, sum};
}

// `report(stage, done, total, detail)` returns whether to go on.
Monitor monitor_of(nb::handle report) {
  return [report](const Progress& progress) {
    const nb::gil_scoped_acquire acquired;
    return nb::cast<bool>(report(progress.stage, progress.done, progress.total, progress.detail));
  };
}

nb::bytes as_bytes(std::string_view text) { return nb::bytes(text.data(), text.size()); }
std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

Notices interpret_together(Table& own, const std::vector<std::size_t>& plain_text, nb::handle channel) {
  const Cluster cluster = cluster_of(channel);
  const nb::gil_scoped_release released;
  Notices notices;
  interpret_texts(own, plain_text, cluster, notices);
  return notices;
}

// Messages then name a row by its place in the whole table.
void number_rows(Dataset& data, const Vector<std::uint32_t>& numbers) {
  data.features.locate_row = [numbers](std::size_t row) { return Table().describe_row(numbers(row)); };
}

struct Journal {
  std::string bytes;
};

nb::bytes boost(const Dataset& own, const Vector<std::uint32_t>& numbers, const Parameters& parameters,
                const Dataset* validation, nb::handle channel, nb::handle report, Journal& journal) {
  const Cluster cluster = cluster_of(channel);
  FitOptions options{.monitor = monitor_of(report)};
  if (validation != nullptr) options.validation = *validation;
  std::string file;
  {
    const nb::gil_scoped_release released;
    file = to_bytes(
        boost_together(own, {numbers.data(), numbers.size()}, parameters, options, cluster, journal.bytes));
  }
  return as_bytes(file);
}

// A model file, and each tree's gains.
using PackedPart = std::pair<nb::bytes, std::vector<FeatureGains>>;

PackedPart grow(const Dataset& data, const Parameters& parameters, std::size_t begin, std::size_t end,
                nb::handle channel, nb::handle report) {
  std::optional<Cluster> cluster;
  if (!channel.is_none()) cluster = cluster_of(channel);
  std::string file;
  std::vector<FeatureGains> gains;
  {
    const nb::gil_scoped_release released;
    ForestPart part =
        grow_trees(data, parameters, {begin, end}, monitor_of(report), cluster ? &*cluster : nullptr);
    file = to_bytes(part.model);
    gains = std::move(part.gains);
  }
  return {as_bytes(file), std::move(gains)};
}

std::vector<ForestPart> unpack(const std::vector<PackedPart>& packed) {
  std::vector<ForestPart> parts;
  parts.reserve(packed.size());
  for (const auto& [file, gains] : packed)
    parts.push_back({from_bytes(view_of(file), "a worker's trees"), gains});
  return parts;
}

Fitted join(const std::vector<PackedPart>& packed, const Dataset& data, const Parameters& parameters) {
  return hold_fit(run_job({parameters.n_jobs, parameters.verbose}, [&](const PredictOptions& options) {
    return join_trees(unpack(packed), data, parameters, options.monitor);
  }));
}

Predictor join_shares(const std::vector<PackedPart>& packed, std::uint64_t rows) {
  return hold(run_job({}, [&](const PredictOptions&) { return join_trees_of_shares(unpack(packed), rows); }));
}

const Bindings kBindings([](nb::module_& module) {
  nb::class_<Journal>(module, "Journal", "The finished rounds of a fit that has failed.")
      .def("__init__",
           [](Journal* self, const nb::bytes& bytes) { new (self) Journal{std::string(view_of(bytes))}; })
      .def("to_bytes", [](const Journal& self) { return as_bytes(self.bytes); });
  module.def("interpret_together", &interpret_together, "own"_a, "plain_text"_a, "channel"_a);
  module.def("number_rows", &number_rows, "data"_a, "numbers"_a);
  module.def("boost_together", &boost, "own"_a, "numbers"_a, "parameters"_a, "validation"_a.none(),
             "channel"_a, "report"_a, "journal"_a);
  module.def("grow_trees", &grow, "data"_a, "parameters"_a, "begin"_a, "end"_a, "channel"_a.none(),
             "report"_a);
  module.def("join_trees", &join, "parts"_a, "data"_a, "parameters"_a);
  module.def("join_trees_of_shares", &join_shares, "parts"_a, "rows"_a);
});

}  // namespace
}  // namespace hornbeam::python
