// What the nodes of a freshly grown tree predict, from the rows that ended in them.
#pragma once

#include <cstddef>
#include <vector>

#include "grow/exact_grower.h"
#include "hornbeam/parameters.h"
#include "hornbeam/tree.h"

namespace hornbeam {

// How a set of rows becomes a value, and what a wrong value costs.
struct Estimation {
  Score score = Score::squared_error;
  std::size_t classes = 0;
  PruneLoss class_loss = PruneLoss::brier;
  double shrink = 0;
  // Poisson rows are weighed by exposure, so their own weights, by row id, are needed beside; null for 1.
  const double* row_weights = nullptr;

  std::uint32_t width() const { return static_cast<std::uint32_t>(std::max<std::size_t>(classes, 1)); }
};

// The rows' weight, without their exposure.
double cover_of(const NodeRows& rows, const Estimation& estimation);

// A single tree: a value, a cover and statistics for every node, all but `collapse_alpha`.
Tree describe_nodes(ExactTree grown, const Estimation& estimation);
// The same for each part of a tree on these rows.
Describer describer_for(const NodeRows& rows, const Estimation& estimation);

struct LeafOptions {
  bool one_vote = false;      // a leaf gives its heaviest class everything
  bool keep_samples = false;  // for quantiles
};

// A tree of a forest: values for the leaves only, and one value for all leaves of the same single class.
Tree estimate_leaves(ExactTree grown, const Estimation& estimation, const LeafOptions& options);

}  // namespace hornbeam
