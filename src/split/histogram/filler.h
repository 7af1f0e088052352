// Fills histograms. A *histogram* holds, for each feature, three planes of `width` 32-bit running sums: of
// residuals, hessians and counts, over the bins up to and including each one. Running sums are what the scan
// needs, and they subtract like any others. A bundle of features has three such planes too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "base/team.h"
#include "split/histogram/binned_table.h"

namespace hornbeam {

inline constexpr std::size_t kPlanes = 3;

// Some adjacent features that are not bundled.
struct FeatureSlice {
  std::span<const BinnedFeature> features;
  std::size_t first = 0;  // position among the table's features

  bool holds(const BinnedFeature* feature) const {
    return feature >= features.data() && feature < features.data() + features.size();
  }
  std::size_t start_of(const BinnedFeature& feature) const {
    return kPlanes * (feature.offset - features.front().offset);
  }
};

// An unbroken part of a histogram: features, then bundles. There may be none of either.
struct HistogramSlice {
  // Of the table's features that are not bundled and then its bundles, those in `range`.
  HistogramSlice(const BinnedTable& table, IndexRange range);
  static HistogramSlice whole(const BinnedTable& table);

  FeatureSlice plain;
  std::span<const Bundle> bundles;
  std::size_t first_bin = 0;
  std::size_t bins = 0;

  std::size_t size() const { return kPlanes * bins; }
  std::size_t start_of_bundles() const { return kPlanes * (bundles.front().offset - first_bin); }
};

class Filler {
 public:
  Filler(const BinnedTable& table, const HistogramSlice& slice);

  // `rows` must be followed by a `Buffer`'s slack.
  void fill(std::span<const std::uint32_t> rows, const std::uint64_t* cells, std::int32_t* histogram);

 private:
  struct Block {
    std::span<const std::uint32_t> rows;
    const std::uint64_t* cells;
    std::int32_t* histogram;
    bool first;
  };
  bool has_entries() const { return !entry_features_.empty() || !slice_.bundles.empty(); }
  void add_bytes(const Block& block, std::span<const RowByte> bytes);
  void drain_into(const Block& block, const BinnedFeature& feature, std::uint64_t* packed) const;
  void add_words(const Block& block, const BinnedFeature& feature);
  void add_entries(const Block& block);

  const BinnedTable& table_;
  HistogramSlice slice_;
  std::vector<std::span<const RowByte>> byte_passes_;
  std::vector<const BinnedFeature*> word_features_;
  std::vector<const BinnedFeature*> entry_features_;
  Buffer<std::uint64_t> packed_;  // a block's sums of cells; all zero between uses
};

// Sets `sum` to the sum of the terms' numbers from `start` on.
void add_histograms(std::span<const std::int32_t* const> terms, std::size_t start,
                    std::span<std::int32_t> sum);
void subtract_histogram(const std::int32_t* part, std::span<std::int32_t> whole);

}  // namespace hornbeam
