// Finds rows' leaves by the routing rule itself, for trees that are not being grown.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/team.h"
#include "data/bound_table.h"
#include "hornbeam/tree.h"

namespace hornbeam {

// A block of a table's rows, with just the features that some trees use.
class RowBlock {
 public:
  static constexpr std::size_t kRows = 256;

  explicit RowBlock(const BoundTable& table);

  void prepare_for(const Tree& tree);
  // At most `kRows` of them.
  void read(IndexRange rows);
  std::uint32_t leaf(const Tree& tree, std::size_t row) const;

 private:
  const BoundTable& table_;
  std::vector<std::uint32_t> used_;
  std::vector<std::size_t> start_of_feature_;
  std::vector<double> values_;
  std::size_t first_row_ = 0;
};

// The rows are counted through all the tables.
void route_rows(const Tree& tree, std::span<const BoundTable> tables, IndexRange rows,
                std::uint16_t* leaf_of_row);

}  // namespace hornbeam
