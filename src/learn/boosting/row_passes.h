// The simple loops that a round of boosting makes over its rows. With small trees they are half its time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace hornbeam {

// `products` may be `values`.
void multiply(const double* values, const double* weights, std::size_t size, double* products);

struct RowDraw {
  std::uint64_t key;
  std::uint64_t limit;           // a row is drawn if its lot is at most this
  const std::uint32_t* numbers;  // null where rows are numbered from 0
  const double* weights;         // null for ones
};
// Writes the weights of the rows that are drawn, and zeros for the others. Returns how many have any weight.
std::size_t draw_rows(const RowDraw& draw, std::size_t begin, std::size_t end, double* drawn);

void add_leaf_values(std::span<const double> values, const std::uint16_t* leaf_of_row,
                     std::span<double> scores);

// Rounds each value to the last place of `rounder`, and adds so many units to its leaf's sum.
void add_to_leaves(std::span<const double> values, double rounder, const std::uint16_t* leaf_of_row,
                   std::span<std::int64_t> sums);

}  // namespace hornbeam
