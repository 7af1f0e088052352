#include "split/histogram/binned_table.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <variant>

#include "base/order_key.h"

namespace hornbeam {
namespace {

// Rows are binned a block at a time, so that a matrix stored by row is read from memory once.
constexpr std::size_t kBlock = 512;
using BinBlock = std::array<std::uint16_t, kBlock>;

// Finds the bins of one feature's values.
class Binner {
 public:
  Binner(const BinnedFeature& feature, const Schema& schema)
      : feature_(feature.feature), missing_(static_cast<std::uint16_t>(feature.bins.count)) {
    const FeatureBins& bins = feature.bins;
    if (feature.categorical) {
      bin_of_level_.assign(schema.features[feature_].levels.size() + 1, missing_);
      for (std::uint16_t bin = 0; bin < missing_; ++bin) bin_of_level_[bins.levels[bin]] = bin;
    } else {
      levels_ = std::bit_width(bins.count - 1);
      edges_.resize(std::size_t{1} << levels_);
      for (std::uint32_t bin = 0; bin + 1 < edges_.size(); ++bin) {
        edges_[(edges_.size() + bin + 1) >> (std::countr_zero(bin + 1) + 1)] = order_key(bins.edge(bin));
      }
    }
  }

  std::uint16_t bin_of(double value) const {
    std::uint16_t bin = 0;
    search<1>(&value, &bin);
    return bin;
  }

  // Returns whether any of the cells is missing.
  bool read(const BoundTable& table, std::size_t begin, std::size_t size, BinBlock& bins) const {
    std::array<double, kBlock> values;
    table.read(feature_, begin, std::span(values).first(size));
    if (edges_.empty()) {
      const auto unknown = static_cast<double>(bin_of_level_.size() - 1);
      for (std::size_t i = 0; i < size; ++i) {
        bins[i] = bin_of_level_[static_cast<std::uint32_t>(values[i] < unknown ? values[i] : unknown)];
      }
    } else {
      std::fill(values.begin() + size, values.end(), 0);
      for (std::size_t i = 0; i < size; i += kSearchesAtOnce) search<kSearchesAtOnce>(&values[i], &bins[i]);
    }
    return std::count(bins.begin(), bins.begin() + size, missing_) > 0;
  }

 private:
  // Several binary searches advance together, because each step of one waits for a load.
  static constexpr std::size_t kSearchesAtOnce = 8;
  template <std::size_t kCount>
  void search(const double* values, std::uint16_t* bins) const {
    std::array<std::uint64_t, kCount> keys;
    std::array<std::size_t, kCount> at;
    for (std::size_t k = 0; k < kCount; ++k) keys[k] = order_key(values[k]);
    at.fill(1);
    for (int level = 0; level < levels_; ++level) {
      for (std::size_t k = 0; k < kCount; ++k) at[k] += at[k] + (edges_[at[k]] < keys[k] ? 1 : 0);
    }
    for (std::size_t k = 0; k < kCount; ++k) {
      const std::uint16_t if_missing = std::isnan(values[k]) ? 0xFFFF : 0;
      bins[k] = std::min<std::uint16_t>((at[k] - edges_.size()) | if_missing, missing_);
    }
  }

  std::size_t feature_;
  std::uint16_t missing_;
  // A full search tree of the edges' keys, padded with infinities. The children of place i are 2i and 2i + 1.
  std::vector<std::uint64_t> edges_;
  int levels_ = 0;
  std::vector<std::uint16_t> bin_of_level_;
};

bool mostly_one_bin(const BinnedFeature& feature) { return feature.bins.common_share >= 0.9; }

// Dividing rows by a feature's entries is quick only while they are few.
bool has_column(const BinnedFeature& feature) {
  return feature.storage != BinStorage::entries || !mostly_one_bin(feature);
}

void add_entry(BinnedFeature& feature, std::size_t row, std::uint16_t bin) {
  if (bin == feature.bins.common_bin) return;
  feature.entry_rows.push_back(static_cast<std::uint32_t>(row));
  feature.entry_bins.push_back(static_cast<std::uint8_t>(bin));
}

// False where the column is not stored sparsely, or where its zeros would need entries too.
bool copy_entries(const BoundTable& part, std::size_t first_row, const Binner& binner,
                  BinnedFeature& feature) {
  const Sparse* cells = std::get_if<Sparse>(part.plain_cells(feature.feature));
  if (cells == nullptr || binner.bin_of(0) != feature.bins.common_bin) return false;
  for (std::size_t i = 0; i < cells->rows.size(); ++i) {
    add_entry(feature, first_row + cells->rows[i], binner.bin_of(cells->values[i]));
  }
  return true;
}

void find_entries(const BoundTable& part, std::size_t first_row, std::span<BinnedFeature* const> group) {
  std::vector<std::pair<BinnedFeature*, Binner>> dense;
  for (BinnedFeature* feature : group) {
    Binner binner(*feature, part.schema());
    if (!copy_entries(part, first_row, binner, *feature)) dense.emplace_back(feature, std::move(binner));
  }
  BinBlock bins;
  for (std::size_t begin = 0; begin < part.rows(); begin += kBlock) {
    const std::size_t size = std::min(kBlock, part.rows() - begin);
    for (auto& [feature, binner] : dense) {
      binner.read(part, begin, size, bins);
      for (std::size_t i = 0; i < size; ++i) add_entry(*feature, first_row + begin + i, bins[i]);
    }
  }
}

void store_column(const BinnedFeature& feature, std::size_t row, std::span<const std::uint16_t> bins) {
  if (feature.storage == BinStorage::words) {
    std::memcpy(feature.column + 2 * row, bins.data(), bins.size_bytes());
  } else {
    std::ranges::copy(bins, feature.column + row);
  }
}

}  // namespace

BinnedTable::BinnedTable(std::span<const BoundTable> parts, std::vector<FeatureBins> bins,
                         Collective* cluster, Executor& executor)
    : training_rows_(parts[0].rows()) {
  for (const BoundTable& part : parts) rows_ += part.rows();
  for (std::uint32_t index = 0; index < bins.size(); ++index) {
    const Feature& feature = parts[0].schema().features[index];
    if (bins[index].count == 0) continue;
    features_.push_back({.feature = index,
                         .bins = std::move(bins[index]),
                         .categorical = feature.kind == ColumnKind::category,
                         .many_levels = feature.levels.size() > kMostByteBins});
  }
  choose_storage();
  bin_dense_features(parts, executor);
  bin_sparse_features(parts, executor);
  lay_out_histogram(cluster);
  list_entries_by_row();
}

void BinnedTable::choose_storage() {
  // Walking a row's entries costs about as much as this many features stored as bytes.
  constexpr std::ptrdiff_t kCostOfEntries = 16;
  const bool use_entries = std::ranges::count_if(features_, mostly_one_bin) >= kCostOfEntries;
  const std::size_t column_size = (rows_ + 63) / 64 * 64;
  std::size_t columns = 0;
  for (BinnedFeature& feature : features_) {
    if (feature.bins.count > kMostByteBins) {
      feature.storage = BinStorage::words;
      columns += 2;
    } else if (use_entries && feature.bins.common_share >= 0.5) {
      feature.storage = BinStorage::entries;
      columns += has_column(feature) ? 1 : 0;
    } else {
      feature.position = static_cast<std::uint32_t>(row_stride_++);
      ++columns;
    }
  }
  updates_per_row_ = columns;
  // A little padding keeps a row within one cache line.
  const std::size_t padded = std::bit_ceil(row_stride_);
  if (padded <= 64 && padded * 3 <= row_stride_ * 4) row_stride_ = padded;
  row_bytes_ = Buffer<std::uint8_t>(training_rows_ * row_stride_);
  columns_ = Buffer<std::uint8_t>(columns * column_size);
  std::uint8_t* next = columns_.data();
  for (BinnedFeature& feature : features_) {
    if (!has_column(feature)) continue;
    feature.column = next;
    next += feature.storage == BinStorage::words ? 2 * column_size : column_size;
  }
}

void BinnedTable::bin_dense_features(std::span<const BoundTable> parts, Executor& executor) {
  std::vector<std::pair<BinnedFeature*, Binner>> dense;
  for (BinnedFeature& feature : features_) {
    if (has_column(feature)) dense.emplace_back(&feature, Binner(feature, parts[0].schema()));
  }
  std::size_t first_row = 0;
  for (const BoundTable& part : parts) {
    const bool training = &part == parts.data();
    executor.for_each((part.rows() + kBlock - 1) / kBlock, [&](std::size_t block, std::size_t) {
      const std::size_t begin = block * kBlock;
      const std::size_t size = std::min(kBlock, part.rows() - begin);
      const std::size_t stride = row_stride_;
      BinBlock bins;
      for (auto& [feature, binner] : dense) {
        const bool missing = binner.read(part, begin, size, bins);
        store_column(*feature, first_row + begin, std::span(bins).first(size));
        if (!training) continue;
        const std::atomic_ref seen(feature->has_missing);
        if (missing && !seen.load()) seen.store(true);
        if (feature->storage != BinStorage::bytes) continue;
        std::uint8_t* cells = row_bytes_.data() + begin * stride + feature->position;
        for (std::size_t i = 0; i < size; ++i) cells[i * stride] = static_cast<std::uint8_t>(bins[i]);
      }
    });
    first_row += part.rows();
  }
}

void BinnedTable::bin_sparse_features(std::span<const BoundTable> parts, Executor& executor) {
  constexpr std::size_t kGroup = 8;
  std::vector<BinnedFeature*> sparse;
  for (BinnedFeature& feature : features_) {
    if (feature.storage == BinStorage::entries) sparse.push_back(&feature);
  }
  executor.for_each((sparse.size() + kGroup - 1) / kGroup, [&](std::size_t index, std::size_t) {
    const auto group =
        std::span(sparse).subspan(index * kGroup, std::min(kGroup, sparse.size() - index * kGroup));
    find_entries(parts[0], 0, group);
    for (BinnedFeature* feature : group) {
      feature->has_missing = std::ranges::count(feature->entry_bins, feature->bins.count) > 0;
    }
    if (parts.size() > 1) find_entries(parts[1], training_rows_, group);
  });
}

void BinnedTable::lay_out_histogram(Collective* cluster) {
  std::vector<std::int32_t> missing;
  for (const BinnedFeature& feature : features_) missing.push_back(feature.has_missing ? 1 : 0);
  if (cluster != nullptr) cluster->sum(missing);
  for (std::size_t i = 0; i < features_.size(); ++i) features_[i].has_missing = missing[i] > 0;
  std::erase_if(features_,
                [](const BinnedFeature& feature) { return feature.bins.count == 1 && !feature.has_missing; });
  for (BinnedFeature& feature : features_) {
    const std::uint32_t used = feature.bins.count + (feature.has_missing ? 1 : 0);
    feature.offset = static_cast<std::uint32_t>(histogram_width_);
    feature.width = (used + kBinAlignment - 1) / kBinAlignment * kBinAlignment;
    histogram_width_ += feature.width;
  }
}

void BinnedTable::list_entries_by_row() {
  if (std::ranges::count(features_, BinStorage::entries, &BinnedFeature::storage) == 0) return;
  const auto each_entry = [&](const auto& take) {
    for (const BinnedFeature& feature : features_) {
      for (std::size_t i = 0; i < feature.entry_rows.size() && feature.entry_rows[i] < training_rows_; ++i) {
        take(feature.entry_rows[i], feature.offset + feature.entry_bins[i]);
      }
    }
  };
  // Counted two places on, so that placing the entries leaves each row's start in its own place.
  entry_starts_.assign(training_rows_ + 2, 0);
  each_entry([&](std::uint32_t row, std::uint32_t) { ++entry_starts_[row + 2]; });
  std::partial_sum(entry_starts_.begin(), entry_starts_.end(), entry_starts_.begin());
  entries_.resize(entry_starts_.back());
  each_entry([&](std::uint32_t row, std::uint32_t place) { entries_[entry_starts_[row + 1]++] = place; });
  updates_per_row_ += 2 * entries_.size() / (training_rows_ + 1) + 8;
}

}  // namespace hornbeam
