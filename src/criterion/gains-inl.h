// The gain of a vector of cuts, from the sums of tallies on their left. With W and S the node's weight and
// sum, and w and s the left side's:
//
//   squared error        W × (s − w S/W)² / (w (W − w))
//   Gini                 the same, summed over the classes, with s a class's weight
//   Poisson              2 × (s ln(s / expected s) + the same on the right)
//   entropy              half of that, summed over the classes, in nats
//   misclassification    the two sides' heaviest classes, less the node's
//
// Factors that are the same for every cut are left to `Tallies::gain_unit`. `left(plane)` loads a plane.
#if defined(HORNBEAM_CRITERION_GAINS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HORNBEAM_CRITERION_GAINS_INL_H_
#undef HORNBEAM_CRITERION_GAINS_INL_H_
#else
#define HORNBEAM_CRITERION_GAINS_INL_H_
#endif

#include <hwy/contrib/math/math-inl.h>

#include "criterion/lanes-inl.h"
#include "criterion/tallies.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {

struct CutGains {
  Reals left_rows;
  Reals left_weight;
  Reals gain;
};

HWY_INLINE Reals low_field(const Tallies& node, Words words) {
  return to_reals(hn::And(words, hn::Set(kWord, node.count_mask())));
}

HWY_INLINE Reals high_field(const Tallies& node, Words words) {
  return to_reals(hn::ShiftRightSame(words, static_cast<int>(node.count_bits)));
}

// How far a side's sum is from its weight's share of the node's.
HWY_INLINE Reals deviation(Reals sum, Reals weight, double mean) {
  return hn::Sub(sum, hn::Mul(weight, hn::Set(kReal, mean)));
}

HWY_INLINE Reals balance(const Tallies& node, Reals weight) {
  return hn::Mul(weight, hn::Sub(hn::Set(kReal, node.weight), weight));
}

// s ln(s / expected) for both sides, where 0 ln 0 is 0.
HWY_INLINE Reals log_likelihood_ratio(const Tallies& node, Reals sum, Reals weight, double total) {
  const auto side = [rate = hn::Set(kReal, total / node.weight)](Reals s, Reals w) HWY_ATTR {
    const Reals ratio =
        hn::IfThenElse(hn::Gt(s, hn::Zero(kReal)), hn::Div(s, hn::Mul(w, rate)), hn::Set(kReal, 1));
    return hn::Mul(s, hn::Log(kReal, ratio));
  };
  return hn::Add(side(sum, weight),
                 side(hn::Sub(hn::Set(kReal, total), sum), hn::Sub(hn::Set(kReal, node.weight), weight)));
}

template <Score kScore, bool kWeighted>
class SumGains {
 public:
  explicit SumGains(const Tallies& node) : node_(node), mean_(node.sum / node.weight) {}

  template <class Load>
  HWY_INLINE CutGains operator()(const Load& left) const {
    const Words words = left(0);
    const Reals rows = low_field(node_, words);
    const Reals weight = kWeighted ? to_reals(left(1)) : rows;
    const Reals sum = high_field(node_, words);
    if constexpr (kScore == Score::poisson) {
      return {rows, weight, log_likelihood_ratio(node_, sum, weight, node_.sum)};
    } else {
      const Reals off = deviation(sum, weight, mean_);
      return {rows, weight, hn::Div(hn::Mul(off, off), balance(node_, weight))};
    }
  }

 private:
  const Tallies& node_;
  double mean_;
};

// Unpacks the classes of a sum of tallies one after another.
template <bool kWeighted, class Load>
class ClassReader {
 public:
  HWY_INLINE ClassReader(const Tallies& node, const Load& load) : node_(node), load_(load) {}

  // The next class's weight.
  HWY_INLINE Reals next() {
    if (kWeighted || fields_left_ == 0) {
      words_ = load_(plane_++);
      fields_left_ = node_.classes_per_plane;
    }
    if constexpr (kWeighted) return high_field(node_, words_);
    const Reals count = low_field(node_, words_);
    words_ = hn::ShiftRightSame(words_, static_cast<int>(node_.count_bits));
    --fields_left_;
    return count;
  }

 private:
  const Tallies& node_;
  const Load& load_;
  Words words_ = hn::Zero(kWord);
  std::size_t plane_ = 0;
  std::uint32_t fields_left_ = 0;
};

// The rows and weight of a sum of class tallies. Planes can be added without overflow, as no field can
// exceed the node's total.
template <bool kWeighted, class Load>
HWY_INLINE CutGains class_totals(const Tallies& node, const Load& load) {
  Words words = load(0);
  for (std::size_t plane = 1; plane < node.planes; ++plane) words = hn::Add(words, load(plane));
  if constexpr (kWeighted) return {low_field(node, words), high_field(node, words), hn::Zero(kReal)};
  Words folded = words;
  for (std::size_t k = 1; k < std::min<std::size_t>(node.classes(), node.classes_per_plane); ++k) {
    words = hn::ShiftRightSame(words, static_cast<int>(node.count_bits));
    folded = hn::Add(folded, words);
  }
  const Reals rows = low_field(node, folded);
  return {rows, rows, hn::Zero(kReal)};
}

template <Score kScore, bool kWeighted>
class ClassGains {
 public:
  explicit ClassGains(const Tallies& node) : node_(node), inverse_weight_(1 / node.weight) {}

  template <class Load>
  HWY_INLINE CutGains operator()(const Load& left) const {
    CutGains cuts = class_totals<kWeighted>(node_, left);
    ClassReader<kWeighted, Load> classes(node_, left);
    if constexpr (kScore == Score::gini) {
      const Reals share = hn::Mul(cuts.left_weight, hn::Set(kReal, inverse_weight_));
      for (const double total : node_.class_weights) {
        const Reals off = deviation(classes.next(), share, total);
        cuts.gain = hn::Add(cuts.gain, hn::Mul(off, off));
      }
      cuts.gain = hn::Div(cuts.gain, balance(node_, cuts.left_weight));
    } else if constexpr (kScore == Score::entropy) {
      for (const double total : node_.class_weights) {
        cuts.gain = hn::Add(cuts.gain, log_likelihood_ratio(node_, classes.next(), cuts.left_weight, total));
      }
    } else {
      cuts.gain = hn::Sub(rightly_classed(classes), hn::Set(kReal, node_.weight - node_.impurity));
    }
    return cuts;
  }

 private:
  template <class Reader>
  HWY_INLINE Reals rightly_classed(Reader& classes) const {
    Reals left = hn::Zero(kReal);
    Reals right = hn::Zero(kReal);
    for (const double total : node_.class_weights) {
      const Reals weight = classes.next();
      left = hn::Max(left, weight);
      right = hn::Max(right, hn::Sub(hn::Set(kReal, total), weight));
    }
    return hn::Add(left, right);
  }

  const Tallies& node_;
  double inverse_weight_;
};

}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
