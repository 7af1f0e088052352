// Other libraries' models. A front end reads the library's own objects into the plain arrays below, and
// `import_model` makes of them a model that sends every row where the source would.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "hornbeam/model.h"

namespace hornbeam {

// When the source sends a number to the left child.
enum class Comparison : std::uint8_t {
  at_most,        // x <= threshold
  float_at_most,  // x, rounded to single precision, <= threshold
  float_below,    // x, rounded to single precision, < threshold
};

// A binary tree whose root is node 0. Each array has one entry for each node, in any order.
struct ForeignTree {
  std::vector<std::int64_t> left;  // negative for a leaf
  std::vector<std::int64_t> right;
  std::vector<std::int64_t> column;
  std::vector<double> threshold;
  std::vector<std::uint8_t> missing_left;
  // For each node that splits a category, the positions of the levels that go left.
  std::map<std::int64_t, std::vector<std::int64_t>> left_levels;
  std::vector<double> values;  // the same number of them for each node
  std::vector<double> cover;
  std::uint32_t first_output = 0;

  // Either the gain of each split, or else the impurity of each node. A single tree needs impurities and
  // rows.
  std::vector<double> gain;
  std::vector<double> impurity;
  std::vector<std::int64_t> rows;
};

struct ForeignModel {
  // Has no trees, and no record but its rows. Each column is a feature, whose levels may be in any order.
  Model frame;
  Comparison comparison = Comparison::at_most;
  std::vector<ForeignTree> trees;
};

// The result has passed `check_model`. Arrays that do not form trees are an error of kind `data`.
Model import_model(ForeignModel source);

}  // namespace hornbeam
