// The three ways from keyed items to running sums by group: compare all pairs, count by key, or sort.
#if defined(HORNBEAM_SPLIT_EXACT_GROUPS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HORNBEAM_SPLIT_EXACT_GROUPS_INL_H_
#undef HORNBEAM_SPLIT_EXACT_GROUPS_INL_H_
#else
#define HORNBEAM_SPLIT_EXACT_GROUPS_INL_H_
#endif

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/buffer.h"
#include "criterion/lanes-inl.h"
#include "split/exact/kernel.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {

inline constexpr std::size_t kMostForAllPairs = 48;

HWY_INLINE void clear_words(std::int64_t* words, std::size_t size) {
  for (std::size_t i = 0; i < size; i += kWordLanes) hn::StoreU(hn::Zero(kWord), kWord, words + i);
}

HWY_INLINE void make_running(std::int64_t* words, std::size_t size) {
  Words carry = hn::Zero(kWord);
  for (std::size_t i = 0; i < size; i += kWordLanes) {
    Words sums = hn::LoadU(kWord, words + i);
    if constexpr (kWordLanes > 1) sums = hn::Add(sums, hn::SlideUpLanes(kWord, sums, 1));
    if constexpr (kWordLanes > 2) sums = hn::Add(sums, hn::SlideUpLanes(kWord, sums, 2));
    if constexpr (kWordLanes > 4) sums = hn::Add(sums, hn::SlideUpLanes(kWord, sums, 4));
    hn::StoreU(hn::Add(sums, carry), kWord, words + i);
    carry = hn::Add(carry, hn::BroadcastLane<kWordLanes - 1>(sums));
  }
}

// Calls add(i, copy) for each item. Where most items share a key, each addition to its sum would wait for
// the last, so neighbours add to different copies of the table.
template <std::size_t kCopies, class Add>
HWY_INLINE void for_each_item(std::size_t size, const Add& add) {
  std::size_t i = 0;
  for (; i + 4 <= size; i += 4) {
    add(i, 0);
    add(i + 1, 1 % kCopies);
    add(i + 2, 2 % kCopies);
    add(i + 3, 3 % kCopies);
  }
  for (; i < size; ++i) add(i, 0);
}

template <std::size_t kCopies, class KeyOf>
HWY_INLINE void add_by_key(const Items items, const KeyOf key_of, std::int64_t* HWY_RESTRICT sums,
                           std::size_t stride, std::size_t table_size) {
  if (items.plane != nullptr) {
    for_each_item<kCopies>(items.size, [=](std::size_t i, std::size_t copy) {
      sums[copy * table_size + items.plane[i] * stride + key_of(i)] += items.first[i];
    });
  } else if (items.second != nullptr) {
    for_each_item<kCopies>(items.size, [=](std::size_t i, std::size_t copy) {
      std::int64_t* sum = sums + copy * table_size + key_of(i);
      sum[0] += items.first[i];
      sum[stride] += items.second[i];
    });
  } else {
    for_each_item<kCopies>(items.size, [=](std::size_t i, std::size_t copy) {
      (sums + copy * table_size)[key_of(i)] += items.first[i];
    });
  }
}

struct KeyList {
  const std::uint32_t* keys;
  std::uint32_t operator()(std::size_t i) const { return keys[i]; }
};

// Each result is valid until the next call.
class Grouper {
 public:
  // The sums by key, not yet running.
  template <class KeyOf>
  HWY_INLINE Groups sum_by_key(const Items& items, std::size_t planes, std::size_t key_count,
                               const KeyOf& key_of) {
    constexpr std::size_t kCopies = 4;
    const std::size_t stride = whole_vectors(key_count);
    const std::size_t table_size = planes * stride;
    if (items.size < kCopies * table_size) {
      std::int64_t* sums = cleared_sums(table_size);
      add_by_key<1>(items, key_of, sums, stride, table_size);
      return {sums, stride, key_count};
    }
    std::int64_t* sums = cleared_sums(kCopies * table_size);
    add_by_key<kCopies>(items, key_of, sums, stride, table_size);
    for (std::size_t i = 0; i < table_size; i += kWordLanes) {
      Words total = hn::Load(kWord, sums + i);
      for (std::size_t copy = 1; copy < kCopies; ++copy) {
        total = hn::Add(total, hn::Load(kWord, sums + copy * table_size + i));
      }
      hn::Store(total, kWord, sums + i);
    }
    return {sums, stride, key_count};
  }

  HWY_INLINE Groups running(Groups groups, std::size_t planes) {
    std::int64_t missing = 0;
    for (std::size_t plane = 0; plane < planes; ++plane) {
      missing |= sums_[plane * groups.stride];
      make_running(sums_.data() + plane * groups.stride, groups.size);
    }
    if (missing != 0) groups.missing = {groups.sums, groups.stride};
    return groups;
  }

  // Group i is key i.
  template <class KeyOf>
  HWY_INLINE Groups by_counting(const Items& items, std::size_t planes, std::size_t key_count,
                                const KeyOf& key_of) {
    return running(sum_by_key(items, planes, key_count, key_of), planes);
  }

  // Group i is item i, with the sum of all items whose keys are no higher. The groups are in no order, which
  // the scan does not mind, and nothing is sorted or scattered. For items without planes of their own.
  HWY_INLINE Groups by_all_pairs(const Items& items, const std::uint32_t* keys, bool may_be_missing) {
    std::int64_t* sums = pair_sums_.data();
    for (std::size_t i = 0; i < items.size; i += kWordLanes) {
      hn::StoreU(load_as_words(keys + i), kWord, wide_keys_.data() + i);
    }
    sum_all_pairs(items.first, items.size, sums);
    if (items.second != nullptr) sum_all_pairs(items.second, items.size, sums + kMostForAllPairs);
    Groups groups{sums, kMostForAllPairs, items.size};
    for (std::size_t i = 0; may_be_missing && i < items.size; i += kKeyLanes) {
      const auto is_missing =
          hn::And(hn::Eq(hn::LoadU(kKey, keys + i), hn::Zero(kKey)), hn::FirstN(kKey, items.size - i));
      const std::intptr_t lane = hn::FindFirstTrue(kKey, is_missing);
      if (lane >= 0) groups.missing = {sums + i + lane, kMostForAllPairs};
    }
    return groups;
  }

  // Group i is the i-th distinct key, `sorted_key(i)`.
  Groups by_sorting(const Items& items, std::size_t planes, const std::uint32_t* keys,
                    std::uint32_t key_count) {
    const auto position_bits = static_cast<int>(std::bit_width(items.size - 1));
    if (position_bits + std::bit_width(key_count - 1) <= 32) {
      return group_sorted(items, planes, sorted(keys, items.size, position_bits, narrow_), position_bits);
    }
    return group_sorted(items, planes, sorted(keys, items.size, position_bits, wide_), position_bits);
  }

  std::uint32_t sorted_key(std::size_t group) const { return group_keys_[group]; }

 private:
  HWY_INLINE std::int64_t* cleared_sums(std::size_t size) {
    std::int64_t* sums = sums_.room_for(size);
    clear_words(sums, size);
    return sums;
  }

  template <std::size_t kVectors>
  HWY_INLINE void sum_pairs_from(std::size_t begin, const std::int64_t* words, std::size_t size,
                                 std::int64_t* sums) {
    std::array<Words, kVectors> above;
    std::array<Words, kVectors> total;
    for (std::size_t v = 0; v < kVectors; ++v) {
      above[v] = hn::Add(hn::LoadU(kWord, wide_keys_.data() + begin + v * kWordLanes), hn::Set(kWord, 1));
      total[v] = hn::Zero(kWord);
    }
    for (std::size_t i = 0; i < size; ++i) {
      const Words key = hn::Set(kWord, wide_keys_[i]);
      const Words word = hn::Set(kWord, words[i]);
      for (std::size_t v = 0; v < kVectors; ++v) {
        total[v] = hn::MaskedAddOr(total[v], hn::Lt(key, above[v]), total[v], word);
      }
    }
    for (std::size_t v = 0; v < kVectors; ++v) hn::StoreU(total[v], kWord, sums + begin + v * kWordLanes);
  }

  HWY_INLINE void sum_all_pairs(const std::int64_t* words, std::size_t size, std::int64_t* sums) {
    std::size_t begin = 0;
    for (; begin + 3 * kWordLanes < size; begin += 4 * kWordLanes)
      sum_pairs_from<4>(begin, words, size, sums);
    for (; begin + kWordLanes < size; begin += 2 * kWordLanes) sum_pairs_from<2>(begin, words, size, sums);
    if (begin < size) sum_pairs_from<1>(begin, words, size, sums);
  }

  template <class Packed>
  static const Packed* sorted(const std::uint32_t* HWY_RESTRICT keys, std::size_t size, int position_bits,
                              Buffer<Packed>& buffer) {
    Packed* HWY_RESTRICT packed = buffer.room_for(size);
    for (std::size_t i = 0; i < size; ++i)
      packed[i] = static_cast<Packed>(Packed{keys[i]} << position_bits | i);
    hwy::VQSort(packed, size, hwy::SortAscending());
    return packed;
  }

  // Group 0 is kept for missing values, even where there are none.
  template <class Packed>
  Groups group_sorted(const Items& items, std::size_t planes, const Packed* packed, int position_bits) {
    const std::size_t stride = whole_vectors(items.size + 1);
    std::int64_t* HWY_RESTRICT sums = cleared_sums(planes * stride);
    std::uint32_t* HWY_RESTRICT group_keys = group_keys_.room_for(stride);
    const Packed position_mask = (Packed{1} << position_bits) - 1;
    std::size_t group = 0;
    std::uint32_t previous = group_keys[0] = 0;
    for (std::size_t i = 0; i < items.size; ++i) {
      const auto key = static_cast<std::uint32_t>(packed[i] >> position_bits);
      const std::size_t position = packed[i] & position_mask;
      group += key != previous ? 1 : 0;
      previous = group_keys[group] = key;
      sums[(items.plane != nullptr ? items.plane[position] * stride : 0) + group] += items.first[position];
      if (items.second != nullptr) sums[stride + group] += items.second[position];
    }
    return running({sums, stride, group + 1}, planes);
  }

  alignas(64) std::array<std::int64_t, kMostForAllPairs> wide_keys_{};
  alignas(64) std::array<std::int64_t, 2 * kMostForAllPairs> pair_sums_{};
  Buffer<std::int64_t> sums_;
  Buffer<std::uint32_t> group_keys_;
  Buffer<std::uint32_t> narrow_;
  Buffer<std::uint64_t> wide_;
};

}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
