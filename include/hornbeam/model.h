// The one model: an ensemble of flat trees with its schema and link. A single tree is an ensemble of one.
//
//   raw = base + scale × (sum of the values of the leaves that the row reaches)
//   prediction = link(raw), times the row's exposure where the schema has one
//
// A model holds no training rows. Once fitted it is shared as `const`, and any step that changes it makes a
// new one.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hornbeam/parameters.h"
#include "hornbeam/schema.h"
#include "hornbeam/tree.h"

namespace hornbeam {

enum class Link : std::uint8_t {
  identity,  // for classes, one output a class, which is its probability
  logistic,  // one output: the log odds of the second of two classes
  softmax,
  exp,
};

// The rows that a figure was measured on.
enum class Sample : std::uint8_t { training, out_of_bag, cross_validated, validation, test };
std::string_view name_of(Sample sample);

struct Figure {
  std::string metric;  // "error rate", "RMSE"
  Sample sample = Sample::training;
  double value = 0;
};

// values[i] is the metric after i + 1 trees or rounds.
struct Curve {
  std::string metric;
  Sample sample = Sample::training;
  std::vector<double> values;
};

// The subtree that is best from this λ up to the next step's. Losses are per unit of weight.
struct PruningStep {
  double alpha = 0;
  std::uint32_t leaves = 0;
  double training_loss = 0;
  double cv_loss = std::numeric_limits<double>::quiet_NaN();  // NaN without cross-validation
  double cv_standard_error = std::numeric_limits<double>::quiet_NaN();
};

struct Pruning {
  std::string metric;             // the pruning loss
  std::vector<PruningStep> path;  // from the full tree to the root
  std::optional<double> alpha;    // the λ that the model's tree was cut at, if it was
  std::optional<Tree> full_tree;  // absent where the model's tree is the full one
};

// The rise in a metric when one feature is shuffled, for each feature of the schema.
struct PermutationImportance {
  std::string metric;
  std::vector<double> mean;
  std::vector<double> standard_error;
};

// What fitting found out. None of it affects a prediction.
struct Record {
  std::uint64_t rows = 0;
  Notices notices;
  std::vector<double> importances;  // each feature's share of the gain of all splits; zeros without splits
  std::vector<Figure> figures;
  std::vector<Curve> curves;
  std::optional<Pruning> pruning;
  std::optional<PermutationImportance> oob_importance;
  std::uint64_t fingerprint = 0;  // of the training rows, in any order; 0 where unknown

  std::optional<double> figure(std::string_view metric, Sample sample) const;
};

struct Model {
  explicit Model(Parameters settings) : parameters(std::move(settings)) {}

  Parameters parameters;
  Schema schema;
  std::vector<Tree> trees;
  std::uint32_t trees_per_round = 1;  // a round of boosting is so many adjacent trees
  std::vector<double> base;           // one for each output
  double scale = 1;
  Link link = Link::identity;
  Record record;

  std::size_t outputs() const { return base.size(); }
};

}  // namespace hornbeam
