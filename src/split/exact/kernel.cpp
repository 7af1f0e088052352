#include "split/exact/kernel.h"

#include "data/ranks.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "split/exact/kernel.cpp"
#include <hwy/foreach_target.h>  // before any other Highway header

#include "criterion/sum_tallies-inl.h"
#include "split/exact/cuts-inl.h"
#include "split/exact/groups-inl.h"
#include "split/exact/rows-inl.h"
#include "split/exact/screen-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {

// Where each path is the quickest, as measured. All of them find the same cut.
constexpr std::size_t kAlwaysAllPairs = 2 * kWordLanes;
constexpr std::size_t kFewestForScreen = 96;
constexpr std::size_t kRowsPerBucket = 4;
constexpr std::size_t kMostBuckets = 2048;

bool suits_all_pairs(const Items& items, std::size_t most) {
  return items.size <= most && items.plane == nullptr;
}

bool suits_counting(const Tallies& node, std::size_t size, std::size_t key_count) {
  if (Screen::applies_to(node) && size >= kFewestForScreen)
    return key_count <= std::max<std::size_t>(size / 2, 192);
  return key_count <= 2 * size + 16;
}

bool holds_every_row(const Groups& groups, std::size_t planes, std::size_t group) {
  std::int64_t elsewhere = 0;
  for (std::size_t plane = 0; plane < planes; ++plane) {
    const std::int64_t* sums = groups.sums + plane * groups.stride;
    elsewhere |= (group > 0 ? sums[group - 1] : 0) | (sums[groups.size - 1] - sums[group]);
  }
  return elsewhere == 0;
}

class VectorKernel final : public Kernel {
 public:
  bool tally_sums(const NodeRows& rows, Score score, Tallies& tallies) override {
    return rows.weights != nullptr ? HWY_NAMESPACE::tally_sums<true>(rows, score, tallies)
                                   : HWY_NAMESPACE::tally_sums<false>(rows, score, tallies);
  }

  Cut search_ranks(const Tallies& node, const std::uint32_t* ids, const RankView& ranks,
                   const Bar& bar) override {
    const Items& items = node.items;
    if (!suits_all_pairs(items, kAlwaysAllPairs) && suits_counting(node, items.size, ranks.count)) {
      return search_by_counting(node, ids, ranks, bar);
    }
    std::uint32_t* keys = keys_.room_for(items.size);
    if (suits_all_pairs(items, kMostForAllPairs)) {
      if (!gather_keys(ids, items.size, ranks, keys)) return {.constant = true};
      return search_all_pairs(node, items, keys, ranks.has_missing, bar);
    }
    const KeyRange range = gather_with_range(ids, items.size, ranks, keys);
    if (range.lowest == range.highest &&
        std::find(keys, keys + items.size, kMissingRank) == keys + items.size)
      return {.constant = true};
    if (range.highest == kMissingRank) return {.constant = true};
    if (Screen::applies_to(node) && items.size >= kFewestForScreen)
      return search_screened(node, keys, range, bar);
    return search_items(node, items, keys, range.highest + 1, bar);
  }

  Cut search_items(const Tallies& node, const Items& items, const std::uint32_t* keys,
                   std::uint32_t key_count, const Bar& bar) override {
    if (suits_all_pairs(items, kMostForAllPairs)) return search_all_pairs(node, items, keys, true, bar);
    if (key_count <= 2 * items.size) {
      return scan_groups(node, grouper_.by_counting(items, node.planes, key_count, KeyList{keys}), bar);
    }
    Cut cut = scan_groups(node, grouper_.by_sorting(items, node.planes, keys, key_count), bar);
    cut.group = grouper_.sorted_key(cut.group);
    return cut;
  }

  Cut scan_groups(const Tallies& node, const Groups& groups, const Bar& bar) override {
    return scan_tallies(node, groups, bar, gains_);
  }

  const double* scanned_gains() const override { return gains_.data(); }

  Cut scan_listed(const Tallies& node, const ListedCuts& cuts, const Bar& bar) override {
    return scan(kReal, KnownCuts{node, cuts}, bar.minimums, bar.to_beat, gains_.room_for(cuts.size));
  }

  TallySum sum_by_rank(const Tallies& node, const std::uint32_t* ids, const RankView& ranks) override {
    const Groups groups = sums_by_rank(node, ids, ranks);
    return {groups.sums, groups.stride};
  }

  TallySum sum_by_key(const Tallies& node, const std::uint32_t* keys, std::uint32_t key_count) override {
    const Groups groups = grouper_.sum_by_key(node.items, node.planes, key_count, KeyList{keys});
    return {groups.sums, groups.stride};
  }

  void gather(const std::uint32_t* ids, std::size_t size, const RankView& ranks,
              std::uint32_t* keys) override {
    for_each_rank(ids, size, ranks,
                  [keys](std::size_t i, Keys key) HWY_ATTR { hn::StoreU(key, kKey, keys + i); });
  }

  Division partition(const NodeRows& rows, const std::uint32_t* keys, const Cut& cut) override {
    const bool weighted = rows.weights != nullptr;
    const NodeRows spare = spare_.room_for(rows.size, weighted);
    return weighted ? divide_rows<true>(rows, keys, cut, spare) : divide_rows<false>(rows, keys, cut, spare);
  }

 private:
  Groups sums_by_rank(const Tallies& node, const std::uint32_t* ids, const RankView& ranks) {
    return with_ranks(ranks.bytes, ranks.width, [&](const auto* typed) HWY_ATTR {
      const auto key_of = [typed, ids](std::size_t i) { return typed[ids[i]]; };
      return grouper_.sum_by_key(node.items, node.planes, ranks.count, key_of);
    });
  }

  Cut search_by_counting(const Tallies& node, const std::uint32_t* ids, const RankView& ranks,
                         const Bar& bar) {
    const Groups groups = grouper_.running(sums_by_rank(node, ids, ranks), node.planes);
    const std::uint32_t some_rank = with_ranks(
        ranks.bytes, ranks.width, [ids](const auto* typed) -> std::uint32_t { return typed[*ids]; });
    if (holds_every_row(groups, node.planes, some_rank)) return {.constant = true};
    return scan_groups(node, groups, bar);
  }

  HWY_INLINE Cut search_all_pairs(const Tallies& node, const Items& items, const std::uint32_t* keys,
                                  bool may_be_missing, const Bar& bar) {
    Cut cut = scan_groups(node, grouper_.by_all_pairs(items, keys, may_be_missing), bar);
    cut.group = keys[cut.group];
    return cut;
  }

  Cut search_screened(const Tallies& node, const std::uint32_t* keys, KeyRange range, const Bar& bar) {
    const Buckets buckets(range, std::min(2 * node.items.size / kRowsPerBucket, kMostBuckets));
    if (!screen_.shortlist(node, keys, buckets, bar, shortlist_)) return {};
    return search_items(node, shortlist_.items(), shortlist_.keys(),
                        buckets.last_key(buckets.count() - 1) + 1, bar);
  }

  Grouper grouper_;
  Screen screen_;
  ItemList shortlist_;
  RowStore spare_;
  Buffer<std::uint32_t> keys_;
  Buffer<double> gains_;
};

Kernel* new_kernel() { return new VectorKernel(); }

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(new_kernel);

std::unique_ptr<Kernel> Kernel::create() {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_kernel)());
}

}  // namespace hornbeam
#endif
