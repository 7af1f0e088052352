#include "split/histogram/bundle_search.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "split/histogram/bundle_search.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers come after the one above.
#include <hwy/highway.h>

#include "criterion/newton-inl.h"
#include "split/scan-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {

using D = hn::CappedTag<float, Bundle::kLanes>;
constexpr hn::RebindToSigned<D> di;

class BundleSearch {
 public:
  BundleSearch(const BinnedTable& table, const Bundle& first, const BinQuery& query, BinScratch& scratch)
      : table_(table),
        query_(query),
        scratch_(scratch),
        first_bin_(first.offset),
        all_(Planes{query.histogram, first.width}.at(Bundle::kWholeNode)),
        gain_(node_with_sums()) {}

  void improve(const Bundle& bundle, BinCandidate& best) {
    for (std::uint32_t lane = 0; lane < bundle.features; lane += hn::Lanes(D())) {
      const auto highest = highest_gains(bundle, lane);
      // An equal gain is settled by the node's key.
      const auto contends = hn::Ge(highest, hn::Set(D(), static_cast<float>(std::max(best.gain, 0.0))));
      if (hn::AllFalse(D(), contends)) continue;
      alignas(64) std::array<float, Bundle::kLanes> gains;
      hn::Store(highest, D(), gains.data());
      for (std::uint32_t i = 0; i < hn::Lanes(D()); ++i) {
        if (gains[i] >= std::max(best.gain, 0.0)) search_lane(bundle, lane + i, best);
      }
    }
  }

  // As `admissible` takes them.
  double rows() const { return all_.rows; }
  static double weight() { return 0; }

 private:
  struct Planes {
    const std::int32_t* residuals;
    std::size_t width;

    const std::int32_t* hessians() const { return residuals + width; }
    const std::int32_t* rows() const { return residuals + 2 * width; }
    BinSums at(std::size_t i) const { return {residuals[i], hessians()[i], rows()[i]}; }
  };

  NewtonNode node_with_sums() const {
    NewtonNode node = query_.node;
    node.residual = all_.residual;
    node.hessian = all_.hessian;
    return node;
  }

  std::size_t start_of(const Bundle& bundle) const { return kPlanes * (bundle.offset - first_bin_); }

  // The same arithmetic as a feature's own search, but without the rules that only some fits have. Lanes
  // without a feature have the whole node on their left, and no gain.
  HWY_INLINE hn::Vec<D> highest_gains(const Bundle& bundle, std::uint32_t lane) const {
    constexpr D d;
    const Planes planes{query_.histogram + start_of(bundle), bundle.width};
    auto highest = hn::Set(d, Cut::kNone);
    for (std::size_t i = lane; i < bundle.width; i += Bundle::kLanes) {
      const auto hessian = hn::Load(di, planes.hessians() + i);
      const Sides<D> sides{
          hn::ConvertTo(d, hn::Load(di, planes.rows() + i)), hn::Zero(d),
          gain_(d, hn::ConvertTo(d, hn::Load(di, planes.residuals + i)), hn::ConvertTo(d, hessian),
                hn::ConvertTo(d, hn::Sub(hn::Set(di, all_.hessian), hessian)), 0)};
      highest =
          hn::MaskedMaxOr(highest, admissible(d, sides, *this, {query_.minimums.rows}), highest, sides.gain);
    }
    return highest;
  }

  // The lane's running sums, laid out as those of a feature that is not bundled.
  const std::int32_t* unbundle(const std::int32_t* histogram, const Bundle& bundle, std::uint32_t lane,
                               std::int32_t* out) const {
    const BinnedFeature& feature = table_.features()[bundle.first_feature + lane];
    for (std::size_t plane = 0; plane < kPlanes; ++plane) {
      const std::int32_t* sums = histogram + start_of(bundle) + plane * bundle.width;
      std::fill_n(out + plane * feature.width, feature.width, sums[Bundle::kWholeNode]);
      for (std::size_t cut = 0; cut + 1 < feature.bins.count; ++cut)
        out[plane * feature.width + cut] = sums[cut * Bundle::kLanes + lane];
    }
    return out;
  }

  HWY_NOINLINE void search_lane(const Bundle& bundle, std::uint32_t lane, BinCandidate& best) {
    const std::size_t index = bundle.first_feature + lane;
    if (!query_.chosen.empty() && query_.chosen[index] == 0) return;
    BinQuery query = query_;
    query.histogram = unbundle(query_.histogram, bundle, lane, sums_.data());
    if (query.weights != nullptr) query.weights = unbundle(query_.weights, bundle, lane, weights_.data());
    const BinCandidate found =
        search_bins({table_.features().subspan(index, 1), index}, query, scratch_, nullptr);
    if (found.beats(best, query_.key)) best = found;
  }

  const BinnedTable& table_;
  const BinQuery& query_;
  BinScratch& scratch_;
  std::size_t first_bin_;
  BinSums all_;
  NewtonGain<D> gain_;
  alignas(64) std::array<std::int32_t, kPlanes*(kMostByteBins + 1)> sums_;
  alignas(64) std::array<std::int32_t, kPlanes*(kMostByteBins + 1)> weights_;
};

void search_all(const BinnedTable& table, std::span<const Bundle> bundles, const BinQuery& query,
                BinScratch& scratch, BinCandidate& best) {
  BundleSearch search(table, bundles.front(), query, scratch);
  for (const Bundle& bundle : bundles) search.improve(bundle, best);
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(search_all);

void search_bundles(const BinnedTable& table, std::span<const Bundle> bundles, const BinQuery& query,
                    BinScratch& scratch, BinCandidate& best) {
  HWY_DYNAMIC_DISPATCH(search_all)(table, bundles, query, scratch, best);
}

}  // namespace hornbeam
#endif
