#include "hornbeam/evaluate.h"

#include "data/targets.h"
#include "loss/metrics.h"

namespace hornbeam {

Evaluation evaluate(const Predictor& predictor, const Dataset& data, Sample sample,
                    const PredictOptions& options) {
  const Model& model = predictor.model();
  const Targets targets = read_targets(data, model.schema);
  const std::vector<double> predictions = predictor.predict(data.features, options);
  return evaluation_of({model.parameters, targets, predictions}, sample);
}

}  // namespace hornbeam
