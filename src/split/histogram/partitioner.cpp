#include "split/histogram/partitioner.h"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "split/histogram/partitioner.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers come after the one above.
#include <hwy/highway.h>

#include "base/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {

using D = hn::CappedTag<std::uint32_t, kBinAlignment>;
using V = hn::Vec<D>;
constexpr D d;
constexpr hn::RebindToSigned<D> di;

std::size_t select(IndexRange range, const double* weights, bool with_weight, std::uint32_t* rows) {
  if (weights == nullptr) {
    for (std::size_t i = 0; i < range.size(); i += hn::Lanes(d))
      hn::StoreU(hn::Iota(d, range.begin + i), d, rows + i);
    return with_weight ? range.size() : 0;
  }
  constexpr hn::CappedTag<double, kBinAlignment> dw;
  constexpr hn::Rebind<std::uint32_t, decltype(dw)> dr;
  const auto wanted = hn::FirstN(dw, with_weight ? hn::Lanes(dw) : 0);
  std::size_t count = 0;
  each_vector(dw, range.size(), [&](auto at) HWY_ATTR {
    const auto others = hn::Xor(hn::Gt(at.load(dw, weights + range.begin), hn::Zero(dw)), wanted);
    const auto chosen = hn::DemoteMaskTo(dr, dw, hn::AndNot(others, hn::FirstN(dw, at.count)));
    hn::StoreU(hn::Compress(hn::Iota(dr, range.begin + at.first), chosen), dr, rows + count);
    count += hn::CountTrue(dr, chosen);
  });
  return count;
}

// Left rows are packed in place, behind the reading; right rows wait in `spare`. The column holds each bin
// exclusive-or `flip`.
template <class Bin, class GoesRight>
HWY_INLINE std::size_t divide_column(std::span<std::uint32_t> rows, std::uint32_t* HWY_RESTRICT spare,
                                     const Bin* column, std::uint32_t flip, GoesRight goes_right) {
  constexpr std::size_t kBlock = 256;
  std::array<Bin, kBlock> fetched{};
  std::uint32_t* left = rows.data();
  std::uint32_t* right = spare;
  for (std::size_t begin = 0; begin < rows.size(); begin += kBlock) {
    const std::size_t size = std::min(kBlock, rows.size() - begin);
    const std::uint32_t* block = rows.data() + begin;
    const Bin* bins = column + block[0];
    if (block[size - 1] - block[0] >= size) {
      // Plain loads are quicker than the processors' gathers.
#pragma GCC unroll 8
      for (std::size_t i = 0; i < size; ++i) {
        fetched[i] = column[block[i]];
        HWY_FENCE;
      }
      bins = fetched.data();
    }
    for (std::size_t i = 0; i < size; i += hn::Lanes(d)) {
      const V some = hn::LoadU(d, block + i);
      const auto away =
          goes_right(hn::Xor(hn::PromoteTo(d, hn::LoadU(hn::Rebind<Bin, D>(), bins + i)), hn::Set(d, flip)));
      if (i + hn::Lanes(d) <= size) {
        hn::StoreU(hn::CompressNot(some, away), d, left);
        left += hn::Lanes(d) - hn::CountTrue(d, away);
      } else {
        left += hn::CompressBlendedStore(some, hn::AndNot(away, hn::FirstN(d, size - i)), d, left);
      }
      hn::StoreU(hn::Compress(some, away), d, right);
      right += hn::CountTrue(d, away);
    }
  }
  std::copy_n(spare, rows.data() + rows.size() - left, left);
  return left - rows.data();
}

std::size_t divide_rows(const BinCondition& condition, const std::uint8_t* column, std::uint32_t flip,
                        const std::uint32_t* listed, std::span<std::uint32_t> rows, std::uint32_t* spare) {
  const BinnedFeature& feature = *condition.feature;
  if (!feature.categorical) {
    // The missing bin is the last, so either way the bins that go right are adjacent.
    const V first = hn::Set(d, condition.cut + 1);
    const V count = hn::Set(d, feature.bins.count - condition.cut - (condition.missing_left ? 1 : 0));
    return divide_column(rows, spare, column, flip,
                         [=](V bins) HWY_ATTR { return hn::Lt(hn::Sub(bins, first), count); });
  }
  const V inverted = hn::Set(d, condition.missing_left ? 0 : ~0U);
  const auto by_bit = [=](V words, V bins) HWY_ATTR {
    return hn::TestBit(hn::Shr(hn::Xor(words, inverted), hn::And(bins, hn::Set(d, 31))), hn::Set(d, 1));
  };
  if (feature.storage != BinStorage::words && hn::Lanes(d) >= 8) {
    const V words = hn::LoadU(d, listed);
    return divide_column(rows, spare, column, flip, [=](V bins) HWY_ATTR {
      return by_bit(hn::TableLookupLanes(words, hn::IndicesFromVec(d, hn::ShiftRight<5>(bins))), bins);
    });
  }
  // The last vector reads past the rows, where any bits may lie.
  const V last_word = hn::Set(d, feature.bins.count / 32);
  const auto gathered = [=](V bins) HWY_ATTR {
    return by_bit(hn::GatherIndex(d, listed, hn::BitCast(di, hn::Min(hn::ShiftRight<5>(bins), last_word))),
                  bins);
  };
  if (feature.storage != BinStorage::words) return divide_column(rows, spare, column, flip, gathered);
  return divide_column(rows, spare, reinterpret_cast<const std::uint16_t*>(column), flip, gathered);
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(select);
HWY_EXPORT(divide_rows);

std::span<std::uint32_t> select_rows(IndexRange range, const double* weights, bool with_weight,
                                     std::uint32_t* rows) {
  return {rows, HWY_DYNAMIC_DISPATCH(select)(range, weights, with_weight, rows)};
}

void Partitioner::mark_listed(const BinCondition& condition) {
  listed_.assign(std::max<std::size_t>(kBinAlignment, condition.feature->bins.count / 32 + 1), 0);
  for (const std::uint16_t bin : condition.listed()) listed_[bin / 32] |= 1U << bin % 32;
}

std::size_t Partitioner::divide(const BinCondition& condition, std::span<std::uint32_t> rows) {
  if (rows.empty()) return 0;
  const BinnedFeature& feature = *condition.feature;
  if (feature.categorical) mark_listed(condition);
  const auto divide = HWY_DYNAMIC_POINTER(divide_rows);
  if (feature.column != nullptr) {
    return divide(condition, feature.column, 0, listed_.data(), rows, spare_.data());
  }
  entry_column_.resize(table_.rows() + kBufferSlackBytes);
  const auto& entry_rows = feature.entry_rows;
  const std::size_t begin = std::ranges::lower_bound(entry_rows, rows.front()) - entry_rows.begin();
  const std::size_t end = std::ranges::upper_bound(entry_rows, rows.back()) - entry_rows.begin();
  std::uint8_t* column = entry_column_.data();
  const std::uint32_t common = feature.bins.common_bin;
  for (std::size_t i = begin; i < end; ++i) column[entry_rows[i]] = feature.entry_bins[i] ^ common;
  const std::size_t left = divide(condition, column, common, listed_.data(), rows, spare_.data());
  for (std::size_t i = begin; i < end; ++i) column[entry_rows[i]] = 0;
  return left;
}

Node Partitioner::node_for(const BinCondition& condition, Tree& tree) {
  const BinnedFeature& feature = *condition.feature;
  const std::uint32_t missing_child = condition.missing_left ? 0 : 1;
  if (!feature.categorical)
    return Node::threshold(feature.feature, feature.bins.edge(condition.cut), missing_child);
  const auto first = static_cast<std::uint32_t>(tree.levels.size());
  mark_listed(condition);
  for (std::size_t word = 0; word < listed_.size(); ++word) {
    for (std::uint32_t bits = listed_[word]; bits != 0; bits &= bits - 1) {
      tree.levels.push_back(feature.bins.levels[word * 32 + std::countr_zero(bits)]);
    }
  }
  return Node::subset(feature.feature, first, static_cast<std::uint32_t>(tree.levels.size()) - first,
                      missing_child);
}

}  // namespace hornbeam
#endif
