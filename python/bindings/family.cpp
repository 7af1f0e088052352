// Split tables, pruning on validation rows, and quantiles.
#include "hornbeam/prune.h"
#include "hornbeam/quantiles.h"
#include "hornbeam/split_text.h"

#include "bindings.h"

namespace hornbeam::python {
namespace {

using Fields = nb::typed<nb::dict, nb::str, nb::any>;

nb::dict split_fields(const SplitTable& table, const SplitTable::Split& split) {
  const Tree& stump = split.stump;
  nb::list branches;
  std::uint32_t child = 0;
  for (const std::string& condition : branch_conditions(table, split)) {
    const NodeStatistics& statistics = stump.statistics[++child];
    branches.append(nb::make_tuple(condition, statistics.rows, stump.cover[child], split.counts[child - 1],
                                   statistics.impurity));
  }
  nb::dict fields;
  fields["feature"] = split.feature ? nb::cast(table.schema.features[*split.feature].name) : nb::none();
  fields["threshold"] =
      stump.nodes[0].kind() == NodeKind::threshold ? nb::cast(stump.nodes[0].threshold()) : nb::none();
  fields["impurity_after"] = split.impurity_after;
  fields["gain"] = split.gain;
  fields["information_gain"] = split.information_gain;
  fields["split_information"] = split.split_information;
  fields["gain_ratio"] = split.gain_ratio;
  fields["chosen"] = split.chosen;
  fields["branches"] = branches;
  return fields;
}

Fields table_fields(const SplitTable& table, const std::string& heading) {
  nb::list splits;
  for (const SplitTable::Split& split : table.splits) splits.append(split_fields(table, split));
  nb::dict fields;
  fields["rows"] = table.rows;
  fields["weight"] = table.weight;
  fields["classes"] = table.schema.classes;
  fields["counts"] = table.counts;
  fields["entropy"] = table.entropy;
  fields["gini"] = table.gini;
  fields["misclassification"] = table.misclassification;
  fields["value"] = table.value;
  fields["impurity"] = table.impurity;
  fields["splits"] = splits;
  fields["text"] = heading + to_text(table);
  return fields;
}

Fields root_table(const Dataset& data, const Parameters& parameters) {
  const auto work = [&](const PredictOptions& options) {
    return split_table(data, parameters, *options.notices);
  };
  return table_fields(run_job({parameters.n_jobs, false}, work), "");
}

Fields node_table(const Dataset& data, const Predictor& held, std::uint32_t node, const JobSettings& job) {
  const SplitTable table = run_job(job, [&](const PredictOptions& options) {
    return split_table(data, held.model(), node, *options.notices);
  });
  return table_fields(table, describe_node(held.model(), node) + "\n");
}

Predictor pruned_on(const Predictor& held, const Dataset& validation, const JobSettings& job) {
  return run_job(job, [&](const PredictOptions& options) {
    return hold(prune_on_validation(held.model(), validation, *options.notices, options.n_jobs));
  });
}

Array<double> quantiles_of(const Predictor& held, const Table& table, const Vector<double>& levels,
                           const JobSettings& job) {
  std::vector<double> quantiles(table.rows() * levels.size());
  run_job(job, [&](const PredictOptions& options) {
    predict_quantiles(held, table, {levels.data(), levels.size()}, quantiles, options);
  });
  return to_numpy(std::move(quantiles), {table.rows(), levels.size()});
}

const Bindings kBindings([](nb::module_& module) {
  module.def("root_split_table", &root_table, "data"_a, "parameters"_a);
  module.def("node_split_table", &node_table, "data"_a, "model"_a, "node"_a, "job"_a);
  module.def("prune_on_validation", &pruned_on, "model"_a, "validation"_a, "job"_a);
  module.def("predict_quantiles", &quantiles_of, "model"_a, "table"_a, "levels"_a, "job"_a);
});

}  // namespace
}  // namespace hornbeam::python
