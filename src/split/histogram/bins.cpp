#include "split/histogram/bins.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "split/cut.h"
#include "split/histogram/value_sample.h"

namespace hornbeam {
namespace {

// A power of two scales the weights, so that whole ones keep their exact proportions.
std::vector<std::uint32_t> masses_of(const BinningSample& sample) {
  constexpr int kMassBits = 30;
  std::vector<std::uint32_t> masses;
  if (sample.weights.empty()) return masses;
  const int shift = kMassBits - std::ilogb(sample.largest_weight);
  for (const std::uint32_t row : sample.rows) {
    masses.push_back(static_cast<std::uint32_t>(std::ceil(std::ldexp(sample.weights[row], shift))));
  }
  return masses;
}

// Every node pays for each bin, so the columns of a very wide table get fewer.
std::uint32_t affordable_bins(std::size_t features, std::uint32_t max_bins) {
  constexpr std::size_t kBinsInAll = 1 << 20;
  constexpr std::size_t kFewest = 15;
  const std::size_t share = kBinsInAll / std::max<std::size_t>(1, features) / 16 * 16;
  return static_cast<std::uint32_t>(std::min<std::size_t>(max_bins, std::max(kFewest + 1, share) - 1));
}

std::vector<std::int64_t> count_levels(const BoundTable& table, std::size_t feature,
                                       std::span<const double> weights) {
  constexpr std::size_t kBlock = 4096;
  std::vector<std::int64_t> counts(table.schema().features[feature].levels.size(), 0);
  std::vector<double> block;
  for (std::size_t begin = 0; begin < table.rows(); begin += kBlock) {
    block.resize(std::min(kBlock, table.rows() - begin));
    table.read(feature, begin, block);
    for (std::size_t i = 0; i < block.size(); ++i) {
      const bool counted = !std::isnan(block[i]) && (weights.empty() || weights[begin + i] > 0);
      if (counted) ++counts[static_cast<std::size_t>(block[i])];
    }
  }
  return counts;
}

FeatureBins level_bins(const BoundTable& table, std::size_t feature, const BinningSample& sample,
                       const BinningRules& rules, Collective* cluster) {
  constexpr std::size_t kMostLevels = std::numeric_limits<std::uint16_t>::max();
  FeatureBins bins;
  bins.levels.resize(table.schema().features[feature].levels.size());
  std::iota(bins.levels.begin(), bins.levels.end(), 0);
  if (bins.levels.size() > kMostFewLevels) {
    std::vector<std::int64_t> counts = count_levels(table, feature, sample.weights);
    if (cluster != nullptr) cluster->sum(counts);
    std::erase_if(bins.levels, [&](std::uint32_t level) { return counts[level] < rules.min_level_rows; });
    if (bins.levels.size() > kMostLevels) {
      std::ranges::stable_sort(bins.levels, std::greater(),
                               [&](std::uint32_t level) { return counts[level]; });
      bins.levels.resize(kMostLevels);
      std::ranges::sort(bins.levels);
    }
  }
  bins.count = static_cast<std::uint32_t>(bins.levels.size());
  return bins;
}

void pool(std::span<ValueSample> samples, Collective* cluster) {
  std::vector<std::int64_t> mine;
  for (ValueSample& sample : samples) sample.move_to(mine);
  const std::vector<std::int64_t> all = gather(cluster, std::move(mine));
  for (std::span<const std::int64_t> rest = all; !rest.empty();) {
    for (ValueSample& sample : samples) rest = sample.absorb(rest);
  }
}

}  // namespace

double FeatureBins::edge(std::uint32_t bin) const {
  if (bin + 1 >= count) return std::numeric_limits<double>::infinity();
  return threshold_between(highest[bin], lowest[bin + 1]);
}

std::uint32_t FeatureBins::bin_at(double share, std::uint32_t lower, std::uint32_t upper) const {
  if (lower == upper) return lower;
  const double point = (1 - share) * highest[lower] + share * lowest[upper];
  const auto between = std::span(lowest).subspan(lower + 1, upper - lower - 1);
  return lower + static_cast<std::uint32_t>(std::ranges::upper_bound(between, point) - between.begin());
}

std::uint32_t FeatureBins::cut_between(std::uint32_t lower, std::uint32_t upper) const {
  if (upper >= count) return count - 1;
  const double middle = threshold_between(highest[lower], lowest[upper]);
  while (highest[lower + 1] <= middle) ++lower;
  return lower;
}

std::vector<FeatureBins> find_bins(const BoundTable& table, const BinningSample& sample,
                                   const BinningRules& rules, Collective* cluster, Executor& executor) {
  const std::vector<Feature>& features = table.schema().features;
  std::vector<FeatureBins> bins(features.size());
  std::vector<std::size_t> numeric;
  for (std::size_t feature = 0; feature < features.size(); ++feature) {
    if (features[feature].kind != ColumnKind::category) {
      numeric.push_back(feature);
    } else {
      bins[feature] = level_bins(table, feature, sample, rules, cluster);
    }
  }
  const std::vector<std::uint32_t> masses = masses_of(sample);
  const std::uint64_t mass =
      masses.empty() ? sample.rows.size() : std::reduce(masses.begin(), masses.end(), std::uint64_t{0});
  const std::uint32_t max_bins = affordable_bins(numeric.size(), rules.max_bins);

  // A cluster pools several features' samples in one trip. Alone, a thread reuses one sample's memory.
  constexpr std::size_t kValuesPerTrip = 1 << 21;
  const std::size_t batch =
      cluster != nullptr ? 1 + kValuesPerTrip / (sample.rows_in_all + 1) : numeric.size();
  std::vector<ValueSample> samples(cluster != nullptr ? batch : executor.threads());
  for (std::size_t first = 0; first < numeric.size(); first += batch) {
    const auto chosen = std::span(numeric).subspan(first, std::min(batch, numeric.size() - first));
    executor.for_each(chosen.size(), [&](std::size_t i, std::size_t thread) {
      ValueSample& values = samples[cluster != nullptr ? i : thread];
      values.collect(table, chosen[i], sample.rows, masses, mass);
      if (cluster == nullptr) bins[chosen[i]] = values.into_bins(max_bins);
    });
    if (cluster == nullptr) break;
    pool(std::span(samples).first(chosen.size()), cluster);
    executor.for_each(chosen.size(),
                      [&](std::size_t i, std::size_t) { bins[chosen[i]] = samples[i].into_bins(max_bins); });
  }
  return bins;
}

}  // namespace hornbeam
