// The sweep's loops: rows to byte columns, byte columns to leaves, and leaves to sums.
#include <algorithm>
#include <array>
#include <limits>

#include "predict/sweep.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/sweep_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "predict/add_vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {

using Bytes = hn::ScalableTag<std::int8_t>;
constexpr std::size_t kByteLanes = hn::MaxLanes(Bytes());
constexpr std::size_t kRows = Sweep::kBlockRows;
// Trees whose leaves are added in one pass over the sums.
constexpr std::size_t kTreesAtOnce = 8;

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

// A rank is the number of thresholds below the value, which makes it 0 for a missing one.
void find_ranks(const RankedFeature& feature, const double* values, std::size_t rows, std::int32_t* ranks) {
  const double* top = feature.levels.front().data();
  for (std::size_t i = 0; i < rows; ++i) ranks[i] = static_cast<std::int32_t>(count_below(top, values[i]));
  for (const Buffer<double>& level : std::span(feature.levels).subspan(1)) {
    const double* keys = level.data();
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < rows; ++i) {
      const std::size_t group = static_cast<std::size_t>(ranks[i]) * RankedFeature::kFanOut;
      ranks[i] = static_cast<std::int32_t>(group + count_below(keys + group, values[i]));
    }
  }
}

void encode_ranks(const RankedFeature& feature, const double* values, const Block& block) {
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

void encode_outcomes(const FlaggedFeature& feature, const double* values, const Block& block) {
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

HWY_INLINE hn::Vec<Bytes> spread(std::uint32_t four_bytes) {
  return hn::BitCast(Bytes(), hn::Set(hn::Repartition<std::uint32_t, Bytes>(), four_bytes));
}

// A step takes several cycles to settle, so it is taken for several vectors of rows at once.
template <std::size_t kVectors, bool kMasks>
HWY_INLINE void sweep_rows(std::span<const SweepStep> steps, const Block& block, std::size_t first,
                           std::uint8_t* leaves) {
  const Bytes d;
  std::array<hn::Vec<Bytes>, kVectors> places;
  places.fill(hn::Zero(d));
  for (const SweepStep& step : steps) {
    const std::int8_t* column = block.column(step.column) + first;
    const auto mask = spread(step.mask);
    const auto cut = spread(step.cut);
    const auto from = spread(step.from);
    const auto to = spread(step.to);
    HWY_UNROLL(8)
    for (std::size_t v = 0; v < kVectors; ++v) {
      const auto bytes = hn::Load(d, column + v * kByteLanes);
      const auto passes = hn::Gt(kMasks ? hn::And(bytes, mask) : bytes, cut);
      places[v] = hn::IfThenElse(hn::MaskedEq(passes, places[v], from), to, places[v]);
    }
  }
  HWY_UNROLL(8)
  for (std::size_t v = 0; v < kVectors; ++v)
    hn::Store(places[v], d, reinterpret_cast<std::int8_t*>(leaves) + first + v * kByteLanes);
}

template <bool kMasks>
HWY_NOINLINE void sweep_tree(std::span<const SweepStep> steps, Block block, std::uint8_t* leaves) {
  std::size_t first = 0;
  const auto has = [&](std::size_t vectors) { return first + vectors * kByteLanes <= block.padded_rows; };
  for (; has(8); first += 8 * kByteLanes) sweep_rows<8, kMasks>(steps, block, first, leaves);
  for (; has(4); first += 4 * kByteLanes) sweep_rows<4, kMasks>(steps, block, first, leaves);
  if (has(2)) sweep_rows<2, kMasks>(steps, block, first, leaves);
}

using Leaves = std::array<std::array<std::uint8_t, kRows>, kTreesAtOnce>;

// The trees have one value a leaf, and one output between them.
void add_together(const Sweep& sweep, const SweepTree* trees, const Leaves& leaves, std::size_t rows,
                  double* sums) {
  std::array<const double*, kTreesAtOnce> values;
  for (std::size_t t = 0; t < kTreesAtOnce; ++t) values[t] = sweep.values.data() + trees[t].first_value;
  sums += trees->first_output;
  const std::size_t stride = sweep.outputs;
  for (std::size_t row = 0; row < rows; ++row, sums += stride) {
    double sum = *sums;
    HWY_UNROLL(8)
    for (std::size_t t = 0; t < kTreesAtOnce; ++t) sum += values[t][leaves[t][row]];
    *sums = sum;
  }
}

void add_alone(const Sweep& sweep, const SweepTree& tree, const std::uint8_t* leaves, std::size_t rows,
               double* sums) {
  const double* values = sweep.values.data() + tree.first_value;
  const std::size_t width = tree.width;
  const std::size_t stride = sweep.outputs;
  sums += tree.first_output;
  if (width > 1)
    return add_vectors(rows, width, sums, stride, [&](std::size_t i) { return values + leaves[i] * width; });
  for (std::size_t row = 0; row < rows; ++row) sums[row * stride] += values[leaves[row]];
}

void add_trees(const Sweep& sweep, const Block& block, double* sums) {
  HWY_ALIGN Leaves leaves;
  for (std::span<const SweepTree> left = sweep.trees; !left.empty();) {
    const auto alike = [&](const SweepTree& tree) {
      return tree.width == 1 && tree.first_output == left.front().first_output;
    };
    const bool together = left.size() >= kTreesAtOnce && std::ranges::all_of(left.first(kTreesAtOnce), alike);
    const std::size_t count = together ? kTreesAtOnce : 1;
    for (std::size_t t = 0; t < count; ++t) {
      const auto steps = std::span(sweep.steps).first(left[t].last_step).subspan(left[t].first_step);
      (sweep.flagged.empty() ? sweep_tree<false> : sweep_tree<true>)(steps, block, leaves[t].data());
    }
    if (together) {
      add_together(sweep, left.data(), leaves, block.rows, sums);
    } else {
      add_alone(sweep, left.front(), leaves[0].data(), block.rows, sums);
    }
    left = left.subspan(count);
  }
}

void sweep_block(const Sweep& sweep, const ReadCells& read, std::size_t begin, std::size_t rows,
                 double* sums) {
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
  add_trees(sweep, block, sums);
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(sweep_block);

void Sweep::add(const ReadCells& read, std::size_t begin, std::size_t rows, double* sums) const {
  HWY_DYNAMIC_DISPATCH(sweep_block)(*this, read, begin, rows, sums);
}

}  // namespace hornbeam
#endif
