// Why a model predicts what it does, in terms of the columns that it was trained on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/predict.h"

namespace hornbeam {

// One for regression and for the second of two classes; otherwise one for each class.
std::size_t explained_width(const Model& model);

struct Contribution {
  std::uint32_t feature = 0;
  double cell = 0;  // as the routing rule takes it: the number, the level's position, or NaN
  double shap = 0;
};

struct RowExplanation {
  // For classes, the one that the scores speak of: the second of two, or else the most probable.
  std::uint32_t explained_class = 0;
  double expected = 0;
  double score = 0;                         // `expected` plus all contributions
  std::vector<Contribution> contributions;  // every feature, by descending size
};

class ShapPlans;

// SHAP values share out a row's score before the link (with an exposure, its rate's) among the columns. A
// column that is left out of a coalition is averaged over by the training weight of each branch. The values
// are exact, and the same to the last bit in any batch. One explainer may be used from many threads at once.
class Explainer {
 public:
  // A model with oblique splits or linear leaves has no exact method, and is a usage error.
  explicit Explainer(Predictor predictor);
  static bool can_explain(const Model& model);

  const Model& model() const { return predictor_.model(); }
  // explained_width numbers: the mean score over the training rows, from which every row's values start.
  const std::vector<double>& expected_value() const { return expected_; }
  // What the scores are: "probability", "log odds", "value", "log rate", ...
  std::string_view scale() const;

  // Writes rows × schema.columns × explained_width numbers. A column that is not a feature gets zeros.
  void shap_values(const Table& table, std::span<double> out, const PredictOptions& options = {}) const;
  RowExplanation explain_row(const Table& table, std::size_t row, const PredictOptions& options = {}) const;

 private:
  Predictor predictor_;
  std::vector<double> expected_;
  std::shared_ptr<const ShapPlans> plans_;
};

// A table of one row. A row that is not there is a usage error.
Table take_row(const Table& table, std::size_t row);
// One row's cell for each feature, as the routing rule takes it.
std::vector<double> read_row(const Schema& schema, const Table& table, std::size_t row);

struct PermutationOptions {
  // A name from metrics.h. By default the Brier score for classes, else RMSE or the model's own deviance.
  std::string metric;
  std::uint32_t repeats = 5;
  std::uint64_t random_state = 0;
};

// For each feature, by how much the metric worsens when that feature is shuffled among the rows: the mean
// over the repeats, and its standard error.
PermutationImportance permutation_importance(const Predictor& predictor, const Dataset& data,
                                             const PermutationOptions& how = {},
                                             const PredictOptions& options = {});

struct DependenceOptions {
  // The most points of an axis: by default 50 for one feature, and 20 for each of two.
  std::optional<std::uint32_t> grid_resolution;
  // For each feature the points to use (numbers, or levels' positions); empty to choose them from the rows.
  std::vector<std::vector<double>> grids;
  bool individual = false;          // keep each row's curve too
  std::span<const double> weights;  // of the rows; may be empty
};

// The mean prediction (with an exposure, the rate) when every row is given each value of a grid in turn.
struct PartialDependence {
  std::vector<std::uint32_t> features;     // one or two positions in the schema
  std::vector<std::vector<double>> grids;  // for each feature: ascending numbers, or levels' positions
  std::size_t width = 1;           // as `explained_width`: probabilities of the second or of each class
  std::vector<double> average;     // grids[0] × grids[1] × width
  std::vector<double> individual;  // rows × grids[0] × grids[1] × width, if asked for
};
PartialDependence partial_dependence(const Predictor& predictor, const Table& table,
                                     std::span<const std::uint32_t> features,
                                     const DependenceOptions& how = {}, const PredictOptions& options = {});

// The cell that stands for a level of a categorical feature, matched as at prediction; an error if it has
// none.
double find_level(const Feature& feature, std::string_view level);

// The position in the schema of the feature with this name. An unknown name is a usage error that suggests
// the nearest.
std::uint32_t find_feature(const Schema& schema, std::string_view name);

}  // namespace hornbeam
