#include "learn/boosting/by_leaf.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/order_key.h"
#include "learn/boosting/row_passes.h"

namespace hornbeam {
namespace {

void add_by_leaf(const LeafRows& rows, const RowValues& array, std::span<std::int64_t> sums) {
  const FixedPoint fixed(array.size);
  const std::span leaves(rows.leaf_of_row + rows.shard.begin, rows.shard.size());
  if (array.values != nullptr) {
    add_to_leaves({array.values + rows.shard.begin, leaves.size()}, fixed.rounder(), leaves.data(), sums);
  } else {
    for (const std::uint16_t leaf : leaves) sums[leaf] += fixed.from(1);
  }
}

struct Contender {
  std::uint64_t key;
  std::int64_t weight;
  std::uint32_t leaf;
};

std::vector<Contender> contenders_of(const LeafRows& rows, const double* values, const RowValues& weights) {
  const FixedPoint fixed(weights.size);
  std::vector<Contender> contenders;
  contenders.reserve(rows.shard.size());
  for (std::size_t row = rows.shard.begin; row < rows.shard.end; ++row) {
    const double weight = weights.values != nullptr ? weights.values[row] : 1;
    if (weight == 0) continue;
    contenders.push_back(
        {order_key(values[row]), std::max<std::int64_t>(1, fixed.from(weight)), rows.leaf_of_row[row]});
  }
  return contenders;
}

double value_of_key(std::uint64_t key) {
  constexpr std::uint64_t kTopBit = 1ULL << 63;
  return std::bit_cast<double>(key >= kTopBit ? key ^ kTopBit : ~key);
}

}  // namespace

std::vector<std::vector<double>> sums_by_leaf(const LeafRows& rows, std::span<const RowValues> arrays) {
  std::vector<std::int64_t> units(arrays.size() * rows.leaves, 0);
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    add_by_leaf(rows, arrays[i], std::span(units).subspan(i * rows.leaves, rows.leaves));
  }
  rows.member.sum(units);
  std::vector<std::vector<double>> sums(arrays.size(), std::vector<double>(rows.leaves));
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const FixedPoint fixed(arrays[i].size);
    for (std::size_t leaf = 0; leaf < rows.leaves; ++leaf)
      sums[i][leaf] = fixed.to_double(units[i * rows.leaves + leaf]);
  }
  return sums;
}

// A radix selection: each pass weighs the contenders by the next byte of their keys, which settles that byte
// of each leaf's quantile and rules out the contenders that differ.
std::vector<double> quantiles_by_leaf(const LeafRows& rows, const double* values, const RowValues& weights,
                                      double share) {
  constexpr std::size_t kDigits = 256;
  std::vector<Contender> contenders = contenders_of(rows, values, weights);
  std::vector<std::uint64_t> keys(rows.leaves, 0);
  std::vector<std::int64_t> wanted(rows.leaves);  // the weight still to pass
  std::vector<std::int64_t> tallies;
  for (int shift = 56; shift >= 0; shift -= 8) {
    tallies.assign(rows.leaves * kDigits, 0);
    for (const Contender& row : contenders)
      tallies[row.leaf * kDigits + (row.key >> shift) % kDigits] += row.weight;
    rows.member.sum(tallies);
    for (std::size_t leaf = 0; leaf < rows.leaves; ++leaf) {
      const auto tally = std::span(tallies).subspan(leaf * kDigits, kDigits);
      if (shift == 56) {
        const auto total = static_cast<double>(std::reduce(tally.begin(), tally.end()));
        wanted[leaf] = static_cast<std::int64_t>(std::ceil(share * total * (1 - 1e-12)));
      }
      std::uint64_t digit = 0;
      while (tally[digit] < wanted[leaf]) wanted[leaf] -= tally[digit++];
      keys[leaf] |= digit << shift;
    }
    std::size_t kept = 0;
    for (const Contender row : contenders) {
      contenders[kept] = row;
      kept += (row.key ^ keys[row.leaf]) >> shift == 0 ? 1 : 0;
    }
    contenders.resize(kept);
  }
  std::vector<double> quantiles(keys.size());
  std::ranges::transform(keys, quantiles.begin(),
                         [](std::uint64_t key) { return key == 0 ? 0 : value_of_key(key); });
  return quantiles;
}

}  // namespace hornbeam
