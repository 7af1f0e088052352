// The exact search's two kinds of cuts, as the scan takes them.
#if defined(HORNBEAM_SPLIT_EXACT_CUTS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HORNBEAM_SPLIT_EXACT_CUTS_INL_H_
#undef HORNBEAM_SPLIT_EXACT_CUTS_INL_H_
#else
#define HORNBEAM_SPLIT_EXACT_CUTS_INL_H_
#endif

#include "criterion/gains-inl.h"
#include "criterion/newton-inl.h"
#include "split/exact/kernel.h"
#include "split/scan-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {

// Loads the planes of the sums on the left of cuts i, i + 1, ...
class LeftSums {
 public:
  HWY_INLINE LeftSums(const Groups& groups, std::size_t i, bool missing_left)
      : sums_(groups.sums + i),
        stride_(groups.stride),
        absent_(missing_left ? nullptr : groups.missing.words) {}

  HWY_INLINE Words operator()(std::size_t plane) const {
    const Words sums = hn::LoadU(kWord, sums_ + plane * stride_);
    return absent_ != nullptr ? hn::Sub(sums, hn::Set(kWord, absent_[plane * stride_])) : sums;
  }

 private:
  const std::int64_t* sums_;
  std::size_t stride_;
  const std::int64_t* absent_;
};

class NewtonGains {
 public:
  NewtonGains(const Tallies& node, int direction) : node_(node), gain_(node.newton), direction_(direction) {}

  HWY_INLINE CutGains operator()(const LeftSums& left) const {
    const Reals weight = to_reals(left(1));
    const Reals unit = hn::Set(kReal, node_.weight_unit);
    const Reals residual = hn::Mul(high_field(node_, left(0)), hn::Set(kReal, node_.sum_unit));
    const Reals right_hessian = hn::Mul(hn::Sub(hn::Set(kReal, node_.weight), weight), unit);
    return {low_field(node_, left(0)), weight,
            gain_(kReal, residual, hn::Mul(weight, unit), right_hessian, direction_)};
  }

 private:
  const Tallies& node_;
  NewtonGain<RealTag> gain_;
  int direction_;
};

template <class Gains>
struct TallyCuts {
  const Tallies& node;
  Groups groups;
  Gains gains;

  std::size_t size() const { return groups.size; }
  double rows() const { return node.rows; }
  double weight() const { return node.weight; }
  bool has_missing() const { return groups.missing.words != nullptr; }
  HWY_INLINE Sides<RealTag> at(RealTag /*d*/, std::size_t i, bool missing_left) const {
    const CutGains cuts = gains(LeftSums(groups, i, missing_left));
    // Only Newton gains are negative on purpose.
    if constexpr (std::is_same_v<Gains, NewtonGains>) return {cuts.left_rows, cuts.left_weight, cuts.gain};
    return {cuts.left_rows, cuts.left_weight, hn::Max(cuts.gain, hn::Set(kReal, node.noise_floor))};
  }
};

struct KnownCuts {
  const Tallies& node;
  const ListedCuts& listed;

  std::size_t size() const { return listed.size; }
  double rows() const { return node.rows; }
  double weight() const { return node.weight; }
  bool has_missing() const { return listed.has_missing; }
  HWY_INLINE Sides<RealTag> at(RealTag d, std::size_t i, bool missing_left) const {
    const ListedCuts::Side& side = listed.sides[missing_left ? 1 : 0];
    return {hn::LoadU(d, side.left_rows + i), hn::LoadU(d, side.left_weight + i),
            hn::Max(hn::LoadU(d, side.gain + i), hn::Set(d, node.noise_floor))};
  }
};

template <class Gains, class... More>
HWY_NOINLINE Cut scan_with(const Tallies& node, const Groups& groups, const Bar& bar, double* scratch,
                           More... more) {
  return scan(kReal, TallyCuts<Gains>{node, groups, Gains(node, more...)}, bar.minimums, bar.to_beat,
              scratch);
}

template <bool kWeighted>
HWY_INLINE Cut scan_by_score(const Tallies& node, const Groups& groups, const Bar& bar, double* scratch) {
  switch (node.score) {
    case Score::gini:
      return scan_with<ClassGains<Score::gini, kWeighted>>(node, groups, bar, scratch);
    case Score::entropy:
      return scan_with<ClassGains<Score::entropy, kWeighted>>(node, groups, bar, scratch);
    case Score::misclassification:
      return scan_with<ClassGains<Score::misclassification, kWeighted>>(node, groups, bar, scratch);
    case Score::poisson:
      return scan_with<SumGains<Score::poisson, kWeighted>>(node, groups, bar, scratch);
    case Score::newton:
      return scan_with<NewtonGains>(node, groups, bar, scratch, bar.direction);
    default:
      return scan_with<SumGains<Score::squared_error, kWeighted>>(node, groups, bar, scratch);
  }
}

HWY_INLINE Cut scan_tallies(const Tallies& node, const Groups& groups, const Bar& bar,
                            Buffer<double>& scratch) {
  double* gains = scratch.room_for(groups.size);
  return node.weighted ? scan_by_score<true>(node, groups, bar, gains)
                       : scan_by_score<false>(node, groups, bar, gains);
}

}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
