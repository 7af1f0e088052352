#include "split/exact/columns.h"

#include <algorithm>
#include <numeric>

namespace hornbeam {
namespace {

// Keeps every column of a block aligned.
std::size_t padded(std::size_t rows) { return (rows + 3) & ~std::size_t{3}; }

// Calls use(place in a, place in b) for each number in both ascending lists. Each list skips ahead to the
// other in strides that double, so the cost follows the shorter.
template <class Use>
void for_each_in_both(std::span<const std::uint32_t> a, std::span<const std::uint32_t> b, const Use& use) {
  const auto skip_to = [](std::span<const std::uint32_t> list, std::size_t from, std::uint32_t number) {
    std::size_t stride = 1;
    for (; from + stride < list.size() && list[from + stride] < number; stride *= 2) from += stride;
    for (stride /= 2; stride > 0; stride /= 2)
      from += list[std::min(from + stride, list.size() - 1)] < number ? stride : 0;
    return from + 1;
  };
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    if (a[i] < b[j]) {
      i = skip_to(a, i, b[j]);
    } else if (b[j] < a[i]) {
      j = skip_to(b, j, a[i]);
    } else {
      use(i++, j++);
    }
  }
}

}  // namespace

Columns::Columns(const RankedTable& table) : table_(table), views_(table.columns.size()) { view_table(); }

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

void Columns::gather(std::uint32_t feature, const NodeRows& rows, Kernel& kernel, std::uint32_t* keys) {
  const RankedColumn& column = table_.columns[feature];
  if (!column.sparse) {
    kernel.gather(rows.ids, rows.size, ranks(feature), keys);
    return;
  }
  std::fill_n(keys, rows.size, column.unlisted_rank);
  for_each_in_both({rows.ids, rows.size}, column.listed_rows,
                   [&](std::size_t position, std::size_t i) { keys[position] = column.stored_rank(i); });
}

}  // namespace hornbeam
