#include "split/histogram/filler.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "split/histogram/packing.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "split/histogram/filler.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers come after the one above.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;
using Cells = hn::CappedTag<std::uint64_t, kBinAlignment / 2>;
using Sums = hn::Repartition<std::int32_t, Cells>;

// Takes a vector of bins out of `packed`, and returns their running sums on top of `carry`.
HWY_INLINE hn::Vec<Sums> take_running_sums(std::uint64_t* packed, hn::Vec<Cells>& carry) {
  constexpr Cells d;
  auto sums = hn::Load(d, packed);
  hn::Store(hn::Zero(d), d, packed);
  if constexpr (hn::MaxLanes(d) > 1) sums = hn::Add(sums, hn::Slide1Up(d, sums));
  if constexpr (hn::MaxLanes(d) > 2) sums = hn::Add(sums, hn::SlideUpLanes(d, sums, 2));
  if constexpr (hn::MaxLanes(d) > 4) sums = hn::Add(sums, hn::SlideUpLanes(d, sums, 4));
  const auto running = hn::Add(sums, carry);
  carry = hn::Add(carry, hn::BroadcastLane<hn::MaxLanes(d) - 1>(sums));
  return hn::BitCast(Sums(), running);
}

// Unpacks two vectors of cells into one place in each of the three planes.
HWY_INLINE void put_in_planes(hn::Vec<Sums> a, hn::Vec<Sums> b, std::size_t width, bool first,
                              std::int32_t* HWY_RESTRICT planes) {
  constexpr Sums d;
  constexpr hn::RebindToUnsigned<Sums> du;
  constexpr int kHessianBits = kResidualShift - kHessianShift;
  const auto put = [&](hn::Vec<Sums> sums, std::int32_t* at)
                       HWY_ATTR { hn::Store(first ? sums : hn::Add(sums, hn::Load(d, at)), d, at); };
  const auto low = hn::ConcatEven(d, b, a);
  const auto high = hn::ConcatOdd(d, b, a);
  const auto middle = hn::Or(hn::BitCast(d, hn::ShiftRight<kHessianShift>(hn::BitCast(du, low))),
                             hn::ShiftLeft<32 - kHessianShift>(high));
  put(hn::ShiftRight<kResidualShift - 32>(high), planes);
  put(hn::And(middle, hn::Set(d, (1 << kHessianBits) - 1)), planes + width);
  put(hn::And(low, hn::Set(d, kRowsPerBlock)), planes + 2 * width);
}

// Moves one feature's sums of cells into its planes.
void drain(std::uint64_t* HWY_RESTRICT packed, std::size_t width, bool first,
           std::int32_t* HWY_RESTRICT planes) {
  auto carry = hn::Zero(Cells());
  for (std::size_t bin = 0; bin < width; bin += hn::Lanes(Sums())) {
    const auto a = take_running_sums(packed + bin, carry);
    const auto b = take_running_sums(packed + bin + hn::Lanes(Cells()), carry);
    put_in_planes(a, b, width, first, planes + bin);
  }
}

// Takes the sums of some of a bundle's lanes out of `packed`, cut by cut. A cut above the common bin has on
// its left all but the bins above it.
class LaneSums {
 public:
  HWY_INLINE LaneSums(const Bundle& bundle, std::size_t lane, std::uint64_t* packed, std::uint64_t total)
      : packed_(packed + lane),
        common_(hn::PromoteTo(d, hn::LoadU(hn::Rebind<std::uint8_t, Cells>(), &bundle.common_bins[lane]))),
        in_common_(hn::Set(d, total)) {
    for (std::size_t i = 0; i < bundle.width; i += Bundle::kLanes)
      in_common_ = hn::Sub(in_common_, hn::Load(d, packed_ + i));
  }

  HWY_INLINE hn::Vec<Sums> take(std::size_t cut) {
    const auto own = hn::Load(d, packed_ + cut * Bundle::kLanes);
    hn::Store(hn::Zero(d), d, packed_ + cut * Bundle::kLanes);
    const auto left = hn::Add(before_, hn::IfThenElse(hn::Lt(hn::Set(d, cut), common_), own, in_common_));
    before_ = hn::Add(before_, own);
    return hn::BitCast(Sums(), left);
  }

 private:
  static constexpr Cells d{};
  std::uint64_t* packed_;
  hn::Vec<Cells> common_;
  hn::Vec<Cells> in_common_;
  hn::Vec<Cells> before_ = hn::Zero(d);
};

// `total` is the sum of all of the block's cells. `packed` and `planes` start at the first bundle.
void drain_bundles(std::span<const Bundle> bundles, std::uint64_t* HWY_RESTRICT packed, std::uint64_t total,
                   bool first, std::int32_t* HWY_RESTRICT planes) {
  for (const Bundle& bundle : bundles) {
    const std::size_t width = bundle.width;
    for (std::size_t lane = 0; lane < Bundle::kLanes; lane += hn::Lanes(Sums())) {
      LaneSums a(bundle, lane, packed, total);
      LaneSums b(bundle, lane + hn::Lanes(Cells()), packed, total);
      for (std::size_t cut = 0; cut < width / Bundle::kLanes; ++cut)
        put_in_planes(a.take(cut), b.take(cut), width, first, planes + cut * Bundle::kLanes + lane);
    }
    packed += width;
    planes += kPlanes * width;
  }
}

// Moves the sums of a byte that two features share into each one's own bins.
void separate(std::uint64_t* HWY_RESTRICT shared, std::size_t low_bins, std::size_t high_bins,
              std::uint64_t* HWY_RESTRICT low, std::uint64_t* HWY_RESTRICT high) {
  constexpr Cells d;
  for (std::size_t bin = 0; bin < high_bins; ++bin) {
    auto of_bin = hn::Zero(d);
    for (std::size_t i = 0; i < low_bins; i += hn::Lanes(d)) {
      const auto sums =
          hn::IfThenElseZero(hn::FirstN(d, low_bins - i), hn::LoadU(d, shared + bin * low_bins + i));
      hn::Store(hn::Add(hn::Load(d, low + i), sums), d, low + i);
      of_bin = hn::Add(of_bin, sums);
    }
    high[bin] = hn::ReduceSum(d, of_bin);
  }
  for (std::size_t i = 0; i < low_bins * high_bins; i += hn::Lanes(d)) hn::Store(hn::Zero(d), d, shared + i);
}

void add_all(std::span<const std::int32_t* const> terms, std::size_t start, std::span<std::int32_t> sum) {
  constexpr Sums d;
  for (std::size_t i = 0; i < sum.size(); i += hn::Lanes(d)) {
    auto total = hn::Zero(d);
    for (const std::int32_t* term : terms) total = hn::Add(total, hn::Load(d, term + start + i));
    hn::Store(total, d, sum.data() + i);
  }
}

void subtract(const std::int32_t* part, std::span<std::int32_t> whole) {
  constexpr Sums d;
  for (std::size_t i = 0; i < whole.size(); i += hn::Lanes(d)) {
    hn::Store(hn::Sub(hn::Load(d, whole.data() + i), hn::Load(d, part + i)), d, whole.data() + i);
  }
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {
namespace {

HWY_EXPORT(drain);
HWY_EXPORT(drain_bundles);
HWY_EXPORT(separate);
HWY_EXPORT(add_all);
HWY_EXPORT(subtract);

constexpr std::size_t kMostBytesPerPass = 32;
// One cache line more than 256 bins, so that the features' first bins do not compete for the same cache sets.
constexpr std::size_t kByteStride = 256 + 8;
constexpr std::size_t kRowsAhead = 32;

// The loop in which boosting spends most of its time: one load and one addition to memory for each cell.
template <std::size_t kBytes>
void add_byte_rows(std::span<const std::uint32_t> rows, const std::uint8_t* bytes, std::size_t stride,
                   const std::uint64_t* cells, std::uint64_t* HWY_RESTRICT packed) {
  for (const std::uint32_t& row : rows) {
    const std::size_t coming = (&row)[kRowsAhead];
    hwy::Prefetch(bytes + coming * stride);
    if constexpr (kBytes > 16) hwy::Prefetch(bytes + coming * stride + kBytes - 1);
    hwy::Prefetch(cells + coming);
    const std::uint8_t* bins = bytes + row * stride;
    const std::uint64_t cell = cells[row];
#pragma GCC unroll 32
    for (std::size_t i = 0; i < kBytes; ++i) packed[i * kByteStride + bins[i]] += cell;
  }
}

constexpr auto kAddByteRows = []<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array{&add_byte_rows<kIndex + 1>...};
}(std::make_index_sequence<kMostBytesPerPass>());

// The slice's bytes, cut into passes of about equal length.
std::vector<std::span<const RowByte>> plan_passes(std::span<const RowByte> layout,
                                                  const FeatureSlice& slice) {
  const auto needed = [&](const RowByte& byte) { return slice.holds(byte.low) || slice.holds(byte.high); };
  const std::span bytes(std::ranges::find_if(layout, needed), std::ranges::count_if(layout, needed));
  const std::size_t count = (bytes.size() + kMostBytesPerPass - 1) / kMostBytesPerPass;
  std::vector<std::span<const RowByte>> passes;
  passes.reserve(count);
  for (std::size_t pass = 0; pass < count; ++pass) {
    passes.emplace_back(bytes.begin() + pass * bytes.size() / count,
                        bytes.begin() + (pass + 1) * bytes.size() / count);
  }
  return passes;
}

}  // namespace

HistogramSlice::HistogramSlice(const BinnedTable& table, IndexRange range) {
  const std::size_t plain_features = table.plain_features();
  const auto first_bin_of = [&](std::size_t item) -> std::size_t {
    if (item < plain_features) return table.features()[item].offset;
    item -= plain_features;
    return item < table.bundles().size() ? table.bundles()[item].offset : table.histogram_width();
  };
  const std::size_t middle = std::clamp(plain_features, range.begin, range.end);
  if (middle > range.begin)
    plain = {table.features().subspan(range.begin, middle - range.begin), range.begin};
  if (middle < range.end) bundles = table.bundles().subspan(middle - plain_features, range.end - middle);
  first_bin = first_bin_of(range.begin);
  bins = first_bin_of(range.end) - first_bin;
}

HistogramSlice HistogramSlice::whole(const BinnedTable& table) {
  return {table, {0, table.plain_features() + table.bundles().size()}};
}

Filler::Filler(const BinnedTable& table, const HistogramSlice& slice) : table_(table), slice_(slice) {
  std::size_t room = (kMostBytesPerPass + 2) * kByteStride;
  for (const BinnedFeature& feature : slice.plain.features) {
    if (feature.storage == BinStorage::words) word_features_.push_back(&feature);
    if (feature.storage == BinStorage::entries) entry_features_.push_back(&feature);
    room = std::max<std::size_t>(room, feature.width);
  }
  byte_passes_ = plan_passes(table.row_layout(), slice.plain);
  packed_ = Buffer<std::uint64_t>(has_entries() ? std::max(room, slice.bins + 1) : room);
  std::ranges::fill(packed_.span(), 0);
}

void Filler::fill(std::span<const std::uint32_t> rows, const std::uint64_t* cells, std::int32_t* histogram) {
  for (std::size_t begin = 0; begin == 0 || begin < rows.size(); begin += kRowsPerBlock) {
    const Block block{rows.subspan(begin, std::min(kRowsPerBlock, rows.size() - begin)), cells, histogram,
                      begin == 0};
    for (const auto& pass : byte_passes_) add_bytes(block, pass);
    for (const BinnedFeature* feature : word_features_) add_words(block, *feature);
    if (has_entries()) add_entries(block);
  }
}

void Filler::drain_into(const Block& block, const BinnedFeature& feature, std::uint64_t* packed) const {
  if (slice_.plain.holds(&feature)) {
    HWY_DYNAMIC_DISPATCH(drain)(packed, feature.width, block.first,
                                block.histogram + slice_.plain.start_of(feature));
  } else {
    std::fill_n(packed, feature.width, 0);
  }
}

void Filler::add_bytes(const Block& block, std::span<const RowByte> bytes) {
  const std::uint8_t* first = table_.row_bytes() + (bytes.data() - table_.row_layout().data());
  kAddByteRows[bytes.size() - 1](block.rows, first, table_.row_stride(), block.cells, packed_.data());
  std::uint64_t* packed = packed_.data();
  std::uint64_t* low = packed + bytes.size() * kByteStride;
  std::uint64_t* high = low + kByteStride;
  for (const RowByte& byte : bytes) {
    if (byte.high == nullptr) {
      drain_into(block, *byte.low, packed);
    } else {
      HWY_DYNAMIC_DISPATCH(separate)(packed, byte.low->used_bins(), byte.high->used_bins(), low, high);
      drain_into(block, *byte.low, low);
      drain_into(block, *byte.high, high);
    }
    packed += kByteStride;
  }
}

void Filler::add_words(const Block& block, const BinnedFeature& feature) {
  const auto* bins = reinterpret_cast<const std::uint16_t*>(feature.column);
  const std::uint64_t* cells = block.cells;
  std::uint64_t* packed = packed_.data();
#pragma GCC unroll 4
  for (const std::uint32_t row : block.rows) packed[bins[row]] += cells[row];
  drain_into(block, feature, packed);
}

// A feature's common bin gets whatever its other bins did not. Entries outside the slice go to a spare bin.
void Filler::add_entries(const Block& block) {
  const std::size_t first_bin = slice_.first_bin;
  const std::size_t spare = slice_.bins;
  std::uint64_t* packed = packed_.data();
  std::uint64_t total = 0;
  for (const std::uint32_t row : block.rows) {
    const std::uint64_t cell = block.cells[row];
    total += cell;
    for (const std::uint32_t place : table_.entries(row)) packed[std::min(place - first_bin, spare)] += cell;
  }
  packed[spare] = 0;
  for (const BinnedFeature* feature : entry_features_) {
    std::uint64_t* bins = packed + (feature->offset - first_bin);
    bins[feature->bins.common_bin] =
        total - std::accumulate(bins, bins + feature->used_bins(), std::uint64_t{0});
    drain_into(block, *feature, bins);
  }
  if (slice_.bundles.empty()) return;
  HWY_DYNAMIC_DISPATCH(drain_bundles)(slice_.bundles, packed + (slice_.bundles[0].offset - first_bin), total,
                                      block.first, block.histogram + slice_.start_of_bundles());
}

void add_histograms(std::span<const std::int32_t* const> terms, std::size_t start,
                    std::span<std::int32_t> sum) {
  HWY_DYNAMIC_DISPATCH(add_all)(terms, start, sum);
}

void subtract_histogram(const std::int32_t* part, std::span<std::int32_t> whole) {
  HWY_DYNAMIC_DISPATCH(subtract)(part, whole);
}

}  // namespace hornbeam
#endif
