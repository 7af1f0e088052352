// The one scan. It takes ordered groups of statistics and returns the best cut; leaf minimums, the side for
// missing values and tie-breaking are written here only.
//
// `Cuts` describes one feature in one node:
//   size()                     the number of groups; empty ones are harmless
//   rows(), weight()           of the whole node, with the rows that lack the feature
//   has_missing()
//   at(d, i, missing_left)     the `Sides` of cuts i, i + 1, ...; lanes past the last cut may hold anything
#if defined(HORNBEAM_SPLIT_SCAN_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HORNBEAM_SPLIT_SCAN_INL_H_
#undef HORNBEAM_SPLIT_SCAN_INL_H_
#else
#define HORNBEAM_SPLIT_SCAN_INL_H_
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <limits>

#include "split/cut.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class D>
struct Sides {
  hn::Vec<D> left_rows;
  hn::Vec<D> left_weight;
  hn::Vec<D> gain;  // not negative where the cut is possible; negative or NaN rules it out
};

// Which cuts leave enough on both sides.
template <class D, class Cuts>
HWY_INLINE hn::Mask<D> admissible(D d, const Sides<D>& sides, const Cuts& cuts,
                                  const LeafMinimums& minimums) {
  using T = hn::TFromD<D>;
  const auto within = [d](hn::Vec<D> left, double least, double total) HWY_ATTR {
    return hn::And(hn::Ge(left, hn::Set(d, static_cast<T>(least))),
                   hn::Le(left, hn::Set(d, static_cast<T>(total - least))));
  };
  const auto ok =
      hn::And(within(sides.left_rows, minimums.rows, cuts.rows()), hn::Ge(sides.gain, hn::Zero(d)));
  return minimums.weight > 0 ? hn::And(ok, within(sides.left_weight, minimums.weight, cuts.weight())) : ok;
}

// Writes each cut's gain, or `Cut::kNone`, and returns the highest if it is above `to_beat`.
template <class D, class Cuts>
HWY_INLINE double score_cuts(D d, const Cuts& cuts, bool missing_left, const LeafMinimums& minimums,
                             double to_beat, hn::TFromD<D>* HWY_RESTRICT gains) {
  const auto none = hn::Set(d, Cut::kNone);
  const std::size_t size = cuts.size();
  auto highest = none;
  for (std::size_t i = 0; i < size; i += hn::Lanes(d)) {
    const Sides<D> sides = cuts.at(d, i, missing_left);
    const auto ok = hn::And(admissible(d, sides, cuts, minimums), hn::FirstN(d, size - i));
    const auto gain = hn::IfThenElse(ok, sides.gain, none);
    hn::StoreU(gain, d, gains + i);
    highest = hn::Max(highest, gain);
  }
  // Most features lose, and a comparison tells sooner than a reduction.
  if (hn::AllFalse(d, hn::Gt(highest, hn::Set(d, static_cast<hn::TFromD<D>>(to_beat))))) return Cut::kNone;
  return hn::ReduceMax(d, highest);
}

// Of the cuts tied with the best, the one with the fewest rows on the left: the lowest threshold. Without
// missing rows to learn from, missing values go to the heavier side.
template <class D, class Cuts>
HWY_INLINE Cut first_of_the_best(D d, const Cuts& cuts, bool missing_left, double highest,
                                 const hn::TFromD<D>* gains) {
  using T = hn::TFromD<D>;
  const auto tied = hn::Set(d, static_cast<T>(highest - kTieTolerance * highest));
  const auto never = hn::Set(d, std::numeric_limits<T>::infinity());
  T fewest = std::numeric_limits<T>::infinity();
  Cut best;
  for (std::size_t i = 0; i < cuts.size(); i += hn::Lanes(d)) {
    const auto is_tied = hn::Ge(hn::LoadU(d, gains + i), tied);
    if (hn::AllFalse(d, is_tied)) continue;
    const Sides<D> sides = cuts.at(d, i, missing_left);
    const auto rows = hn::IfThenElse(is_tied, sides.left_rows, never);
    const auto least = hn::MinOfLanes(d, rows);
    if (hn::GetLane(least) >= fewest) continue;
    fewest = hn::GetLane(least);
    const std::size_t lane = hn::FindKnownFirstTrue(d, hn::Eq(rows, least));
    const double left_weight = hn::ExtractLane(sides.left_weight, lane);
    const bool left_is_heavier = !beats(cuts.weight() - left_weight, left_weight);
    best = {gains[i + lane], static_cast<std::uint32_t>(i + lane),
            cuts.has_missing() ? missing_left : left_is_heavier};
  }
  return best;
}

// The best cut, if it beats `to_beat` (`Cut::kNone` for any). `gains` is scratch for `cuts.size()` numbers
// and one vector more.
template <class D, class Cuts>
HWY_INLINE Cut scan(D d, const Cuts& cuts, const LeafMinimums& minimums, double to_beat,
                    hn::TFromD<D>* gains) {
  Cut best;
  for (int missing_left = 0; missing_left <= static_cast<int>(cuts.has_missing()); ++missing_left) {
    const double highest = score_cuts(d, cuts, missing_left != 0, minimums, to_beat, gains);
    if (highest < 0 || !beats(highest, to_beat)) continue;
    best = first_of_the_best(d, cuts, missing_left != 0, highest, gains);
    to_beat = highest;
  }
  return best;
}

}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
