// Grows whole trees with the exact splitter.
//
// The top of a tree is grown in one piece, with its features shared among the threads. Smaller nodes are
// then grown as subtrees of their own, each on one thread and in a block that fits its cache, and grafted
// on. Where the top ends depends on the table alone, so the tree is the same on any number of threads.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "base/executor.h"
#include "data/ranks.h"
#include "grow/exact_tree.h"
#include "grow/grower.h"
#include "split/exact/exact_splitter.h"

namespace hornbeam {

// Gives every node of a tree, or of a part of one, its cover, value and statistics. Any thread may call it.
using Describer = std::function<Tree(ExactTree)>;

// Keeps its working memory from one tree to the next.
class ExactGrower {
 public:
  ExactGrower(const RankedTable& table, ExactSettings settings, Executor& executor);

  // `rows` must ascend by id, and `key` seeds the choice of features. With `describe`, each part is
  // described on the thread that grew it, and the result is a finished tree with no gains or places.
  ExactTree grow(const NodeRows& rows, const LeafMinimums& minimums, GrowthLimits limits, std::uint64_t key,
                 const Describer& describe = {});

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
