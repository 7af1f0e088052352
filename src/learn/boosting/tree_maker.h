// The two ways to find a boosted tree's shape: from histograms, or by exact search.
#pragma once

#include <cstdint>
#include <memory>

#include "base/team.h"
#include "grow/grower.h"
#include "learn/boosting/problem.h"
#include "split/histogram/histogram_search.h"

namespace hornbeam {

class TreeMaker {
 public:
  virtual ~TreeMaker() = default;

  // Grows a tree whose values are all 0 and whose leaves' covers count rows, and notes the leaf of each row
  // of the shard that has weight. The others are noted in some leaf, but not yet their own.
  virtual GrownTree grow(const Gradients& gradients, std::uint64_t key) = 0;
  // Once the covers are weights: settles where missing values go, and notes the other rows' leaves.
  virtual void finish(Tree& tree) = 0;
};

struct TreeRules {
  GrowthLimits limits;
  HistogramSettings search;
};

// For one model, whose training rows have this total weight.
TreeRules tree_rules(const BoostingProblem& problem, const TreeStyle& style, double total_weight);

// The arguments are borrowed. Exact search needs a team of one.
std::unique_ptr<TreeMaker> make_tree_maker(const BoostingProblem& problem, const TreeRules& rules,
                                           PackedRows& packed, Member& member, IndexRange shard,
                                           std::uint16_t* leaf_of_row);

}  // namespace hornbeam
