// The best split of a node on one feature, whatever the feature's kind. Each thread has its own search.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "split/exact/columns.h"
#include "split/exact/item_list.h"
#include "split/exact/kernel.h"
#include "split/exact/prepared_node.h"
#include "split/exact/subset_search.h"
#include "split/exact/sweep.h"

namespace hornbeam {

struct Candidate {
  Cut cut;  // its gain is in the node's unit, and its `group` is a numeric feature's highest rank on the left
  std::uint32_t feature = 0;
  std::vector<std::uint32_t> listed;  // a categorical feature's ranks that do not go with the missing values
};

class FeatureSearch {
 public:
  FeatureSearch() : kernel_(Kernel::create()), sweep_(*kernel_), subsets_(*kernel_, sweep_) {}

  Kernel& kernel() { return *kernel_; }

  // Replaces `best` if the feature's best split beats it. Returns false where the feature is constant.
  bool improve(const PreparedNode& node, Columns& columns, std::uint32_t feature, int direction,
               Candidate& best);

 private:
  Cut search_numbers(const PreparedNode& node, Columns& columns, std::uint32_t feature, const Bar& bar);
  Cut search_sparse(const PreparedNode& node, const Columns& columns, const RankedColumn& column,
                    const Bar& bar);

  std::unique_ptr<Kernel> kernel_;
  Sweep sweep_;
  SubsetSearch subsets_;
  ItemList sparse_items_;
  std::vector<std::int64_t> unlisted_sum_;
  Buffer<std::uint32_t> keys_;
};

}  // namespace hornbeam
