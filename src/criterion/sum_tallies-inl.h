// Tallying a node for the scores that need only a weight and a sum: squared error, Poisson and Newton.
#if defined(HORNBEAM_CRITERION_SUM_TALLIES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HORNBEAM_CRITERION_SUM_TALLIES_INL_H_
#undef HORNBEAM_CRITERION_SUM_TALLIES_INL_H_
#else
#define HORNBEAM_CRITERION_SUM_TALLIES_INL_H_
#endif

#include <cmath>

#include "criterion/lanes-inl.h"
#include "criterion/node_rows.h"
#include "criterion/tallies.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {

// Rows i, i + 1, ... of a node. Lanes past its end weigh nothing and repeat its first value.
struct RowLanes {
  Words count;
  Reals weight;
  Reals value;
};

template <bool kWeighted>
HWY_INLINE RowLanes load_rows(const NodeRows& rows, std::size_t i) {
  const auto live = hn::FirstN(kReal, rows.size - i);
  const Words count = hn::IfThenElseZero(hn::RebindMask(kWord, live), load_as_words(rows.counts + i));
  const Reals weight =
      kWeighted ? hn::IfThenElseZero(live, hn::LoadU(kReal, rows.weights + i)) : to_reals(count);
  return {count, weight,
          hn::IfThenElse(live, hn::LoadU(kReal, rows.values + i), hn::Set(kReal, rows.values[0]))};
}

// What a row adds to a sum.
HWY_INLINE Reals addend(const RowLanes& row, Score score, double centre) {
  if (score == Score::newton)
    return hn::IfThenZeroElse(hn::Eq(to_reals(row.count), hn::Zero(kReal)), row.value);
  return hn::Mul(row.weight, hn::Sub(row.value, hn::Set(kReal, centre)));
}

struct Moments {
  std::int64_t rows = 0;
  double weight = 0;
  double mean = 0;
  bool pure = true;
};

template <bool kWeighted>
HWY_INLINE Moments moments_of(const NodeRows& rows) {
  const Reals first = hn::Set(kReal, rows.values[0]);
  Words count = hn::Zero(kWord);
  Reals weight = hn::Zero(kReal);
  Reals sum = hn::Zero(kReal);
  auto differs = hn::MaskFalse(kReal);
  for (std::size_t i = 0; i < rows.size; i += kWordLanes) {
    const RowLanes row = load_rows<kWeighted>(rows, i);
    count = hn::Add(count, row.count);
    weight = hn::Add(weight, row.weight);
    sum = hn::Add(sum, hn::Mul(row.weight, hn::Sub(row.value, first)));
    differs = hn::Or(differs, hn::Ne(row.value, first));
  }
  if (hn::AllFalse(kReal, differs) && !kWeighted) return {};
  const std::int64_t total_rows = hn::ReduceSum(kWord, count);
  const double total = kWeighted ? hn::ReduceSum(kReal, weight) : static_cast<double>(total_rows);
  return {total_rows, total, rows.values[0] + hn::ReduceSum(kReal, sum) / total,
          hn::AllFalse(kReal, differs)};
}

template <bool kWeighted>
HWY_INLINE double total_magnitude(const NodeRows& rows, Score score, double centre) {
  Reals total = hn::Zero(kReal);
  for (std::size_t i = 0; i < rows.size; i += kWordLanes) {
    total = hn::Add(total, hn::Abs(addend(load_rows<kWeighted>(rows, i), score, centre)));
  }
  return hn::ReduceSum(kReal, total);
}

// Writes the rows' words and the node's totals. Returns Σ weight × (scaled distance from the centre)².
template <bool kWeighted>
HWY_INLINE double write_tallies(const NodeRows& rows, double centre, double sum_scale, double weight_scale,
                                Tallies& tallies) {
  std::int64_t* first = tallies.first_words.room_for(rows.size);
  std::int64_t* second = kWeighted ? tallies.second_words.room_for(rows.size) : nullptr;
  Words total_sum = hn::Zero(kWord);
  Words total_weight = hn::Zero(kWord);
  Reals squares = hn::Zero(kReal);
  for (std::size_t i = 0; i < rows.size; i += kWordLanes) {
    const RowLanes row = load_rows<kWeighted>(rows, i);
    const Reals scaled = hn::Mul(addend(row, tallies.score, centre), hn::Set(kReal, sum_scale));
    const Reals distance = hn::Mul(hn::Sub(row.value, hn::Set(kReal, centre)), hn::Set(kReal, sum_scale));
    const Words sum = to_words(scaled);
    squares = hn::Add(squares, hn::Mul(scaled, distance));
    total_sum = hn::Add(total_sum, sum);
    hn::Store(hn::Add(hn::ShiftLeftSame(sum, static_cast<int>(tallies.count_bits)), row.count), kWord,
              first + i);
    if constexpr (kWeighted) {
      // However light a row is, it weighs something, so that no side of a cut is weightless.
      const Words least = hn::Min(row.count, hn::Set(kWord, 1));
      const Words weight = hn::Max(to_words(hn::Mul(row.weight, hn::Set(kReal, weight_scale))), least);
      total_weight = hn::Add(total_weight, weight);
      hn::Store(weight, kWord, second + i);
    }
  }
  tallies.items = {first, second, nullptr, rows.size};
  tallies.sum = static_cast<double>(hn::ReduceSum(kWord, total_sum));
  tallies.weight = kWeighted ? static_cast<double>(hn::ReduceSum(kWord, total_weight)) : tallies.rows;
  return hn::ReduceSum(kReal, squares);
}

inline double poisson_deviance_of(const NodeRows& rows, double rate) {
  double half = 0;
  for (std::size_t i = 0; i < rows.size; ++i) {
    if (rows.values[i] > 0) half += rows.weight(i) * rows.values[i] * std::log(rows.values[i] / rate);
  }
  return 2 * half;
}

// Returns false for a pure node. The units follow from the formulas in gains-inl.h.
template <bool kWeighted>
HWY_INLINE bool tally_sums(const NodeRows& rows, Score score, Tallies& tallies) {
  const Moments moments = moments_of<kWeighted>(rows);
  if (moments.pure && score != Score::newton) return false;
  tallies.score = score;
  tallies.weighted = kWeighted;
  tallies.planes = kWeighted ? 2 : 1;
  tallies.rows = static_cast<double>(moments.rows);
  tallies.count_bits = static_cast<std::uint32_t>(std::bit_width(static_cast<std::uint64_t>(moments.rows)));
  const double centre = score == Score::squared_error ? moments.mean : 0;
  const double magnitude = total_magnitude<kWeighted>(rows, score, centre);
  if (magnitude == 0) return false;
  const double sum_scale = scale_for(magnitude, sum_bits(tallies.count_bits));
  const double weight_scale = kWeighted ? scale_for(moments.weight, kMaxFieldBits) : 1;
  const double squares = write_tallies<kWeighted>(rows, centre, sum_scale, weight_scale, tallies);
  tallies.sum_unit = 1 / sum_scale;
  tallies.weight_unit = 1 / weight_scale;
  if (score == Score::poisson) {
    tallies.gain_unit = 2 * tallies.sum_unit;
    tallies.impurity = poisson_deviance_of(rows, moments.mean) / tallies.gain_unit;
    tallies.noise_floor = 1e-13 * tallies.sum;
  } else if (score == Score::newton) {
    tallies.newton.residual = tallies.sum * tallies.sum_unit;
    tallies.newton.hessian = tallies.weight * tallies.weight_unit;
    tallies.gain_unit = 1;
    // Exact where the hessians are equal; it serves only to tell a gain from rounding error.
    tallies.impurity =
        squares * tallies.sum_unit * tallies.sum_unit * static_cast<double>(rows.size) / moments.weight;
    tallies.noise_floor = 0;
  } else {
    tallies.gain_unit = tallies.weight * weight_scale * tallies.sum_unit * tallies.sum_unit;
    tallies.impurity = squares / (tallies.weight * weight_scale);
    tallies.noise_floor = 1e-18 * tallies.impurity;
  }
  return true;
}

}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
