#include "split/feature_order.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace hornbeam {
namespace {

std::vector<std::uint32_t> drawn(FeatureOrder& order, std::uint64_t key, const LiveFeatures& live) {
  std::vector<std::uint32_t> features;
  order.start(key);
  while (const auto feature = order.next(live)) features.push_back(*feature);
  return features;
}

TEST(FeatureOrder, LiveFeaturesKeepTheirOrderHoweverFewTheyAre) {
  for (const std::uint32_t count : {40U, 257U, 1024U, 3001U}) {
    FeatureOrder order(count, true);
    LiveFeatures live;
    live.assign_all(count);
    std::vector<std::uint32_t> expected = drawn(order, count, live);
    std::vector<std::uint32_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    ASSERT_TRUE(std::ranges::is_permutation(expected, all));
    for (const std::uint32_t step : {2U, 50U}) {
      for (const std::uint32_t feature : all) {
        if (feature % step != 0) live.remove(feature);
      }
      std::erase_if(expected, [&](std::uint32_t feature) { return feature % step != 0; });
      EXPECT_EQ(drawn(order, count, live), expected);
    }
  }
}

// Pearson's statistic on 299 degrees of freedom passes 400 once in ten thousand times.
TEST(FeatureOrder, AWideOrderFavoursNoFeatureAndNoNeighbour) {
  constexpr std::uint32_t kFeatures = 300;
  constexpr double kEach = 100;
  FeatureOrder order(kFeatures, true);
  LiveFeatures live;
  live.assign_all(kFeatures);
  std::vector<double> firsts(kFeatures);
  std::vector<double> distances(kFeatures);
  for (std::uint64_t key = 0; key < kFeatures * std::uint64_t{100}; ++key) {
    order.start(key);
    const std::uint32_t first = order.next(live).value_or(0);
    ++firsts[first];
    ++distances[(order.next(live).value_or(0) + kFeatures - first) % kFeatures];
  }
  distances.erase(distances.begin());
  for (const std::vector<double>& counts : {firsts, distances}) {
    double statistic = 0;
    for (const double count : counts) statistic += (count - kEach) * (count - kEach) / kEach;
    EXPECT_LT(statistic, 400);
  }
}

}  // namespace
}  // namespace hornbeam
