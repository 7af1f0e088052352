// What the exact splitter is asked to do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "criterion/node_rows.h"
#include "split/cut.h"

namespace hornbeam {

class Columns;

struct ExactSettings {
  Score score = Score::squared_error;
  std::size_t classes = 0;
  LeafMinimums minimums;
  // A node draws this many of the features that vary in it, and more only until one can split it.
  std::size_t features_per_node = 0;
  bool shuffle_features = false;

  bool multiway = false;    // a branch for each level
  bool oblique = false;     // projections compete with single features
  bool gain_ratio = false;  // C4.5 chooses among the features; the score is entropy
  // A node that only many levels can split is split, however little of that is more than chance.
  bool to_purity = false;
  // Above this depth, an oblique split may be chosen for what its children's splits will gain.
  std::uint32_t look_ahead_depth = 0;
  // If set, it may rewrite a node's values before the node is searched. Any thread may call it.
  std::function<void(const NodeRows&, const Columns&)> rewrite_values;

  // For the Newton score.
  double l2 = 0;
  double min_hessian = 0;
  std::vector<int> directions;  // of monotone constraints, by feature; empty without any

  int direction(std::uint32_t feature) const { return directions.empty() ? 0 : directions[feature]; }
};

}  // namespace hornbeam
