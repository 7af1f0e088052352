// A tree as the exact grower leaves it.
#pragma once

#include <cstddef>
#include <vector>

#include "criterion/node_rows.h"
#include "hornbeam/tree.h"
#include "split/exact/exact_splitter.h"

namespace hornbeam {

// Its nodes have conditions, but no values or covers yet.
struct ExactTree {
  Tree tree;
  std::vector<double> gains;
  std::vector<NodePlace> places;
  NodeRows rows;  // the caller's, reordered

  NodeRows rows_of(std::size_t node) const { return rows.slice(places[node].begin, places[node].end); }
};

}  // namespace hornbeam
