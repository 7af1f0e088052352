// A row's residual, hessian and count as one 64-bit *cell*, so that one integer addition puts it in a bin:
//
//   bits 63-38  the residual, signed      bits 37-12  the hessian, at least 1      bits 11-0  the count, 1
//
// The units are chosen so that the cells of any `kRowsPerBlock` rows add up without one field running into
// the next, and so that the sums of all rows fit 32 bits. Integer sums are the same in any order, and a
// sibling's follow exactly by subtraction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/team.h"
#include "base/wide_sum.h"

namespace hornbeam {

inline constexpr int kHessianShift = 12;
inline constexpr int kResidualShift = 38;
inline constexpr std::size_t kRowsPerBlock = (1 << kHessianShift) - 1;
inline constexpr std::uint64_t kMostBoostedRows = 1'000'000'000;

// What a tree is grown on. The arrays have a place for each row of the process.
struct Gradients {
  const double* residuals = nullptr;
  const double* hessians = nullptr;  // null for ones
  const double* weights = nullptr;   // null for ones; a row without weight takes no part
  // Over all processes: the rows that take part, and the sums of the arrays' magnitudes.
  std::uint64_t rows = 0;
  WideSum residual_size;
  WideSum hessian_size;
  WideSum weight_size;
};

// A cell holds (residual - centre × hessian) / residual_unit and min(hessian, hessian_cap) / hessian_unit.
struct CellScale {
  double residual_unit = 0;  // 0 where there is nothing to fit
  double hessian_unit = 1;
  double centre = 0;
  double hessian_cap = 0;
  // In the cells' units, the sum of the squared residuals over that of the hessians: what setting a random
  // group of rows apart gains on average. Only a category with many levels needs it.
  double chance_gain = 0;

  // What a gain of 1 in the cells' units is in real ones.
  double gain_unit() const { return residual_unit / hessian_unit * residual_unit; }
};

CellScale choose_scale(const WideSum& residual_size, const WideSum& hessian_size, double l2);

// Sets `chance_gain`. All members call this together.
void measure_chance_gain(std::span<const double> residuals, const WideSum& hessian_size, Member& member,
                         CellScale& scale);

// `hessians` may be null for ones.
void pack(const CellScale& scale, const double* residuals, const double* hessians, std::size_t size,
          std::uint64_t* cells);

// Packs one node's rows anew, at a scale of their own, for when a few rows elsewhere have set so coarse a
// one that theirs drown in it. All members call this together, each with its share of the node's rows.
CellScale repack(const Gradients& gradients, std::span<const std::uint32_t> rows, double l2, Member& member,
                 std::uint64_t* cells);

}  // namespace hornbeam
