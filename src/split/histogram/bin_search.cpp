#include "split/histogram/bin_search.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/random.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "split/histogram/bin_search.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers come after the one above.
#include <hwy/highway.h>

#include "criterion/newton-inl.h"
#include "split/scan-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {

using D = hn::CappedTag<float, kBinAlignment>;
constexpr hn::RebindToSigned<D> di;
constexpr hn::RebindToUnsigned<D> du;

// One feature's running sums.
struct Planes {
  const std::int32_t* residuals;
  const std::int32_t* hessians;
  const std::int32_t* rows;
  const std::int32_t* weights;

  BinSums at(std::size_t bin) const { return {residuals[bin], hessians[bin], rows[bin]}; }
};

// The cuts after each of the first `count` groups, as the scan takes them. Whatever the node holds beyond
// those groups is missing.
struct BinCuts {
  Planes planes;
  std::size_t count;
  BinSums all;
  std::int32_t all_weight;
  NewtonGain<D> gain;
  int direction;
  BinSums missing = all - planes.at(count - 1);
  std::int32_t missing_weight = all_weight - planes.weights[count - 1];

  std::size_t size() const { return count; }
  double rows() const { return all.rows; }
  double weight() const { return all_weight; }
  bool has_missing() const { return missing.rows > 0; }

  HWY_INLINE Sides<D> at(D d, std::size_t i, bool missing_left) const {
    const auto left = [&](const std::int32_t* plane, std::int32_t of_missing) HWY_ATTR {
      return hn::Add(hn::LoadU(di, plane + i), hn::Set(di, missing_left ? of_missing : 0));
    };
    const auto hessian = left(planes.hessians, missing.hessian);
    return {hn::ConvertTo(d, left(planes.rows, missing.rows)),
            hn::ConvertTo(d, left(planes.weights, missing_weight)),
            gain(d, hn::ConvertTo(d, left(planes.residuals, missing.residual)), hn::ConvertTo(d, hessian),
                 hn::ConvertTo(d, hn::Sub(hn::Set(di, all.hessian), hessian)), direction)};
  }
};

// The same over ordered levels, less a cost for each level on the side without the missing values.
struct LevelCuts : BinCuts {
  float cost;

  HWY_INLINE Sides<D> at(D d, std::size_t i, bool missing_left) const {
    Sides<D> sides = BinCuts::at(d, i, missing_left);
    const auto left = hn::Iota(d, i + 1);
    const auto right = hn::Sub(hn::Set(d, static_cast<float>(count)), left);
    const auto listed = !has_missing() ? hn::Min(left, right) : missing_left ? right : left;
    sides.gain = hn::Sub(sides.gain, hn::Mul(listed, hn::Set(d, cost)));
    return sides;
  }
};

// The sums of single bins, from the running ones.
HWY_INLINE hn::Vec<D> own_sums(const std::int32_t* plane, std::size_t bin) {
  const auto running = hn::LoadU(di, plane + bin);
  return hn::ConvertTo(
      D(), hn::Sub(running, bin > 0 ? hn::LoadU(di, plane + bin - 1) : hn::Slide1Up(di, running)));
}

class NodeSearch {
 public:
  NodeSearch(const FeatureSlice& slice, const BinQuery& query, BinScratch& scratch)
      : slice_(slice),
        query_(query),
        scratch_(scratch),
        all_(planes_of(slice.features[0]).at(slice.features[0].width - 1)),
        all_weight_(planes_of(slice.features[0]).weights[slice.features[0].width - 1]),
        gain_(node_with_sums()) {
    best_.all = all_;
  }

  BinCandidate run(std::uint16_t* levels) {
    const bool at_random = query_.random_cut_share > 0 && draw(0) < query_.random_cut_share;
    for (std::size_t i = 0; i < slice_.features.size(); ++i) {
      const auto index = static_cast<std::uint32_t>(slice_.first + i);
      if (!query_.chosen.empty() && query_.chosen[index] == 0) continue;
      const BinnedFeature& feature = slice_.features[i];
      if (feature.categorical) {
        search_levels(feature, index, levels);
      } else {
        const int direction = query_.directions.empty() ? 0 : query_.directions[feature.feature];
        if (at_random) {
          try_random_cut(feature, index, direction);
        } else {
          improve(index,
                  BinCuts{planes_of(feature), feature.bins.count, all_, all_weight_, gain_, direction});
        }
      }
    }
    if (best_.gain == Cut::kNone) return best_;
    const BinnedFeature& winner = slice_.features[best_.feature - slice_.first];
    if (!winner.categorical) place_threshold(winner);
    return best_;
  }

 private:
  NewtonNode node_with_sums() const {
    NewtonNode node = query_.node;
    node.residual = all_.residual;
    node.hessian = all_.hessian;
    return node;
  }

  Planes planes_of(const BinnedFeature& feature) const {
    const std::size_t start = slice_.start_of(feature);
    const std::int32_t* own = query_.histogram + start;
    const std::int32_t* rows = own + 2 * feature.width;
    return {own, own + feature.width, rows,
            query_.weights != nullptr ? query_.weights + start + feature.width : rows};
  }

  template <class Cuts>
  HWY_INLINE bool improve(std::uint32_t feature, const Cuts cuts) {
    // Just under the best so far, so that an equal gain comes back to be settled by the node's key.
    const double to_beat = best_.gain > 0 ? best_.gain * (1 - 0x1p-20) : Cut::kNone;
    const Cut cut = scan(D(), cuts, query_.minimums, to_beat, scratch_.gains.data());
    if (!cut.found() || !std::isfinite(cut.gain)) return false;
    const BinSums grouped = cuts.planes.at(cut.group);
    const BinCandidate found{.gain = cut.gain,
                             .feature = feature,
                             .cut = cut.group,
                             .saw_missing = cuts.has_missing(),
                             .missing_left = cut.missing_left,
                             .left = cut.missing_left ? grouped - (BinSums() - cuts.missing) : grouped,
                             .all = all_};
    if (!found.beats(best_, query_.key)) return false;
    best_ = found;
    return true;
  }

  // From 0 up to 1, and the same however the features are sliced.
  double draw(std::uint64_t stream) const {
    constexpr std::uint64_t kCutKey = 0x63757473;
    return static_cast<double>(subkey(query_.key ^ kCutKey, stream) >> 11) * 0x1p-53;
  }

  // The bins up to the cut and those after it are searched as two groups, so missing values can join either.
  void try_random_cut(const BinnedFeature& feature, std::uint32_t index, int direction) {
    const Planes planes = planes_of(feature);
    const std::span rows(planes.rows, feature.bins.count);
    if (rows.back() == 0) return;
    const auto first = static_cast<std::uint32_t>(std::ranges::upper_bound(rows, 0) - rows.begin());
    const auto last = static_cast<std::uint32_t>(std::ranges::lower_bound(rows, rows.back()) - rows.begin());
    // Half the nodes draw evenly among the values, which suits a straight line, and half among the bins.
    const double share = draw(1 + index);
    const std::array bins{draw(0) < query_.random_cut_share / 2
                              ? feature.bins.bin_at(share, first, last)
                              : first + static_cast<std::uint32_t>(share * (last - first)),
                          last};
    const auto pick = [&](const std::int32_t* plane, std::size_t place) {
      std::int32_t* picked = scratch_.planes.data() + place * feature.width;
      std::ranges::transform(bins, picked, [&](std::uint32_t bin) { return plane[bin]; });
      return picked;
    };
    const Planes groups{pick(planes.residuals, 0), pick(planes.hessians, 1), pick(planes.rows, 2),
                        pick(planes.weights, 3)};
    if (improve(index, BinCuts{groups, bins.size(), all_, all_weight_, gain_, direction}))
      best_.cut = bins[best_.cut];
  }

  // Where the node leaves bins empty, the cut moves to the middle of the gap. One that only sets the missing
  // values apart has every value on its left.
  void place_threshold(const BinnedFeature& feature) {
    const std::span rows(planes_of(feature).rows, feature.bins.count);
    if (rows[best_.cut] == 0) {
      best_.left = all_ - best_.left;
      best_.missing_left = false;
      best_.cut = feature.bins.count - 1;
    }
    const auto next = std::ranges::upper_bound(rows, rows[best_.cut]) - rows.begin();
    best_.cut = feature.bins.cut_between(best_.cut, static_cast<std::uint32_t>(next));
  }

  float level_cost(const BinnedFeature& feature) const {
    const LevelRules& rules = query_.level_rules;
    // Two levels offer no choice of split, and so no luck.
    const double few_cost = feature.bins.count > 2 ? rules.few_cost_per_level * feature.bins.count : 0;
    return static_cast<float>((feature.many_levels ? rules.cost : few_cost) * query_.chance_gain);
  }

  // For each level that takes part, a word that sorts by its step and holds its bin in the low bits.
  std::size_t make_keys(const BinnedFeature& feature, const Planes& planes, std::uint32_t bin_mask) {
    constexpr D d;
    const LevelRules rules = feature.many_levels
                                 ? query_.level_rules
                                 : LevelRules{.smoothing_rows = query_.level_rules.few_smoothing_rows};
    const auto mean = hn::Set(d, static_cast<float>(static_cast<double>(all_.residual) / all_.hessian));
    const auto smoothing = hn::Set(d, static_cast<float>(rules.smoothing_rows * all_.hessian / all_.rows));
    const auto cost = hn::Set(d, feature.many_levels ? level_cost(feature) : 0);
    std::size_t count = 0;
    for (std::uint32_t bin = 0; bin < feature.bins.count; bin += hn::Lanes(d)) {
      const auto present =
          hn::And(hn::Ge(own_sums(planes.rows, bin), hn::Set(d, static_cast<float>(rules.min_rows))),
                  hn::FirstN(d, feature.bins.count - bin));
      const auto hessian = own_sums(planes.hessians, bin);
      const auto excess = hn::Sub(own_sums(planes.residuals, bin), hn::Mul(hessian, mean));
      // A level that would not pay its cost even in a leaf of its own need not be sorted.
      const auto pays = hn::Ge(hn::Mul(excess, excess), hn::Mul(hessian, cost));
      const auto bits = hn::BitCast(di, hn::Div(excess, hn::Add(hessian, smoothing)));
      const auto ordered = hn::Xor(bits, hn::Or(hn::BroadcastSignBit(bits), hn::SignBit(di)));
      const auto keys =
          hn::Or(hn::AndNot(hn::Set(du, bin_mask), hn::BitCast(du, ordered)), hn::Iota(du, bin));
      count += hn::CompressStore(keys, hn::RebindMask(du, hn::And(present, pays)), du,
                                 scratch_.keys.data() + count);
    }
    return count;
  }

  // The same for a blind order. A level with one row in the node goes with those that have none, as it would
  // if that row were held out.
  std::size_t make_blind_keys(const BinnedFeature& feature, const Planes& planes, std::uint32_t bin_mask,
                              bool by_rows) {
    constexpr D d;
    const auto salt = hn::Set(du, static_cast<std::uint32_t>(subkey(query_.key, feature.feature)) | 1);
    std::size_t count = 0;
    for (std::uint32_t bin = 0; bin < feature.bins.count; bin += hn::Lanes(d)) {
      const auto rows = own_sums(planes.rows, bin);
      const auto present = hn::And(hn::Gt(rows, hn::Set(d, 1)), hn::FirstN(d, feature.bins.count - bin));
      const auto salted = hn::Mul(hn::Add(hn::Iota(du, bin), salt), salt);
      const auto lots = hn::Mul(hn::Xor(salted, hn::ShiftRight<15>(salted)), hn::Set(du, 0x9E3779B1));
      const auto keys = hn::Or(hn::AndNot(hn::Set(du, bin_mask), by_rows ? hn::BitCast(du, rows) : lots),
                               hn::Iota(du, bin));
      count += hn::CompressStore(keys, hn::RebindMask(du, present), du, scratch_.keys.data() + count);
    }
    return count;
  }

  // A few keys find their places sooner by counting the smaller ones than by sorting.
  const std::uint32_t* sorted_keys(std::size_t count) {
    std::uint32_t* keys = scratch_.keys.data();
    if (count > 3 * hn::Lanes(du)) {
      hwy::VQSort(keys, count, hwy::SortAscending());
      return keys;
    }
    hn::StoreU(hn::Set(du, ~0U), du, keys + count);
    for (std::size_t i = 0; i < count; ++i) {
      std::size_t smaller = 0;
      for (std::size_t j = 0; j < count; j += hn::Lanes(du)) {
        smaller += hn::CountTrue(du, hn::Lt(hn::Load(du, keys + j), hn::Set(du, keys[i])));
      }
      scratch_.order[smaller] = keys[i];
    }
    return scratch_.order.data();
  }

  void search_levels(const BinnedFeature& feature, std::uint32_t index, std::uint16_t* levels) {
    const Planes planes = planes_of(feature);
    const std::uint32_t bin_mask = std::bit_ceil(feature.width) - 1;
    constexpr double kBlindByRows = 0.4;
    // A blind order has no luck to pay for. This cost only keeps the lists of levels short.
    constexpr double kBlindCost = 0.02;
    const double blind_share = feature.many_levels ? query_.level_rules.blind_share : 0;
    const double lot = draw(1 + index);
    const bool blind = lot < blind_share;
    const std::size_t count =
        blind ? make_blind_keys(feature, planes, bin_mask, lot < kBlindByRows * blind_share)
              : make_keys(feature, planes, bin_mask);
    if (count == 0) return;
    const std::uint32_t* keys = sorted_keys(count);
    const auto reorder = [&](const std::int32_t* plane, std::size_t place) {
      std::int32_t* ordered = scratch_.planes.data() + place * feature.width;
      std::int32_t sum = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t bin = keys[i] & bin_mask;
        ordered[i] = sum += plane[bin] - (bin > 0 ? plane[bin - 1] : 0);
      }
      return ordered;
    };
    Planes ordered{reorder(planes.residuals, 0), reorder(planes.hessians, 1), reorder(planes.rows, 2),
                   nullptr};
    ordered.weights = query_.weights != nullptr ? reorder(planes.weights, 3) : ordered.rows;
    const float cost = blind ? static_cast<float>(kBlindCost * query_.chance_gain) : level_cost(feature);
    if (!improve(index, LevelCuts{{ordered, count, all_, all_weight_, gain_, 0}, cost})) return;
    best_.level_count = static_cast<std::uint32_t>(count);
    for (std::size_t i = 0; i < count; ++i) levels[i] = static_cast<std::uint16_t>(keys[i] & bin_mask);
  }

  const FeatureSlice& slice_;
  const BinQuery& query_;
  BinScratch& scratch_;
  BinSums all_;
  std::int32_t all_weight_;
  NewtonGain<D> gain_;
  BinCandidate best_;
};

BinCandidate search_node(const FeatureSlice& slice, const BinQuery& query, BinScratch& scratch,
                         std::uint16_t* levels) {
  return NodeSearch(slice, query, scratch).run(levels);
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(search_node);

bool BinCandidate::beats(const BinCandidate& rival, std::uint64_t key) const {
  if (gain != rival.gain || gain == Cut::kNone) return gain > rival.gain;
  return subkey(~key, feature) < subkey(~key, rival.feature);
}

BinCandidate search_bins(const FeatureSlice& slice, const BinQuery& query, BinScratch& scratch,
                         std::uint16_t* levels) {
  return HWY_DYNAMIC_DISPATCH(search_node)(slice, query, scratch, levels);
}

}  // namespace hornbeam
#endif
