#include "base/wide_sum.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <vector>

#include "base/random.h"

namespace hornbeam {
namespace {

double sum_in_parts(std::span<const double> terms, std::size_t part_size) {
  WideSum total;
  for (std::size_t begin = 0; begin < terms.size(); begin += part_size) {
    WideSum part;
    part.add(terms.subspan(begin, std::min(part_size, terms.size() - begin)));
    total += part;
  }
  return total.value();
}

TEST(WideSum, IsTheSameInAnyOrderAndDivision) {
  Random random(1);
  for (const int spread : {1, 60, 600}) {
    std::vector<double> terms(10'000);
    for (double& term : terms) {
      term = std::ldexp(random.uniform() - 0.4, static_cast<int>(random.below(spread)) - spread / 2);
    }
    const double whole = sum_in_parts(terms, terms.size());
    EXPECT_NEAR(whole / static_cast<double>(std::accumulate(terms.begin(), terms.end(), 0.0L)), 1, 1e-12);
    for (const std::size_t part_size : {1, 7, 333}) {
      random.shuffle(std::span(terms));
      EXPECT_EQ(sum_in_parts(terms, part_size), whole);
    }
  }
}

TEST(WideSum, AddsMagnitudesAndOverflowsToInfinity) {
  WideSum sum;
  sum.add_magnitudes(std::vector{-3.0, 0.5, 2.0});
  EXPECT_EQ(sum.value(), 5.5);
  EXPECT_EQ(sum.largest(), 3);
  sum.add(std::vector{1e308, 1e308});
  EXPECT_TRUE(std::isinf(sum.value()));
}

}  // namespace
}  // namespace hornbeam
