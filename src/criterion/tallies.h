// A node's additive statistics, as integers.
//
// A row's *tally* packs what it adds to a group of rows into a 64-bit word, so that one addition accumulates
// it all. Integer sums are exact, so every search path, SIMD target and order of rows sees the same sums.
// Real numbers are scaled afresh in each node to fill their field, which holds 30 bits at the very least and
// about 50 in the small nodes that make up most of a tree. A sum of tallies takes one or more *planes*:
//
//   sums                  plane 0: count, then Σ weight × value above it
//   weighted sums         plane 0 as above; plane 1: weight
//   classes               a count for each class present in the node, as many to a plane as fit
//   weighted classes      a plane for each class: count, then weight above it
//
// For squared error the values are centred on the node's mean. Gini on two classes is squared error on 0
// and 1, doubled, and is tallied as that.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/buffer.h"
#include "criterion/newton.h"
#include "criterion/node_rows.h"

namespace hornbeam {

// Things to be summed by group: rows, or sums that stand in for many rows.
struct Items {
  const std::int64_t* first = nullptr;
  const std::int64_t* second = nullptr;  // weighted sums only; it adds to plane 1
  const std::uint32_t* plane = nullptr;  // where `first` adds; null for plane 0
  std::size_t size = 0;
};

// One sum of tallies in a table of them that is stored plane by plane.
struct TallySum {
  const std::int64_t* words = nullptr;
  std::size_t stride = 0;
  std::int64_t operator[](std::size_t plane) const { return words[plane * stride]; }
};

// No field exceeds this many bits, so each converts to a double exactly and cheaply.
inline constexpr int kMaxFieldBits = 50;

struct Tallies {
  Score score = Score::squared_error;
  bool weighted = false;
  std::uint32_t count_bits = 0;
  std::uint32_t planes = 1;
  std::uint32_t classes_per_plane = 1;
  Items items;

  // The node's totals, in the units of the fields.
  double rows = 0;
  double weight = 0;
  double sum = 0;
  std::vector<double> class_weights;

  // Gains are compared in the node's own unit, in which they neither overflow nor underflow.
  double impurity = 0;     // total, in that unit: the gain of a perfect split
  double noise_floor = 0;  // smaller gains are rounding error, and are raised to this so that they tie
  double gain_unit = 1;
  double weight_unit = 1;
  double sum_unit = 1;
  NewtonNode newton;  // in real units, which are also those of its gains

  Buffer<std::int64_t> first_words;
  Buffer<std::int64_t> second_words;
  Buffer<std::uint32_t> planes_of_rows;

  std::size_t classes() const { return class_weights.size(); }
  std::int64_t count_mask() const { return (std::int64_t{1} << count_bits) - 1; }

  double sum_of(TallySum tally) const { return static_cast<double>(tally[0] >> count_bits); }
  double class_weight_of(TallySum tally, std::size_t k) const {
    if (weighted) return static_cast<double>(tally[k] >> count_bits);
    return static_cast<double>(tally[k / classes_per_plane] >> (k % classes_per_plane * count_bits) &
                               count_mask());
  }
  double weight_of(TallySum tally) const {
    if (!is_for_classes(score)) return static_cast<double>(weighted ? tally[1] : tally[0] & count_mask());
    double total = 0;
    for (std::size_t k = 0; k < classes(); ++k) total += class_weight_of(tally, k);
    return total;
  }
};

// The power of two that brings a positive total just under 2^bits. Being a power of two, it keeps whole
// numbers whole.
inline double scale_for(double total, int bits) {
  constexpr int kBias = 1023;
  const int exponent = static_cast<int>(std::bit_cast<std::uint64_t>(total) >> 52) - kBias + 1;
  return std::bit_cast<double>(static_cast<std::uint64_t>(std::min(bits - exponent, kBias) + kBias) << 52);
}

// The bits left for a sum above a count.
inline int sum_bits(std::uint32_t count_bits) {
  return std::min(kMaxFieldBits, 62 - static_cast<int>(count_bits));
}

}  // namespace hornbeam
