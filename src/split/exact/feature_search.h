// The best split of a node on one feature, whatever the feature's kind. Each thread has its own search.
#pragma once

#include <cstdint>
#include <memory>

#include "split/exact/candidate.h"
#include "split/exact/columns.h"
#include "split/exact/kernel.h"
#include "split/exact/listed_search.h"
#include "split/exact/multiway_search.h"
#include "split/exact/prepared_node.h"
#include "split/exact/subset_search.h"
#include "split/exact/sweep.h"

namespace hornbeam {

// Up to so many classes, the vector formulas always pay.
inline constexpr std::size_t kFewClasses = 32;

class FeatureSearch {
 public:
  explicit FeatureSearch(bool multiway)
      : kernel_(Kernel::create()),
        sweep_(*kernel_),
        subsets_(*kernel_, sweep_),
        branches_(*kernel_),
        listed_(*kernel_),
        multiway_(multiway) {}

  Kernel& kernel() { return *kernel_; }
  ListedSearch& listed() { return listed_; }

  // Replaces `best` if the feature's best split beats it. Returns false where the feature is constant.
  bool improve(const PreparedNode& node, Columns& columns, std::uint32_t feature, int direction,
               Candidate& best);

  // The best cut of a numeric feature, and of any keys that are given for the node's rows in order.
  Cut search_numbers(const PreparedNode& node, Columns& columns, std::uint32_t feature, const Bar& bar);
  Cut search_keys(const PreparedNode& node, const std::uint32_t* keys, std::uint32_t key_count,
                  const Bar& bar);

 private:
  std::unique_ptr<Kernel> kernel_;
  Sweep sweep_;
  SubsetSearch subsets_;
  MultiwaySearch branches_;
  ListedSearch listed_;
  bool multiway_;
  Buffer<std::uint32_t> keys_;
  Buffer<std::uint32_t> positions_;  // 0, 1, 2, ...
};

}  // namespace hornbeam
