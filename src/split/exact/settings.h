// What the exact splitter is asked to do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "criterion/node_rows.h"
#include "split/cut.h"

namespace hornbeam {

struct ExactSettings {
  Score score = Score::squared_error;
  std::size_t classes = 0;
  LeafMinimums minimums;
  // A node draws this many of the features that vary in it, and more only until one can split it.
  std::size_t features_per_node = 0;
  bool shuffle_features = false;

  // For the Newton score.
  double l2 = 0;
  double min_hessian = 0;
  std::vector<int> directions;  // of monotone constraints, by feature; empty without any

  int direction(std::uint32_t feature) const { return directions.empty() ? 0 : directions[feature]; }
};

}  // namespace hornbeam
