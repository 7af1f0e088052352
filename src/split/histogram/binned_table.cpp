#include "split/histogram/binned_table.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <numeric>
#include <variant>

#include "base/team.h"
#include "split/histogram/binner.h"

namespace hornbeam {
namespace {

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

// A bundle has no place for the common bin.
std::uint32_t place_of(const BinnedFeature& feature, std::uint32_t bin) {
  if (!feature.bundled) return feature.offset + bin;
  return feature.offset + (bin > feature.bins.common_bin ? bin - 1 : bin) * Bundle::kLanes;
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
  for (std::size_t begin = 0; begin < part.rows(); begin += kBinningBlock) {
    const std::size_t size = std::min(kBinningBlock, part.rows() - begin);
    for (auto& [feature, binner] : dense) {
      binner.read(part, begin, size, bins);
      for (std::size_t i = 0; i < size; ++i) add_entry(*feature, first_row + begin + i, bins[i]);
    }
  }
}

void copy_byte(const RowByte& byte, IndexRange rows, std::uint8_t* cells, std::size_t stride) {
  const std::uint8_t* low = byte.low->column + rows.begin;
  const std::uint8_t* high = byte.high != nullptr ? byte.high->column + rows.begin : low;
  const std::uint32_t factor = byte.high != nullptr ? byte.low->used_bins() : 0;
  for (std::size_t i = 0; i < rows.size(); ++i)
    cells[i * stride] = static_cast<std::uint8_t>(low[i] + high[i] * factor);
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
                         .many_levels = feature.levels.size() > kMostFewLevels});
  }
  choose_storage();
  bin_dense_features(parts, executor);
  bin_sparse_features(parts, executor);
  drop_constant_features(cluster);
  choose_bundled();
  pair_features();
  lay_out_histogram();
  copy_bytes_by_row(executor);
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
      ++columns;
    }
  }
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
    executor.for_each((part.rows() + kBinningBlock - 1) / kBinningBlock, [&](std::size_t block, std::size_t) {
      const std::size_t begin = block * kBinningBlock;
      const std::size_t size = std::min(kBinningBlock, part.rows() - begin);
      BinBlock bins;
      for (auto& [feature, binner] : dense) {
        const bool missing = binner.read(part, begin, size, bins);
        store_column(*feature, first_row + begin, std::span(bins).first(size));
        if (!training) continue;
        const std::atomic_ref seen(feature->has_missing);
        if (missing && !seen.load()) seen.store(true);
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

void BinnedTable::drop_constant_features(Collective* cluster) {
  std::vector<std::int32_t> missing(features_.size());
  std::ranges::transform(features_, missing.begin(), &BinnedFeature::has_missing);
  if (cluster != nullptr) cluster->sum(missing);
  for (std::size_t i = 0; i < features_.size(); ++i) features_[i].has_missing = missing[i] > 0;
  std::erase_if(features_, [](const BinnedFeature& feature) { return feature.used_bins() == 1; });
}

// Features with as many bins come together, so that few of a bundle's places are idle.
void BinnedTable::choose_bundled() {
  for (BinnedFeature& feature : features_)
    feature.bundled = feature.storage == BinStorage::entries && !feature.categorical && !feature.has_missing;
  if (std::ranges::none_of(features_, &BinnedFeature::bundled)) return;
  std::ranges::stable_sort(
      features_, {}, [](const BinnedFeature& feature) { return feature.bundled ? feature.bins.count : 0; });
}

// The feature with most bins takes the one with fewest, if they fit a byte, and moves it to its side.
void BinnedTable::pair_features() {
  std::vector<std::size_t> by_size;
  for (std::size_t i = 0; i < features_.size(); ++i) {
    if (features_[i].storage == BinStorage::bytes) by_size.push_back(i);
  }
  std::ranges::stable_sort(by_size, std::less(), [&](std::size_t i) { return features_[i].used_bins(); });
  std::vector<std::size_t> partner(features_.size());
  std::iota(partner.begin(), partner.end(), 0);
  for (std::size_t few = 0, many = by_size.size(); few + 1 < many--;) {
    if (features_[by_size[few]].used_bins() * features_[by_size[many]].used_bins() > 256) continue;
    partner[by_size[many]] = by_size[few];
    partner[by_size[few++]] = features_.size();
  }
  std::vector<BinnedFeature> paired;
  paired.reserve(features_.size());
  for (std::size_t i = 0; i < features_.size(); ++i) {
    if (partner[i] == features_.size()) continue;
    const BinnedFeature& low = paired.emplace_back(std::move(features_[i]));
    const BinnedFeature* high =
        partner[i] != i ? &paired.emplace_back(std::move(features_[partner[i]])) : nullptr;
    if (low.storage == BinStorage::bytes) row_layout_.push_back({&low, high});
  }
  features_ = std::move(paired);
}

void BinnedTable::lay_out_histogram() {
  std::size_t plain = 0;
  for (BinnedFeature& feature : features_) {
    feature.width = (feature.used_bins() + kBinAlignment - 1) / kBinAlignment * kBinAlignment;
    if (feature.bundled) continue;
    feature.offset = static_cast<std::uint32_t>(histogram_width_);
    histogram_width_ += feature.width;
    updates_per_row_ += feature.storage == BinStorage::words ? 2 : 0;
    ++plain;
  }
  updates_per_row_ += row_layout_.size();
  lay_out_bundles(plain);
}

void BinnedTable::lay_out_bundles(std::size_t first_feature) {
  for (; first_feature < features_.size(); first_feature += Bundle::kWholeNode) {
    const auto members = std::span(features_).subspan(
        first_feature, std::min<std::size_t>(Bundle::kWholeNode, features_.size() - first_feature));
    Bundle bundle{.first_feature = static_cast<std::uint32_t>(first_feature),
                  .features = static_cast<std::uint32_t>(members.size()),
                  .offset = static_cast<std::uint32_t>(histogram_width_),
                  .width = (members.back().bins.count - 1) * Bundle::kLanes};
    for (std::uint32_t lane = 0; lane < members.size(); ++lane) {
      members[lane].offset = bundle.offset + lane;
      bundle.common_bins[lane] = static_cast<std::uint8_t>(members[lane].bins.common_bin);
    }
    histogram_width_ += bundle.width;
    bundles_.push_back(bundle);
  }
}

void BinnedTable::copy_bytes_by_row(Executor& executor) {
  // A little padding keeps a row within one cache line.
  const std::size_t padded = std::bit_ceil(row_layout_.size());
  row_stride_ = padded <= 64 && padded * 3 <= row_layout_.size() * 4 ? padded : row_layout_.size();
  row_bytes_ = Buffer<std::uint8_t>(training_rows_ * row_stride_);
  constexpr std::size_t kRowsPerTask = 32 * kBinningBlock;
  executor.for_each((training_rows_ + kRowsPerTask - 1) / kRowsPerTask, [&](std::size_t task, std::size_t) {
    const std::size_t end = std::min(training_rows_, (task + 1) * kRowsPerTask);
    for (std::size_t begin = task * kRowsPerTask; begin < end; begin += kBinningBlock) {
      std::uint8_t* cells = row_bytes_.data() + begin * row_stride_;
      for (const RowByte& byte : row_layout_) {
        copy_byte(byte, {begin, std::min(end, begin + kBinningBlock)}, cells++, row_stride_);
      }
    }
  });
}

void BinnedTable::list_entries_by_row() {
  if (std::ranges::count(features_, BinStorage::entries, &BinnedFeature::storage) == 0) return;
  const auto each_entry = [&](const auto& take) {
    for (const BinnedFeature& feature : features_) {
      for (std::size_t i = 0; i < feature.entry_rows.size() && feature.entry_rows[i] < training_rows_; ++i) {
        take(feature.entry_rows[i], place_of(feature, feature.entry_bins[i]));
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
