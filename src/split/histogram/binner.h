// Finds the bins of one feature's cells.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/order_key.h"
#include "split/histogram/binned_table.h"

namespace hornbeam {

// Rows are binned a block at a time, so that a matrix stored by row is read from memory once.
inline constexpr std::size_t kBinningBlock = 512;
using BinBlock = std::array<std::uint16_t, kBinningBlock>;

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
    std::array<double, kBinningBlock> values;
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

}  // namespace hornbeam
