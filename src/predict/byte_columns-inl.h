// Turns a block of rows into the sweep's byte columns.
#if defined(HORNBEAM_PREDICT_BYTE_COLUMNS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HORNBEAM_PREDICT_BYTE_COLUMNS_INL_H_
#undef HORNBEAM_PREDICT_BYTE_COLUMNS_INL_H_
#else
#define HORNBEAM_PREDICT_BYTE_COLUMNS_INL_H_
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <limits>

#include "predict/sweep.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE::sweeping {
namespace hn = hwy::HWY_NAMESPACE;

using Bytes = hn::ScalableTag<std::int8_t>;
inline constexpr std::size_t kByteLanes = hn::MaxLanes(Bytes());
inline constexpr std::size_t kRows = ByteSweep::kBlockRows;

// The byte columns of some rows. Rows are padded to whole pairs of vectors with rows of no meaning.
struct Block {
  std::size_t rows;
  std::size_t padded_rows;
  std::int8_t* bytes;

  std::int8_t* column(std::size_t position) const { return bytes + position * padded_rows; }
};

HWY_INLINE std::size_t count_below(const double* group, double x) {
  const hn::CappedTag<double, RankedFeature::kFanOut> d;
  std::size_t count = 0;
  HWY_UNROLL(8)
  for (std::size_t k = 0; k < RankedFeature::kFanOut; k += hn::Lanes(d))
    count += hn::CountTrue(d, hn::Lt(hn::Load(d, group + k), hn::Set(d, x)));
  return count;
}

// Searches the top keys with eight rows in the lanes, since a vector or two hold all the keys of one step.
template <class D>
HWY_INLINE void search_top(D d, const RankedFeature& feature, const double* values, std::size_t rows,
                           std::int32_t* ranks) {
  const hn::RebindToSigned<D> positions;
  const hn::Rebind<std::int32_t, D> narrow;
  const double* keys = feature.top_by_step.data();
  const auto pick = [&](std::size_t first, auto at) HWY_ATTR {
    return hn::TwoTablesLookupLanes(d, hn::LoadU(d, keys + first), hn::LoadU(d, keys + first + 8),
                                    hn::IndicesFromVec(d, hn::And(at, hn::Set(positions, 15))));
  };
  const std::size_t steps = feature.top_steps;
  for (std::size_t i = 0; i < rows; i += 8) {
    const auto x = hn::Load(d, values + i);
    auto at = hn::Zero(positions);
    HWY_UNROLL(6)
    for (std::size_t step = 0; step < RankedFeature::kMostTopSteps; ++step) {
      if (step == steps) break;
      auto key = pick(std::size_t{1} << step, at);
      if (step == 5)
        key = hn::IfThenElse(hn::RebindMask(d, hn::TestBit(at, hn::Set(positions, 16))), pick(48, at), key);
      at = hn::Add(at, at);
      at = hn::MaskedAddOr(at, hn::RebindMask(positions, hn::Lt(key, x)), at, hn::Set(positions, 1));
    }
    hn::Store(hn::DemoteTo(narrow, at), narrow, ranks + i);
  }
}

// A rank is the number of thresholds below the value, which makes it 0 for a missing one.
inline void find_ranks(const RankedFeature& feature, const double* values, std::size_t rows,
                       std::int32_t* ranks) {
  std::span<const Buffer<double>> levels = feature.levels;
  const hn::CappedTag<double, 8> d;
  if constexpr (hn::MaxLanes(d) == 8) {
    search_top(d, feature, values, rows, ranks);
    levels = levels.subspan(feature.top_levels());
  } else {
    std::fill_n(ranks, rows, 0);
  }
  for (const Buffer<double>& level : levels) {
    const double* keys = level.data();
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < rows; ++i) {
      const std::size_t group = static_cast<std::size_t>(ranks[i]) * RankedFeature::kFanOut;
      ranks[i] = static_cast<std::int32_t>(group + count_below(keys + group, values[i]));
    }
  }
}

inline void encode_ranks(const RankedFeature& feature, const double* values, const Block& block) {
  HWY_ALIGN std::array<std::int32_t, kRows> low;
  HWY_ALIGN std::array<std::int32_t, kRows> high;
  find_ranks(feature, values, block.rows, low.data());
  std::fill(low.data() + block.rows, low.data() + block.padded_rows, 0);
  for (std::size_t i = 0; i < block.padded_rows; ++i)
    high[i] = low[i] | (std::isnan(values[i]) ? std::numeric_limits<std::int32_t>::max() : 0);
  const hn::ScalableTag<std::int32_t> d;
  const hn::Rebind<std::int8_t, decltype(d)> narrow;
  for (const RankedFeature::Window& window : feature.windows) {
    const std::int32_t* ranks = window.missing_is_high ? high.data() : low.data();
    const auto middle = hn::Set(d, window.first_rank + 128);
    std::int8_t* out = block.column(window.column);
    for (std::size_t i = 0, end = block.padded_rows; i < end; i += hn::Lanes(d))
      hn::StoreU(hn::DemoteTo(narrow, hn::Sub(hn::Load(d, ranks + i), middle)), narrow, out + i);
  }
}

inline void encode_outcomes(const FlaggedFeature& feature, const double* values, const Block& block) {
  HWY_ALIGN std::array<std::uint32_t, kRows> levels;
  HWY_ALIGN std::array<std::uint32_t, kRows> words;
  const std::size_t rows = block.padded_rows;
  for (std::size_t i = 0; i < rows; ++i) levels[i] = level_index(values[i], feature.levels);
  const Bytes d;
  std::int8_t* out = block.column(feature.first_column);
  for (std::size_t first = 0; first < feature.outcomes.size(); first += feature.levels + 1, out += 4 * rows) {
    const std::uint32_t* outcomes = feature.outcomes.data() + first;
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < rows; ++i) words[i] = outcomes[levels[i]];
    for (std::size_t i = 0; i < rows; i += kByteLanes) {
      std::array<hn::Vec<Bytes>, 4> planes;
      hn::LoadInterleaved4(d, reinterpret_cast<const std::int8_t*>(&words[i]), planes[0], planes[1],
                           planes[2], planes[3]);
      for (std::size_t k = 0; k < 4; ++k) hn::Store(planes[k], d, out + k * rows + i);
    }
  }
}

// The block lasts until this thread makes another.
inline Block encode(const ByteSweep& sweep, const ReadCells& read, std::size_t begin, std::size_t rows) {
  thread_local Buffer<std::int8_t> bytes;
  const std::size_t padded_rows = hwy::RoundUpTo(rows, 2 * kByteLanes);
  const Block block{rows, padded_rows, bytes.room_for(sweep.columns * padded_rows)};
  HWY_ALIGN std::array<double, kRows> values;
  std::fill(values.data() + rows, values.data() + padded_rows, 0);
  for (const RankedFeature& feature : sweep.ranked) {
    read(feature.feature, begin, {values.data(), rows});
    encode_ranks(feature, values.data(), block);
  }
  for (const FlaggedFeature& feature : sweep.flagged) {
    read(feature.feature, begin, {values.data(), rows});
    encode_outcomes(feature, values.data(), block);
  }
  return block;
}

}  // namespace hornbeam::HWY_NAMESPACE::sweeping
HWY_AFTER_NAMESPACE();

#endif
