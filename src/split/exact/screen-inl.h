// The screen spares a large node the sort, and still finds the exact best cut.
//
// It sums the rows into coarse *buckets* of neighbouring ranks, and bounds the gain of every cut inside each
// bucket, whatever the order of its rows. Few buckets can reach the best gain known, and for most features
// none can. The rows of those that *survive* are listed one by one, and all others as a few sums.
//
// Squared error and Gini have gains of the form D² / (w (W − w)). Inside a bucket D moves from D0 to D1 by
// steps whose sizes add up to some A, so |D| <= (|D0 + D1| + A) / 2; and the denominator, being concave, is
// least at one end. So has the Newton score, with its penalty added to the weight on either side.
#if defined(HORNBEAM_SPLIT_EXACT_SCREEN_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HORNBEAM_SPLIT_EXACT_SCREEN_INL_H_
#undef HORNBEAM_SPLIT_EXACT_SCREEN_INL_H_
#else
#define HORNBEAM_SPLIT_EXACT_SCREEN_INL_H_
#endif

#include <vector>

#include "data/ranks.h"
#include "split/exact/cuts-inl.h"
#include "split/exact/groups-inl.h"
#include "split/exact/item_list.h"
#include "split/exact/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {

// Bucket 0 holds the missing values.
struct Buckets {
  KeyRange range;
  int shift = 0;

  Buckets(KeyRange keys, std::size_t most) : range(keys) {
    shift = static_cast<int>(std::bit_width((range.highest - range.lowest) / most));
  }
  std::size_t count() const { return ((range.highest - range.lowest) >> shift) + 2; }
  std::uint32_t last_key(std::size_t bucket) const {
    return bucket == 0 ? 0 : range.lowest - 1 + static_cast<std::uint32_t>(bucket << shift);
  }
  HWY_INLINE Keys of(Keys keys) const {
    const Keys bucket = hn::ShiftRightSame(hn::Sub(keys, hn::Set(kKey, range.lowest)), shift);
    return hn::IfThenZeroElse(hn::Eq(keys, hn::Zero(kKey)), hn::Add(bucket, hn::Set(kKey, 1)));
  }
};

// The left sides of the cuts before and after some buckets, and a bound on (2 D)² between them.
struct BucketEnds {
  CutGains before;
  CutGains after;
  Reals deviation_bound;
  double added_balance = 0;
};

// The ends' sums stand in place of their gains, and the sum of the sizes of the tallies between them in place
// of the bound. `falls` has the negative tallies alone.
template <bool kWeighted>
HWY_INLINE BucketEnds plain_ends(const Tallies& node, const LeftSums& before, const LeftSums& after,
                                 const std::int64_t* falls) {
  const auto totals = [&node](const LeftSums& sums) HWY_ATTR -> CutGains {
    const Reals rows = low_field(node, sums(0));
    return {rows, kWeighted ? to_reals(sums(1)) : rows, high_field(node, sums(0))};
  };
  const CutGains start = totals(before);
  const CutGains end = totals(after);
  const Reals fall = high_field(node, hn::LoadU(kWord, falls));
  return {start, end, hn::Sub(hn::Sub(end.gain, start.gain), hn::Add(fall, fall))};
}

// The values are centred, so D is the sum itself but for rounding.
HWY_INLINE BucketEnds sum_ends(const Tallies& node, BucketEnds ends) {
  const Reals both = hn::Abs(hn::Add(ends.before.gain, ends.after.gain));
  const Reals reach = hn::Add(hn::Add(both, ends.deviation_bound), hn::Set(kReal, 2 * std::abs(node.sum)));
  ends.deviation_bound = hn::Mul(reach, reach);
  return ends;
}

// As in newton-inl.h, D is the sum less (w + penalty) × the node's step, so each row's weight moves it too.
HWY_INLINE BucketEnds newton_ends(const Tallies& node, BucketEnds ends) {
  const double l2 = node.newton.l2 / node.weight_unit;
  const double total = node.weight + 2 * l2;
  const double step = node.sum / total;
  const Reals both =
      hn::Add(hn::Add(ends.before.left_weight, ends.after.left_weight), hn::Set(kReal, 2 * l2));
  const Reals inside = hn::Sub(ends.after.left_weight, ends.before.left_weight);
  const Reals steps = hn::MulAdd(inside, hn::Set(kReal, std::abs(step)), ends.deviation_bound);
  const Reals reach =
      hn::Add(hn::Abs(deviation(hn::Add(ends.before.gain, ends.after.gain), both, step)), steps);
  const double unit = total * (node.sum_unit / node.weight_unit * node.sum_unit);
  return {ends.before, ends.after, hn::Mul(hn::Mul(reach, reach), hn::Set(kReal, unit)),
          l2 * (node.weight + l2)};
}

// A row of the class moves its D up by 1 − p for each unit of weight, and any other row moves it down by p.
template <bool kWeighted>
HWY_INLINE BucketEnds class_ends(const Tallies& node, const LeftSums& before, const LeftSums& after) {
  BucketEnds ends{class_totals<kWeighted>(node, before), class_totals<kWeighted>(node, after),
                  hn::Zero(kReal)};
  const Reals both = hn::Add(ends.before.left_weight, ends.after.left_weight);
  const Reals inside = hn::Sub(ends.after.left_weight, ends.before.left_weight);
  ClassReader<kWeighted, LeftSums> starts(node, before);
  ClassReader<kWeighted, LeftSums> finishes(node, after);
  const double inverse_weight = 1 / node.weight;
  for (const double total : node.class_weights) {
    const double share = total * inverse_weight;
    const Reals start = starts.next();
    const Reals finish = finishes.next();
    const Reals steps = hn::MulAdd(hn::Sub(finish, start), hn::Set(kReal, 1 - 2 * share),
                                   hn::Mul(inside, hn::Set(kReal, share)));
    const Reals reach = hn::Add(hn::Abs(deviation(hn::Add(start, finish), both, share)), steps);
    ends.deviation_bound = hn::MulAdd(reach, reach, ends.deviation_bound);
  }
  return ends;
}

// Of buckets i + 1, i + 2, ...
template <bool kWeighted>
HWY_INLINE BucketEnds bucket_ends(const Tallies& node, const Groups& groups, std::size_t i,
                                  bool missing_left) {
  const LeftSums before(groups, i, missing_left);
  const LeftSums after(groups, i + 1, missing_left);
  if (node.score == Score::gini) return class_ends<kWeighted>(node, before, after);
  const BucketEnds ends =
      plain_ends<kWeighted>(node, before, after, groups.sums + node.planes * groups.stride + i + 1);
  return kWeighted && node.score == Score::newton ? newton_ends(node, ends) : sum_ends(node, ends);
}

// The bound on the gain in each bucket, or -1 where it is empty or has no cut that leaves enough rows.
template <bool kWeighted>
HWY_INLINE Reals gain_bound(const Tallies& node, const BucketEnds& ends, double least_rows) {
  const Reals fewest = hn::Max(hn::Add(ends.before.left_rows, hn::Set(kReal, 1)), hn::Set(kReal, least_rows));
  const Reals most = hn::Min(ends.after.left_rows, hn::Set(kReal, node.rows - least_rows));
  Reals least_balance = hn::Min(balance(node, kWeighted ? ends.before.left_weight : fewest),
                                balance(node, kWeighted ? ends.after.left_weight : most));
  if constexpr (kWeighted) least_balance = hn::Add(least_balance, hn::Set(kReal, ends.added_balance));
  const Reals bound =
      hn::Div(ends.deviation_bound, hn::Max(hn::Mul(least_balance, hn::Set(kReal, 4)), hn::Set(kReal, 1)));
  return hn::IfThenElse(hn::Le(fewest, most), bound, hn::Set(kReal, -1));
}

class Screen {
 public:
  static bool applies_to(const Tallies& node) {
    if (node.score == Score::newton) return !node.newton.bounds.binds();
    return node.score == Score::squared_error || node.score == Score::gini;
  }

  // Lists the items among which the best cut is, if it can beat the bar; returns false if it cannot.
  bool shortlist(const Tallies& node, const std::uint32_t* keys, const Buckets& buckets, const Bar& bar,
                 ItemList& list) {
    const Groups groups = sum_buckets(node, keys, buckets);
    const double highest =
        node.weighted ? bound_gains<true>(node, groups, bar) : bound_gains<false>(node, groups, bar);
    if (std::max(highest, node.noise_floor) < bar.to_beat * kSafety) return false;
    // A cut between two buckets is a real one, and raises the bar for the cuts inside them.
    const double known = std::max(bar.to_beat, scan_tallies(node, groups, bar, gains_).gain);
    find_survivors(groups.size, known > node.noise_floor ? known * kSafety : 0);
    list_items(node, keys, buckets, groups, list);
    return true;
  }

 private:
  // Far more than the bounds' rounding error, and than the tolerance for ties.
  static constexpr double kSafety = 1 - 1e-6;

  struct Run {
    std::uint32_t first;
    std::uint32_t last;
  };

  Groups sum_buckets(const Tallies& node, const std::uint32_t* keys, const Buckets& buckets) {
    const std::size_t size = node.items.size;
    std::uint32_t* bucket = buckets_.room_for(size);
    for (std::size_t i = 0; i < size; i += kKeyLanes)
      hn::Store(buckets.of(hn::LoadU(kKey, keys + i)), kKey, bucket + i);
    if (node.score == Score::gini) {
      return grouper_.by_counting(node.items, node.planes, buckets.count(), KeyList{bucket});
    }
    return sum_buckets_by_sign(node.items, bucket, buckets.count());
  }

  // Negative tallies go to a plane of their own after the others, and are then added to the rest.
  Groups sum_buckets_by_sign(const Items items, const std::uint32_t* bucket, std::size_t count) {
    const std::size_t stride = whole_vectors(count);
    const std::size_t planes = items.second != nullptr ? 2 : 1;
    const std::size_t falls = planes * stride;
    std::int64_t* HWY_RESTRICT sums = sums_.room_for(falls + stride);
    clear_words(sums, falls + stride);
    for_each_item<1>(items.size, [=](std::size_t i, std::size_t) {
      sums[bucket[i] + (static_cast<std::size_t>(items.first[i] >> 63) & falls)] += items.first[i];
    });
    if (items.second != nullptr) {
      for (std::size_t i = 0; i < items.size; ++i) sums[stride + bucket[i]] += items.second[i];
    }
    const bool has_missing = (sums[0] | sums[falls]) != 0;
    for (std::size_t i = 0; i < stride; i += kWordLanes) {
      hn::Store(hn::Add(hn::Load(kWord, sums + i), hn::Load(kWord, sums + falls + i)), kWord, sums + i);
    }
    for (std::size_t plane = 0; plane < planes; ++plane) make_running(sums + plane * stride, stride);
    return {sums, stride, count, {has_missing ? sums : nullptr, stride}};
  }

  // bounds_[i] is for bucket i + 1, with missing values on whichever side is better. Returns the highest.
  template <bool kWeighted>
  double bound_gains(const Tallies& node, const Groups groups, const Bar& bar) {
    const std::size_t size = groups.size - 1;
    double* bounds = bounds_.room_for(size);
    Reals highest = hn::Set(kReal, -1);
    for (int side = 0; side <= static_cast<int>(groups.missing.words != nullptr); ++side) {
      for (std::size_t i = 0; i < size; i += kWordLanes) {
        const BucketEnds ends = bucket_ends<kWeighted>(node, groups, i, side == 1);
        Reals bound =
            hn::IfThenElse(hn::FirstN(kReal, size - i), gain_bound<kWeighted>(node, ends, bar.minimums.rows),
                           hn::Set(kReal, -1));
        if (side == 1) bound = hn::Max(bound, hn::Load(kReal, bounds + i));
        hn::Store(bound, kReal, bounds + i);
        highest = hn::Max(highest, bound);
      }
    }
    return hn::ReduceMax(kReal, highest);
  }

  // Each run costs a pass over the keys, so survivors that are close share one.
  void find_survivors(std::size_t buckets, double least_gain) {
    const std::size_t gap = 1 + buckets / 64;
    runs_.clear();
    for (std::size_t i = 0; i + 1 < buckets; i += kWordLanes) {
      const auto survives = hn::Ge(hn::Load(kReal, bounds_.data() + i), hn::Set(kReal, least_gain));
      if (hn::AllFalse(kReal, survives)) continue;
      const auto first = static_cast<std::uint32_t>(i + 1 + hn::FindKnownFirstTrue(kReal, survives));
      const auto last = static_cast<std::uint32_t>(i + 1 + hn::FindKnownLastTrue(kReal, survives));
      if (runs_.empty() || first > runs_.back().last + gap) runs_.push_back({first, last});
      runs_.back().last = last;
    }
  }

  void list_items(const Tallies& node, const std::uint32_t* keys, const Buckets& buckets,
                  const Groups& groups, ItemList& list) {
    const auto add_between = [&](std::size_t after, std::size_t last) {
      list.add_sum(buckets.last_key(last), [&](std::size_t plane) {
        return groups.sums[plane * groups.stride + last] - groups.sums[plane * groups.stride + after];
      });
    };
    list.start(node, node.items.size, runs_.size() + 2);
    list.add_sum(kMissingRank, [&](std::size_t plane) { return groups.sums[plane * groups.stride]; });
    std::size_t done = 0;
    for (const Run& run : runs_) {
      add_between(done, run.first - 1);
      for (const std::uint32_t position : rows_in(run, node.items.size))
        list.add_row(keys[position], position);
      done = run.last;
    }
    add_between(done, groups.size - 1);
  }

  std::span<const std::uint32_t> rows_in(const Run& run, std::size_t size) {
    std::uint32_t* positions = positions_.room_for(size);
    const std::uint32_t* bucket = buckets_.data();
    const Keys first = hn::Set(kKey, run.first);
    const Keys length = hn::Set(kKey, run.last - run.first + 1);
    Keys position = hn::Iota(kKey, 0);
    std::size_t found = 0;
    for (std::size_t i = 0; i < size; i += kKeyLanes) {
      const auto inside =
          hn::And(hn::Lt(hn::Sub(hn::Load(kKey, bucket + i), first), length), hn::FirstN(kKey, size - i));
      hn::StoreU(hn::Compress(position, inside), kKey, positions + found);
      found += hn::CountTrue(kKey, inside);
      position = hn::Add(position, hn::Set(kKey, kKeyLanes));
    }
    return {positions, found};
  }

  Grouper grouper_;
  Buffer<std::uint32_t> buckets_;
  Buffer<std::uint32_t> positions_;
  Buffer<std::int64_t> sums_;
  Buffer<double> bounds_;
  Buffer<double> gains_;
  std::vector<Run> runs_;
};

}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
