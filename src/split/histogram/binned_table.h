// A table with each cell replaced by its bin, stored twice: by row for filling histograms, and by column for
// dividing rows. The training rows come first; validation rows follow, by column only.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "split/histogram/bins.h"

namespace hornbeam {

// A histogram gives each feature a multiple of this many bins, which is the widest vector's count of floats.
inline constexpr std::uint32_t kBinAlignment = 16;

enum class BinStorage : std::uint8_t {
  bytes,
  words,    // for more than 255 bins; by column only
  entries,  // only the cells outside the common bin
};

struct BinnedFeature {
  std::uint32_t feature = 0;  // position in the schema
  FeatureBins bins;
  bool categorical = false;
  bool many_levels = false;
  bool has_missing = false;  // among the training rows
  bool bundled = false;
  BinStorage storage = BinStorage::bytes;
  std::uint32_t offset = 0;  // of its first bin in a histogram, or of its first cut in a bundle
  std::uint32_t width = 0;

  std::uint8_t* column = nullptr;         // null where the entries are few
  std::vector<std::uint32_t> entry_rows;  // ascending
  std::vector<std::uint8_t> entry_bins;

  std::uint32_t used_bins() const { return bins.count + (has_missing ? 1 : 0); }
};

// One byte of a row. Two features with few bins share one, as low + high × (low's used bins), so that one
// addition serves both.
struct RowByte {
  const BinnedFeature* low = nullptr;
  const BinnedFeature* high = nullptr;  // null, or the feature after `low`
};

// A sparse table has thousands of features with two or three bins, which would each fill a fraction of a
// vector. So numbers that are stored as entries, and never missing, lie side by side in a histogram: a lane
// for each feature, and a vector for each cut.
struct Bundle {
  static constexpr std::uint32_t kLanes = kBinAlignment;
  static constexpr std::uint32_t kWholeNode =
      kLanes - 1;  // this lane has no feature, and gives the node's sums

  std::uint32_t first_feature = 0;  // position among the table's features
  std::uint32_t features = 0;
  std::uint32_t offset = 0;  // in a histogram
  std::uint32_t width = 0;
  std::array<std::uint8_t, kLanes> common_bins{};
};

class BinnedTable {
 public:
  // `parts` are the training table and perhaps a validation table.
  BinnedTable(std::span<const BoundTable> parts, std::vector<FeatureBins> bins, Collective* cluster,
              Executor& executor);

  std::size_t rows() const { return rows_; }
  // Only those that can be split. The bundled ones come last.
  std::span<const BinnedFeature> features() const { return features_; }
  std::span<const Bundle> bundles() const { return bundles_; }
  std::size_t plain_features() const {
    return bundles_.empty() ? features_.size() : bundles_[0].first_feature;
  }
  std::size_t histogram_width() const { return histogram_width_; }

  std::span<const RowByte> row_layout() const { return row_layout_; }
  const std::uint8_t* row_bytes() const { return row_bytes_.data(); }
  std::size_t row_stride() const { return row_stride_; }
  // A training row's cells that are stored as entries, each as its place in a histogram.
  std::span<const std::uint32_t> entries(std::uint32_t row) const {
    return {entries_.data() + entry_starts_[row], entries_.data() + entry_starts_[row + 1]};
  }
  // About how many additions one row costs a histogram.
  std::size_t updates_per_row() const { return updates_per_row_; }

 private:
  void choose_storage();
  void bin_dense_features(std::span<const BoundTable> parts, Executor& executor);
  void bin_sparse_features(std::span<const BoundTable> parts, Executor& executor);
  void drop_constant_features(Collective* cluster);
  void choose_bundled();
  void pair_features();
  void lay_out_histogram();
  void lay_out_bundles(std::size_t first_feature);
  void copy_bytes_by_row(Executor& executor);
  void list_entries_by_row();

  std::size_t training_rows_;
  std::size_t rows_ = 0;
  std::vector<BinnedFeature> features_;
  std::vector<Bundle> bundles_;
  std::size_t histogram_width_ = 0;
  std::size_t updates_per_row_ = 0;
  Buffer<std::uint8_t> columns_;
  std::vector<RowByte> row_layout_;
  Buffer<std::uint8_t> row_bytes_;
  std::size_t row_stride_ = 0;
  std::vector<std::size_t> entry_starts_;
  std::vector<std::uint32_t> entries_;
};

}  // namespace hornbeam
