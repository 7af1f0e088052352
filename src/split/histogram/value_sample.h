// One numeric feature's sampled values, and the bins of about equal weight that they fall into.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "split/histogram/bins.h"

namespace hornbeam {

class ValueSample {
 public:
  // `masses` are the sampled rows' weights as integers, or empty for ones.
  void collect(const BoundTable& table, std::size_t feature, std::span<const std::uint32_t> rows,
               std::span<const std::uint32_t> masses, std::uint64_t total_mass);

  // For the trip between processes. `absorb` returns the words that follow this sample's.
  void move_to(std::vector<std::int64_t>& words);
  std::span<const std::int64_t> absorb(std::span<const std::int64_t> words);

  // A bin for each value where there are few enough.
  FeatureBins into_bins(std::uint32_t max_bins);

 private:
  void merge_equal_values();

  // Zeros are only counted, so that a sparse column stays small.
  std::vector<double> values_;
  std::vector<std::uint64_t> masses_;  // empty for ones
  std::uint64_t zero_mass_ = 0;
  std::uint64_t total_mass_ = 0;  // with the missing values'
};

}  // namespace hornbeam
