#include "split/exact/columns.h"

#include <numeric>

namespace hornbeam {
namespace {

// Keeps every column of a block aligned.
std::size_t padded(std::size_t rows) { return (rows + 3) & ~std::size_t{3}; }

}  // namespace

Columns::Columns(const RankedTable& table)
    : table_(table),
      views_(table.columns.size()),
      position_of_row_(table.has_sparse_columns() ? table.rows : 0) {
  view_table();
}

void Columns::view_table() {
  for (std::size_t feature = 0; feature < views_.size(); ++feature) {
    const RankedColumn& column = table_.columns[feature];
    views_[feature] = {column.ranks.data(), column.width, column.rank_count(), column.has_missing};
  }
}

void Columns::enter_block(const NodeRows& rows) {
  block_rows_.assign(rows.ids, rows.ids + rows.size);
  std::iota(rows.ids, rows.ids + rows.size, 0);
  block_.room_for(padded(rows.size) * table_.bytes_per_row());
  block_bytes_used_ = 0;
  for (RankView& view : views_) view.bytes = nullptr;
}

void Columns::leave_block(const NodeRows& rows) {
  for (std::size_t i = 0; i < rows.size; ++i) rows.ids[i] = block_rows_[rows.ids[i]];
  block_rows_.clear();
  view_table();
}

void Columns::copy_for_block(std::uint32_t feature) {
  const RankedColumn& column = table_.columns[feature];
  std::uint8_t* bytes = block_.data() + block_bytes_used_;
  block_bytes_used_ += padded(block_rows_.size()) * column.width;
  with_ranks(column.ranks.data(), column.width, [&]<class Rank>(const Rank* ranks) {
    Rank* __restrict copy = reinterpret_cast<Rank*>(bytes);
    for (const std::uint32_t row : block_rows_) *copy++ = ranks[row];
  });
  views_[feature].bytes = bytes;
}

void Columns::index_rows(const NodeRows& rows, LiveFeatures& live) {
  sparse_filter_.narrow(rows, live);
  for (std::uint32_t i = 0; i < rows.size; ++i) position_of_row_[rows.ids[i]] = i;
}

void Columns::gather(std::uint32_t feature, const NodeRows& rows, Kernel& kernel, std::uint32_t* keys) {
  const RankedColumn& column = table_.columns[feature];
  if (!column.sparse) {
    kernel.gather(rows.ids, rows.size, ranks(feature), keys);
    return;
  }
  std::fill_n(keys, rows.size, column.unlisted_rank);
  for_each_listed(column, rows,
                  [keys](std::uint32_t position, std::uint32_t rank) { keys[position] = rank; });
}

}  // namespace hornbeam
