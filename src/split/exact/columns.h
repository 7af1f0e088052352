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
#include "data/listing.h"
#include "data/ranks.h"
#include "split/exact/kernel.h"

namespace hornbeam {

class Columns {
 public:
  explicit Columns(const RankedTable& table);

  const RankedColumn& operator[](std::uint32_t feature) const { return table_.columns[feature]; }
  std::size_t size() const { return table_.columns.size(); }
  std::size_t table_rows() const { return table_.rows; }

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
  std::span<const std::uint32_t> block_rows() const { return block_rows_; }
  std::uint32_t row_in_table(std::uint32_t id) const { return in_block() ? block_rows_[id] : id; }

  // Null without listed columns.
  const ListedTable* listed() const { return table_.listed.get(); }
  bool is_listed(std::uint32_t feature) const { return table_.listed && table_.listed->lists(feature); }

  // The rows' ranks in any kind of column.
  void gather(std::uint32_t feature, const NodeRows& rows, Kernel& kernel, std::uint32_t* keys);

 private:
  void view_table();
  void copy_for_block(std::uint32_t feature);

  const RankedTable& table_;
  std::vector<RankView> views_;
  std::vector<std::uint32_t> block_rows_;
  Buffer<std::uint8_t> block_;
  std::size_t block_bytes_used_ = 0;
};

}  // namespace hornbeam
