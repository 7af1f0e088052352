#include "hornbeam/recognise.h"

#include <cmath>
#include <optional>

#include "assess/examples.h"
#include "data/fingerprint.h"
#include "loss/metrics.h"

namespace hornbeam {
namespace {

// Nothing where the model recorded no training figure to compare.
std::optional<bool> repeat_training_figures(const Predictor& predictor, const Table& table, Targets targets,
                                            const PredictOptions& options) {
  const Model& model = predictor.model();
  apply_class_weight(model.parameters.class_weight, model.schema, targets);
  const std::vector<double> predictions = predictor.predict(table, {options.n_jobs, options.monitor});
  std::optional<bool> agree;
  for (const Figure& figure : figures_of({model.parameters, targets, predictions}, Sample::training)) {
    if (const auto recorded = model.record.figure(figure.metric, Sample::training))
      agree = agree.value_or(true) && std::abs(*recorded - figure.value) <= 1e-6 * std::abs(figure.value);
  }
  return agree;
}

}  // namespace

Sample recognise_rows(const Predictor& predictor, const Dataset& data, const PredictOptions& options) {
  const Model& model = predictor.model();
  const Targets targets = read_targets(data, model.schema);
  if (model.record.fingerprint != 0) {
    Notices left_to_scoring;
    const BoundTable table(data.features, model.schema, left_to_scoring);
    return fingerprint(table, targets) == model.record.fingerprint ? Sample::training : Sample::test;
  }
  if (targets.rows() != model.record.rows && weighted_rows(targets).size() != model.record.rows)
    return Sample::test;
  const std::optional<bool> same = repeat_training_figures(predictor, data.features, targets, options);
  if (!same && options.notices != nullptr) {
    options.notices->emplace_back(
        "These rows are as many as training had, and the model cannot tell whether they are the same. If "
        "they "
        "are, these figures flatter it: say so with training=True or --training.");
  }
  return same.value_or(false) ? Sample::training : Sample::test;
}

}  // namespace hornbeam
