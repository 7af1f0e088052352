// The sweep's loops: byte columns to leaves, and leaves to sums.
#include <algorithm>
#include <array>

#include "predict/sweep.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/sweep_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "predict/add_vector-inl.h"
#include "predict/byte_columns-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {
using namespace sweeping;

// Trees whose leaves are added in one pass over the sums.
constexpr std::size_t kTreesAtOnce = 8;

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
void sweep_rows(const ByteSweep& sweep, std::span<const SweepTree> trees, const Block& block,
                std::size_t first, Leaves& leaves) {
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
void sweep_trees(const ByteSweep& sweep, std::span<const SweepTree> trees, const Block& block,
                 Leaves& leaves) {
  std::size_t first = 0;
  const auto has = [&](std::size_t vectors) { return first + vectors * kByteLanes <= block.padded_rows; };
  for (; has(8); first += 8 * kByteLanes) sweep_rows<8, kMasks>(sweep, trees, block, first, leaves);
  for (; has(2); first += 2 * kByteLanes) sweep_rows<2, kMasks>(sweep, trees, block, first, leaves);
}

// The trees have one value a leaf, and one output between them.
void add_together(const ByteSweep& sweep, const SweepTree* trees, const Leaves& leaves, std::size_t rows,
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

void add_alone(const ByteSweep& sweep, const SweepTree& tree, const std::uint8_t* leaves, std::size_t rows,
               double* sums) {
  const double* values = sweep.values.data() + tree.first_value;
  const std::size_t width = tree.width;
  const std::size_t stride = sweep.outputs;
  sums += tree.first_output;
  if (width > 1)
    return add_vectors(rows, width, sums, stride, [&](std::size_t i) { return values + leaves[i] * width; });
  for (std::size_t row = 0; row < rows; ++row) sums[row * stride] += values[leaves[row]];
}

// Calls visit(first tree, trees, their leaves) for each few trees.
template <class Visit>
HWY_INLINE void sweep_all(const ByteSweep& sweep, const Block& block, const Visit& visit) {
  HWY_ALIGN Leaves leaves;
  for (std::size_t first = 0; first < sweep.trees.size(); first += kTreesAtOnce) {
    const auto trees =
        std::span(sweep.trees).subspan(first, std::min(kTreesAtOnce, sweep.trees.size() - first));
    (sweep.flagged.empty() ? sweep_trees<false> : sweep_trees<true>)(sweep, trees, block, leaves);
    visit(first, trees, leaves);
  }
}

void add_values(const ByteSweep& sweep, const ReadCells& read, std::size_t begin, std::size_t rows,
                double* sums) {
  const auto add = [&](std::size_t, std::span<const SweepTree> trees, const Leaves& leaves) HWY_ATTR {
    const auto alike = [&](const SweepTree& tree) {
      return tree.width == 1 && tree.first_output == trees[0].first_output;
    };
    if (trees.size() == kTreesAtOnce && std::ranges::all_of(trees, alike))
      return add_together(sweep, trees.data(), leaves, rows, sums);
    for (std::size_t t = 0; t < trees.size(); ++t) add_alone(sweep, trees[t], leaves[t].data(), rows, sums);
  };
  sweep_all(sweep, encode(sweep, read, begin, rows), add);
}

void write_leaves(const ByteSweep& sweep, const ReadCells& read, std::size_t begin, std::size_t rows,
                  std::uint8_t* out, std::size_t pitch) {
  const auto write = [&](std::size_t first, std::span<const SweepTree> trees, const Leaves& leaves) {
    for (std::size_t t = 0; t < trees.size(); ++t)
      std::copy_n(leaves[t].data(), rows, out + (first + t) * pitch);
  };
  sweep_all(sweep, encode(sweep, read, begin, rows), write);
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(add_values);
HWY_EXPORT(write_leaves);

void ByteSweep::find_leaves(const ReadCells& read, std::size_t begin, std::size_t rows, std::uint8_t* leaves,
                            std::size_t pitch) const {
  HWY_DYNAMIC_DISPATCH(write_leaves)(*this, read, begin, rows, leaves, pitch);
}

void ByteSweep::add(const ReadCells& read, std::size_t begin, std::size_t rows, double* sums) const {
  HWY_DYNAMIC_DISPATCH(add_values)(*this, read, begin, rows, sums);
}

}  // namespace hornbeam
#endif
