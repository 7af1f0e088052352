#include "data/ranker.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/huge_pages.h"
#include "base/order_key.h"

namespace hornbeam {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

template <class Rank, class RankOf>
void store_as(std::size_t rows, const RankOf rank_of, RankedColumn& column) {
  column.width = sizeof(Rank);
  column.ranks = Buffer<std::uint8_t>(rows * sizeof(Rank));
  Rank* __restrict out = reinterpret_cast<Rank*>(column.ranks.data());
  for (std::size_t row = 0; row < rows; ++row) out[row] = static_cast<Rank>(rank_of(row));
  Rank lowest = 1;
  for (std::size_t row = 0; row < rows; ++row) lowest = std::min(lowest, out[row]);
  column.has_missing = lowest == kMissingRank;
}

// The column's values must be complete, as their number decides the width.
template <class RankOf>
void store_ranks(std::size_t rows, const RankOf& rank_of, RankedColumn& column) {
  if (column.rank_count() <= 1U << 8) {
    store_as<std::uint8_t>(rows, rank_of, column);
  } else if (column.rank_count() <= 1U << 16) {
    store_as<std::uint16_t>(rows, rank_of, column);
  } else {
    store_as<std::uint32_t>(rows, rank_of, column);
  }
}

// Sorts by the leading bits of each value with its row in the rest, which is twice as fast as sorting pairs.
// The few runs that share their leading bits but differ in value are then put right.
void sort_rows(std::span<const double> cells, std::span<std::uint64_t> keys, std::uint64_t row_mask) {
  hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
  const auto value = [&](std::uint64_t key) { return cells[key & row_mask]; };
  for (auto run = keys.begin(); run != keys.end();) {
    const auto end =
        std::find_if(run + 1, keys.end(), [&](std::uint64_t key) { return (key ^ *run) > row_mask; });
    if (end - run > 1 && !std::ranges::is_sorted(run, end, {}, value)) std::ranges::sort(run, end, {}, value);
    run = end;
  }
}

}  // namespace

RankedColumn Ranker::rank_numbers(std::span<const double> cells) {
  RankedColumn column;
  column.values.assign(1, kMissing);
  codes_.room_for(cells.size());
  if (!rank_small_integers(cells, column) && !rank_by_hashing(cells, column)) rank_by_sorting(cells, column);
  return column;
}

RankedColumn Ranker::rank_levels(std::span<const double> cells, std::size_t levels) {
  RankedColumn column;
  column.categorical = true;
  column.values.assign(levels + 1, kMissing);
  std::iota(column.values.begin() + 1, column.values.end(), 0.0);
  const auto rank_of = [cells](std::size_t row) {
    // NaN fails the comparison and becomes the missing rank, without a branch.
    return static_cast<std::int32_t>(std::max(0.0, cells[row] + 1));
  };
  store_ranks(cells.size(), rank_of, column);
  return column;
}

// Flags, counts and scores from 0 to 255 are their own codes, in loops that the compiler vectorises.
bool Ranker::rank_small_integers(std::span<const double> cells, RankedColumn& column) {
  constexpr std::size_t kBlock = 512;
  constexpr std::uint32_t kCodes = 256;
  constexpr double kShift = 0x1p52;  // adding it leaves a small whole number in the low bits
  std::uint32_t* __restrict codes = codes_.data();
  for (std::size_t begin = 0; begin < cells.size(); begin += kBlock) {
    std::uint64_t misfit = 0;
    for (std::size_t row = begin; row < std::min(begin + kBlock, cells.size()); ++row) {
      const double shifted = cells[row] + kShift;
      const std::uint64_t code = std::bit_cast<std::uint64_t>(shifted) ^ std::bit_cast<std::uint64_t>(kShift);
      misfit |= code / kCodes | std::bit_cast<std::uint64_t>(shifted - kShift - cells[row]);
      codes[row] = static_cast<std::uint32_t>(code);
    }
    if (misfit != 0) return false;
  }
  rank_of_code_.assign(kCodes, 0);
  std::uint32_t* __restrict rank_of_code = rank_of_code_.data();
  for (std::size_t row = 0; row < cells.size(); ++row) rank_of_code[codes[row]] = 1;
  for (std::uint32_t code = 0; code < kCodes; ++code) {
    if (rank_of_code[code] == 0) continue;
    rank_of_code[code] = column.rank_count();
    column.values.push_back(code);
  }
  store_ranks(cells.size(), [=](std::size_t row) { return rank_of_code[codes[row]]; }, column);
  return true;
}

// A row's code is its value's place in an open-addressed table. Gives up where values repeat too little for
// that to beat sorting, or collide too much.
bool Ranker::rank_by_hashing(std::span<const double> cells, RankedColumn& column) {
  const std::size_t slots = std::clamp<std::size_t>(std::bit_floor(cells.size()), 16, 1 << 16);
  const int shift = 64 - std::countr_zero(slots);
  constexpr std::uint64_t kEmpty = 0;
  constexpr std::uint64_t kMissingKey = 1;
  std::uint64_t* table = keys_.room_for(slots);
  std::fill_n(table, slots, kEmpty);
  std::vector<hwy::uint128_t> distinct;  // key, and first row
  std::size_t collisions = 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const std::uint64_t key = std::isnan(cells[row]) ? kMissingKey : order_key(cells[row]);
    auto slot = static_cast<std::uint32_t>((key ^ key >> 32) * 0x9E3779B97F4A7C15ULL >> shift);
    for (; table[slot] != key && table[slot] != kEmpty; ++collisions) slot = (slot + 1) & (slots - 1);
    codes_[row] = slot;
    if (table[slot] == key && collisions <= cells.size()) [[likely]]
      continue;
    if (distinct.size() > slots / 8 || collisions > cells.size()) return false;
    table[slot] = key;
    if (key != kMissingKey) distinct.push_back({.lo = row, .hi = key});
  }
  hwy::VQSort(distinct.data(), distinct.size(), hwy::SortAscending());
  rank_of_code_.assign(slots, kMissingRank);
  for (const hwy::uint128_t& first : distinct) {
    rank_of_code_[codes_[first.lo]] = column.rank_count();
    column.values.push_back(cells[first.lo] + 0.0);
  }
  const auto rank_of = [ranks = rank_of_code_.data(), codes = codes_.data()](std::size_t row) {
    return ranks[codes[row]];
  };
  store_ranks(cells.size(), rank_of, column);
  return true;
}

void Ranker::rank_by_sorting(std::span<const double> cells, RankedColumn& column) {
  const std::uint64_t row_mask = std::bit_ceil(cells.size()) - 1;
  std::uint64_t* keys = keys_.room_for(cells.size());
  std::uint32_t* ranks = codes_.data();
  std::size_t present = 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    ranks[row] = kMissingRank;
    keys[present] = (order_key(cells[row]) & ~row_mask) | row;
    present += std::isnan(cells[row]) ? 0 : 1;
  }
  sort_rows(cells, {keys, present}, row_mask);
  reserve_large(column.values, present + 1);
  column.values.resize(present + 1);
  std::uint32_t rank = 0;
  double previous = kMissing;
  for (std::size_t i = 0; i < present; ++i) {
    const std::size_t row = keys[i] & row_mask;
    rank += cells[row] == previous ? 0 : 1;
    previous = cells[row] + 0.0;
    column.values[rank] = previous;
    ranks[row] = rank;
  }
  column.values.resize(rank + 1);
  if (rank < present / 2) column.values.shrink_to_fit();
  store_ranks(cells.size(), [ranks](std::size_t row) { return ranks[row]; }, column);
}

}  // namespace hornbeam
