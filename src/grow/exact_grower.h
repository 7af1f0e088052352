// Grows whole trees with the exact splitter.
//
// The top of a tree is grown in one piece, with its features shared among the threads. Smaller nodes are
// then grown as subtrees of their own, each on one thread and in a block that fits its cache, and grafted
// on. Where the top ends depends on the table alone, so the tree is the same on any number of threads.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/executor.h"
#include "data/ranks.h"
#include "grow/grower.h"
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

// Keeps its working memory from one tree to the next.
class ExactGrower {
 public:
  ExactGrower(const RankedTable& table, ExactSettings settings, Executor& executor);

  // `rows` must ascend by id, and `key` seeds the choice of features.
  ExactTree grow(const NodeRows& rows, const LeafMinimums& minimums, GrowthLimits limits, std::uint64_t key);

 private:
  struct Worker {
    Worker(const RankedTable& table, const ExactSettings& settings, Executor& executor)
        : splitter(table, settings, executor) {}
    ExactSplitter splitter;
    RowStore store;
  };

  std::uint64_t subtree_rows(std::uint64_t rows) const;
  ExactTree grow_subtree(const OpenNode& node, const NodeRows& all_rows, GrowthLimits limits,
                         std::size_t thread);

  const RankedTable& table_;
  Executor& executor_;
  ExactSettings settings_;
  bool uses_blocks_;
  ExactSplitter top_;
  std::vector<std::unique_ptr<Worker>> workers_;  // by thread, each made when first needed
};

}  // namespace hornbeam
