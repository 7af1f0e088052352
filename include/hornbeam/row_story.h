// One row's prediction in plain words: its path through a tree, and its largest contributions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hornbeam/explain.h"

namespace hornbeam {

struct RowStory {
  std::vector<double> prediction;  // as `Predictor::predict` gives it
  // For a single tree: the leaf's number, and a step for each split, such as "Income is missing".
  std::optional<std::uint32_t> leaf;
  std::vector<std::string> path;
  std::uint32_t leaf_rows = 0;  // training rows; 0 if the tree does not know
  std::string equation;         // of a linear leaf
  // Absent for a tree that has no exact SHAP values. For an ensemble that is an error, as nothing is left.
  std::optional<RowExplanation> explanation;
  std::string scale;
};

RowStory tell_row(const Predictor& predictor, const Table& table, std::size_t row,
                  const PredictOptions& options = {});

// Lists the `top` largest contributions, and sums up the rest. Ends with a newline.
std::string to_text(const Schema& schema, const RowStory& story, std::size_t top);

}  // namespace hornbeam
