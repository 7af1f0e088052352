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
void find_ranks(const RankedFeature& feature, const double* values, std::size_t rows, std::int32_t* ranks) {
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

using Leaves = std::array<std::array<std::uint8_t, kRows>, kTreesAtOnce>;

// Takes `count` steps in each of some trees, from the places in `leaves` on. A step takes several cycles to
// settle, so eight vectors of places are kept going: of one tree if there are rows enough, or else of
// several.
template <std::size_t kTrees, std::size_t kVectors, bool kMasks>
HWY_NOINLINE void take_steps(const SweepStep* const* steps, std::size_t count, const std::int8_t* bytes,
                             std::size_t column_size, std::uint8_t* leaves) {
  const Bytes d;
  const auto memory = [&](std::size_t i) {
    return reinterpret_cast<std::int8_t*>(leaves) + i / kVectors * kRows + i % kVectors * kByteLanes;
  };
  std::array<hn::Vec<Bytes>, kTrees * kVectors> places;
  HWY_UNROLL(8)
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = hn::Load(d, memory(i));
  for (std::size_t s = 0; s < count; ++s) {
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < places.size(); ++i) {
      const SweepStep& step = steps[i / kVectors][s];
      const auto column = hn::Load(d, bytes + step.column * column_size + i % kVectors * kByteLanes);
      const auto passes = hn::Gt(kMasks ? hn::And(column, spread(step.mask)) : column, spread(step.cut));
      places[i] =
          hn::IfThenElse(hn::MaskedEq(passes, places[i], spread(step.from)), spread(step.to), places[i]);
    }
  }
  HWY_UNROLL(8)
  for (std::size_t i = 0; i < places.size(); ++i) hn::Store(places[i], d, memory(i));
}

// Trees go abreast for as many steps as all of them have, and finish alone.
template <std::size_t kVectors, bool kMasks>
void sweep_rows(const Sweep& sweep, std::span<const SweepTree> trees, const Block& block, std::size_t first,
                Leaves& leaves) {
  constexpr std::size_t kAbreast = 8 / kVectors;
  for (std::size_t t = 0; t < trees.size(); t += kAbreast) {
    const auto group = trees.subspan(t, std::min(kAbreast, trees.size() - t));
    std::array<const SweepStep*, kAbreast> steps;
    std::size_t shared = group.size() == kAbreast ? group.front().step_count : 0;
    for (std::size_t i = 0; i < group.size(); ++i) {
      steps[i] = sweep.steps.data() + group[i].first_step;
      shared = std::min<std::size_t>(shared, group[i].step_count);
      std::fill_n(&leaves[t + i][first], kVectors * kByteLanes, 0);
    }
    const std::int8_t* bytes = block.bytes + first;
    if (shared > 0)
      take_steps<kAbreast, kVectors, kMasks>(steps.data(), shared, bytes, block.padded_rows,
                                             &leaves[t][first]);
    for (std::size_t i = 0; i < group.size(); ++i) {
      steps[i] += shared;
      if (const std::size_t rest = group[i].step_count - shared; rest > 0)
        take_steps<1, kVectors, kMasks>(&steps[i], rest, bytes, block.padded_rows, &leaves[t + i][first]);
    }
  }
}

template <bool kMasks>
void sweep_trees(const Sweep& sweep, std::span<const SweepTree> trees, const Block& block, Leaves& leaves) {
  std::size_t first = 0;
  const auto has = [&](std::size_t vectors) { return first + vectors * kByteLanes <= block.padded_rows; };
  for (; has(8); first += 8 * kByteLanes) sweep_rows<8, kMasks>(sweep, trees, block, first, leaves);
  for (; has(2); first += 2 * kByteLanes) sweep_rows<2, kMasks>(sweep, trees, block, first, leaves);
}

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
  for (std::size_t first = 0; first < sweep.trees.size(); first += kTreesAtOnce) {
    const auto trees =
        std::span(sweep.trees).subspan(first, std::min(kTreesAtOnce, sweep.trees.size() - first));
    (sweep.flagged.empty() ? sweep_trees<false> : sweep_trees<true>)(sweep, trees, block, leaves);
    const auto alike = [&](const SweepTree& tree) {
      return tree.width == 1 && tree.first_output == trees[0].first_output;
    };
    if (trees.size() == kTreesAtOnce && std::ranges::all_of(trees, alike)) {
      add_together(sweep, trees.data(), leaves, block.rows, sums);
    } else {
      for (std::size_t t = 0; t < trees.size(); ++t)
        add_alone(sweep, trees[t], leaves[t].data(), block.rows, sums);
    }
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
