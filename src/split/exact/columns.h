// Where a splitter looks up ranks: in the table, or in a compact copy for one block of rows.
//
// Deep in a tree on a long table, each of a node's rows is in a cache line of its own. A block's rows are
// therefore renumbered from 0, and each column is copied for them when it is first needed.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "criterion/node_rows.h"
#include "data/ranks.h"
#include "split/exact/kernel.h"
#include "split/sparse_filter.h"

namespace hornbeam {

class Columns {
 public:
  explicit Columns(const RankedTable& table);

  const RankedColumn& operator[](std::uint32_t feature) const { return table_.columns[feature]; }
  std::size_t size() const { return table_.columns.size(); }

  // Of a column that is not sparse. Outside a block, any thread may call this.
  const RankView& ranks(std::uint32_t feature) {
    if (views_[feature].bytes == nullptr) [[unlikely]]
      copy_for_block(feature);
    return views_[feature];
  }

  // Between these two calls the rows have ids of the block's own.
  void enter_block(const NodeRows& rows);
  void leave_block(const NodeRows& rows);
  bool in_block() const { return !block_rows_.empty(); }
  std::uint32_t row_in_table(std::uint32_t id) const { return in_block() ? block_rows_[id] : id; }

  // A sparse column lists its rows, so a node's rows must be found by id. `index_rows` makes that possible
  // until the node is divided; `for_each_listed` calls use(position in the node, rank).
  bool has_sparse() const { return !position_of_row_.empty(); }
  void index_rows(const NodeRows& rows, LiveFeatures& live);
  template <class Use>
  void for_each_listed(const RankedColumn& column, const NodeRows& rows, const Use& use) const {
    for (std::size_t i = 0; i < column.listed_rows.size(); ++i) {
      const std::uint32_t row = column.listed_rows[i];
      const std::uint32_t position = position_of_row_[row];
      if (position < rows.size && rows.ids[position] == row) use(position, column.stored_rank(i));
    }
  }

  // The rows' ranks in any kind of column.
  void gather(std::uint32_t feature, const NodeRows& rows, Kernel& kernel, std::uint32_t* keys);

 private:
  void view_table();
  void copy_for_block(std::uint32_t feature);

  const RankedTable& table_;
  SparseFilter sparse_filter_{table_};
  std::vector<RankView> views_;
  std::vector<std::uint32_t> block_rows_;
  Buffer<std::uint8_t> block_;
  std::size_t block_bytes_used_ = 0;
  std::vector<std::uint32_t> position_of_row_;  // empty without sparse columns
};

}  // namespace hornbeam
