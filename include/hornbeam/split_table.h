// The working behind one split: a node's impurity, and each feature's best split with the figures that a hand
// calculation gives. No figure is corrected or penalised.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "hornbeam/model.h"
#include "hornbeam/table.h"

namespace hornbeam {

struct SplitTable {
  static constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

  // Impurities are for each unit of weight, and information is in bits.
  struct Split {
    Tree stump;  // the node and its branches; the node alone where the feature cannot split it
    std::optional<std::uint32_t> feature;     // absent for an oblique split
    std::vector<std::vector<double>> counts;  // for each branch, the weight of each class
    double impurity_after = kNone;            // by the criterion, like the gain
    double gain = kNone;
    double information_gain = kNone;  // for classes, like the next two
    double split_information = kNone;
    double gain_ratio = kNone;
    bool chosen = false;  // a tree with these settings takes it
  };

  Parameters parameters;
  Schema schema;
  std::uint64_t rows = 0;
  double weight = 0;
  double impurity = 0;         // by the criterion
  double value = kNone;        // for regression: what the node predicts
  std::vector<double> counts;  // for classes, like the next three: the weight of each
  double entropy = kNone;
  double gini = kNone;
  double misclassification = kNone;
  std::vector<Split> splits;  // in the order of the features, and then any oblique one
};

// The settings of the textbooks' worked examples: entropy for classes, and a branch for each level.
Parameters split_table_defaults(Task task);

// For the root. `parameters` are a single tree's, of which the criterion, the kind of splits and the leaf
// minimums count.
SplitTable split_table(const Dataset& data, const Parameters& parameters, Notices& notices);

// For the rows that reach a node of a fitted tree, by that tree's settings. `node` is a position in its
// `nodes`.
SplitTable split_table(const Dataset& data, const Model& tree, std::uint32_t node, Notices& notices);

}  // namespace hornbeam
