// Every chart, from the facts that it shows. hornbeam/chart.h gathers those facts on request, and the report
// from what it has already.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "data/targets.h"
#include "hornbeam/compare.h"
#include "hornbeam/explain.h"
#include "render/plot.h"
#include "render/size_tables.h"

namespace hornbeam {

// What fitting recorded.
std::string pruning_chart(const ShownPath& path);
std::string curves_chart(const Model& model);
std::string importance_chart(const Model& model);
std::string permutation_chart(const Schema& schema, const PermutationImportance& importance, Sample sample);
std::string comparison_chart(const ModelComparison& comparison);

// As many rows as a chart can show, all with some weight.
struct Examples {
  Examples(const Dataset& all, const Schema& schema, std::size_t most = 1000);

  bool sampled = false;  // there were more
  Dataset data;
  Targets targets;
  std::vector<std::vector<double>> cells;  // by feature, as routing takes them

  // The target per unit of exposure.
  double answer(std::size_t row) const { return targets.values[row] / targets.exposure(row); }
  // Each row's weight times its exposure, which its dot's area follows.
  std::vector<double> sizes() const;
  std::vector<double> radii() const;
};

// How well predictions met their answers.
std::string roc_chart(const Schema& schema, const Evaluation& evaluation);
std::string calibration_chart(const Schema& schema, const Evaluation& evaluation);
std::string lift_chart(const Schema& schema, const Evaluation& evaluation);
std::string confusion_chart(const Schema& schema, const Evaluation& evaluation);
std::string actual_chart(const Schema& schema, const Examples& examples, std::span<const double> predictions,
                         Sample sample);

// What a model does with one or two features.
std::string boundary_chart(const Predictor& predictor, const Examples& examples,
                           std::span<const std::uint32_t> features);
std::string dependence_chart(const Predictor& predictor, const Examples& examples,
                             std::span<const std::uint32_t> features, const PredictOptions& options);

// Positions in the schema of at most so many features, the most important first.
std::vector<std::uint32_t> leading_features(const Model& model, std::size_t most);

// The two for a map: numbers if the model uses two, since a boundary between levels has no shape.
std::vector<std::uint32_t> features_to_map(const Model& model);

// "1,000 weighted test rows".
std::string rows_in_words(const Evaluation& evaluation);
// "probability of yes", "claims per unit of years", or the target's name.
std::string prediction_title(const Schema& schema);
// Of an axis of the target's values.
Spacing target_spacing(const Schema& schema);

}  // namespace hornbeam
