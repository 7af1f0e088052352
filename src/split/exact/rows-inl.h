// Looking up a node's ranks, and dividing its rows by them.
#if defined(HORNBEAM_SPLIT_EXACT_ROWS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HORNBEAM_SPLIT_EXACT_ROWS_INL_H_
#undef HORNBEAM_SPLIT_EXACT_ROWS_INL_H_
#else
#define HORNBEAM_SPLIT_EXACT_ROWS_INL_H_
#endif

#include <cstring>
#include <limits>

#include "criterion/lanes-inl.h"
#include "split/exact/kernel.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {

// Calls use(i, keys) with the ranks of rows i, i + 1, ... Lanes past the end repeat the first row.
template <class Use>
HWY_INLINE void for_each_rank(const std::uint32_t* ids, std::size_t size, const RankView& ranks,
                              const Use& use) {
  const hn::RebindToSigned<KeyTag> offset_tag;
  const int shift = static_cast<int>(ranks.width / 2);
  const Keys mask = hn::Set(kKey, ~0U >> (32 - 8 * ranks.width));
  const Keys first = hn::Set(kKey, ids[0]);
  const auto* base = reinterpret_cast<const std::uint32_t*>(ranks.bytes);
  for (std::size_t i = 0; i < size; i += kKeyLanes) {
    const Keys id = hn::IfThenElse(hn::FirstN(kKey, size - i), hn::LoadU(kKey, ids + i), first);
    use(i,
        hn::And(hn::GatherOffset(kKey, base, hn::BitCast(offset_tag, hn::ShiftLeftSame(id, shift))), mask));
  }
}

// Of the keys that are not missing.
struct KeyRange {
  std::uint32_t lowest = 0;
  std::uint32_t highest = 0;
};

HWY_INLINE KeyRange gather_with_range(const std::uint32_t* ids, std::size_t size, const RankView& ranks,
                                      std::uint32_t* keys) {
  Keys below_lowest = hn::Set(kKey, ~0U);  // the missing rank wraps round to the top
  Keys highest = hn::Zero(kKey);
  for_each_rank(ids, size, ranks, [&](std::size_t i, Keys key) HWY_ATTR {
    hn::StoreU(key, kKey, keys + i);
    below_lowest = hn::Min(below_lowest, hn::Sub(key, hn::Set(kKey, 1)));
    highest = hn::Max(highest, key);
  });
  return {hn::ReduceMin(kKey, below_lowest) + 1, hn::ReduceMax(kKey, highest)};
}

// Returns whether the keys differ at all.
HWY_INLINE bool gather_keys(const std::uint32_t* ids, std::size_t size, const RankView& ranks,
                            std::uint32_t* keys) {
  Keys differences = hn::Zero(kKey);
  Keys first = hn::Zero(kKey);
  for_each_rank(ids, size, ranks, [&](std::size_t i, Keys key) HWY_ATTR {
    hn::StoreU(key, kKey, keys + i);
    if (i == 0) first = hn::BroadcastLane<0>(key);
    differences = hn::Or(differences, hn::Xor(key, first));
  });
  return !hn::AllTrue(kKey, hn::Eq(differences, hn::Zero(kKey)));
}

// Which keys go left. Shifting them all down by one wraps the missing rank round to the right.
class KeyTest {
 public:
  explicit KeyTest(const Cut& cut) : shift_(cut.missing_left ? 0 : 1), bound_(cut.group + 1 - shift_) {}

  template <class D>
  HWY_INLINE hn::Mask<D> goes_left(D d, hn::Vec<D> keys) const {
    return hn::Lt(hn::Sub(keys, hn::Set(d, shift_)), hn::Set(d, bound_));
  }

 private:
  std::uint32_t shift_;
  std::uint32_t bound_;
};

// Divides one array: the left rows close up in place, and the right rows wait in `spare`. Whole vectors are
// stored throughout, so the neighbouring node's first rows are saved and put back.
template <class T>
class ArrayDivider {
 public:
  using Tag = hn::Rebind<T, RealTag>;

  HWY_INLINE ArrayDivider(T* array, T* spare, std::size_t size)
      : array_(array), spare_(spare), size_(size), beyond_(hn::LoadU(Tag(), array + size)) {}

  HWY_INLINE void step(std::size_t i, std::size_t left_size, hn::Mask<Tag> left, hn::Mask<Tag> right) {
    const auto lanes = hn::LoadU(Tag(), array_ + i);
    hn::StoreU(hn::Compress(lanes, left), Tag(), array_ + left_size);
    hn::StoreU(hn::Compress(lanes, right), Tag(), spare_ + (i - left_size));
  }

  HWY_INLINE void copy_back(std::size_t i, std::size_t left_size) {
    hn::StoreU(hn::LoadU(Tag(), spare_ + (i - left_size)), Tag(), array_ + i);
  }

  HWY_INLINE void finish() { hn::StoreU(beyond_, Tag(), array_ + size_); }

 private:
  T* array_;
  T* spare_;
  std::size_t size_;
  hn::Vec<Tag> beyond_;
};

HWY_INLINE Division measure_division(const NodeRows& rows, const std::uint32_t* keys, const KeyTest& test) {
  Keys left_rows = hn::Zero(kKey);
  Keys lower = hn::Zero(kKey);
  Keys below_upper = hn::Set(kKey, ~0U);
  for (std::size_t i = 0; i < rows.size; i += kKeyLanes) {
    const Keys key = hn::LoadU(kKey, keys + i);
    const auto live = hn::FirstN(kKey, rows.size - i);
    const auto left = hn::And(test.goes_left(kKey, key), live);
    left_rows = hn::MaskedAddOr(left_rows, left, left_rows, hn::LoadU(kKey, rows.counts + i));
    lower = hn::MaskedMaxOr(lower, left, lower, key);
    below_upper =
        hn::MaskedMinOr(below_upper, hn::AndNot(left, live), below_upper, hn::Sub(key, hn::Set(kKey, 1)));
  }
  return {0, hn::ReduceSum(kKey, left_rows), hn::ReduceMax(kKey, lower),
          hn::ReduceMin(kKey, below_upper) + 1};
}

template <bool kWeighted>
HWY_INLINE Division divide_rows(const NodeRows rows, const std::uint32_t* keys, const Cut& cut,
                                const NodeRows spare) {
  const KeyTest test(cut);
  Division division = measure_division(rows, keys, test);
  ArrayDivider<std::uint32_t> ids(rows.ids, spare.ids, rows.size);
  ArrayDivider<std::uint32_t> counts(rows.counts, spare.counts, rows.size);
  ArrayDivider<double> values(rows.values, spare.values, rows.size);
  ArrayDivider<double> weights(kWeighted ? rows.weights : rows.values, spare.weights, rows.size);
  const auto for_each_array = [&](const auto& act) HWY_ATTR {
    act(ids);
    act(counts);
    act(values);
    if constexpr (kWeighted) act(weights);
  };
  std::size_t left_size = 0;
  for (std::size_t i = 0; i < rows.size; i += kWordLanes) {
    const auto left =
        hn::And(test.goes_left(kHalfKey, hn::LoadU(kHalfKey, keys + i)), hn::FirstN(kHalfKey, rows.size - i));
    const auto wide_left = hn::PromoteMaskTo(kReal, kHalfKey, left);
    ids.step(i, left_size, left, hn::Not(left));
    counts.step(i, left_size, left, hn::Not(left));
    values.step(i, left_size, wide_left, hn::Not(wide_left));
    if constexpr (kWeighted) weights.step(i, left_size, wide_left, hn::Not(wide_left));
    left_size += hn::CountTrue(kHalfKey, left);
  }
  for (std::size_t i = left_size; i < rows.size; i += kWordLanes) {
    for_each_array([&](auto& array) HWY_ATTR { array.copy_back(i, left_size); });
  }
  for_each_array([](auto& array) HWY_ATTR { array.finish(); });
  division.left_size = left_size;
  return division;
}

}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
