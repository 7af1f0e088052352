// In a small node nearly all sparse columns are zero. Asking the node's rows which columns list them is far
// quicker than asking each column.
#pragma once

#include <cstdint>

#include "criterion/node_rows.h"
#include "data/ranks.h"
#include "split/feature_order.h"

namespace hornbeam {

class SparseFilter {
 public:
  explicit SparseFilter(const RankedTable& table) : table_(table) {
    dense_.assign_all(table.columns.size());
    for (std::uint32_t feature = 0; feature < table.columns.size(); ++feature) {
      if (table.columns[feature].sparse) dense_.remove(feature);
    }
  }

  // Removes the sparse columns that list none of the rows, unless the rows are too many for that to pay.
  void narrow(const NodeRows& rows, LiveFeatures& live) {
    if (rows.size * table_.listing_columns.size() > 2 * table_.rows * table_.columns.size()) return;
    listing_ = dense_;
    for (std::size_t i = 0; i < rows.size; ++i) {
      for (std::size_t at = table_.listing_starts[rows.ids[i]]; at < table_.listing_starts[rows.ids[i] + 1];
           ++at) {
        listing_.add(table_.listing_columns[at]);
      }
    }
    live.keep_only(listing_);
  }

 private:
  const RankedTable& table_;
  LiveFeatures dense_;
  LiveFeatures listing_;
};

}  // namespace hornbeam
