#include "render/numbers.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "base/random.h"
#include "hornbeam/render.h"
#include "render/scale.h"
#include "split/cut.h"

namespace hornbeam {
namespace {

PrintedThreshold between(double lower, double upper, Rounding rounding = Rounding::readable) {
  const double threshold = threshold_between(lower, upper);
  return print_threshold({threshold, std::min(upper - threshold, threshold - lower)}, rounding);
}

TEST(Threshold, KeepsAShortMidpointWhole) {
  EXPECT_EQ(between(117, 118).text, "117.5");
  EXPECT_EQ(between(0.1, 0.2).text, "0.15");
  EXPECT_EQ(between(1700000001, 1700000002).text, "1700000001.5");
  EXPECT_EQ(between(2e-60, 3e-60).text, "2.5e-60");
  EXPECT_EQ(between(1.2e308, 1.6e308).text, "1.4e+308");
}

TEST(Threshold, RoundsALongOneOnlyForReading) {
  EXPECT_EQ(between(0.123456789, 0.2).text, "0.1617");
  EXPECT_EQ(between(0.123456789, 0.2, Rounding::exact).text, "0.1617283945");
  EXPECT_EQ(between(0.1F, 0.2F).text, "0.15");
}

TEST(Threshold, SendsARowThatEqualsItsTextTheWayPredictionDoes) {
  for (int tenths = 1; tenths < 2000; ++tenths) {
    const double lower = (tenths - 1) / 10.0;
    const double upper = (tenths + 1) / 10.0;
    const PrintedThreshold printed = between(lower, upper);
    ASSERT_EQ(std::stod(printed.text), tenths / 10.0);
    EXPECT_EQ(printed.strict, tenths / 10.0 > threshold_between(lower, upper));
  }
}

TEST(Threshold, StaysBetweenItsNeighbours) {
  Random random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    const double lower = (random.uniform() - 0.5) * std::pow(10, 40 * random.uniform() - 20);
    const double upper =
        std::nextafter(lower + std::abs(lower) * std::pow(10, -17 * random.uniform()), HUGE_VAL);
    // Adjacent doubles leave no margin, and only their exact threshold tells them apart.
    const bool adjacent = std::nextafter(lower, HUGE_VAL) == upper;
    const PrintedThreshold printed = between(lower, upper, adjacent ? Rounding::exact : Rounding::readable);
    const double read = std::stod(printed.text);
    ASSERT_TRUE(printed.strict ? lower < read && read <= upper : lower <= read && read < upper)
        << printed.text;
  }
}

TEST(Threshold, ImportedFromSinglePrecisionReadsAsItsSourceMeantIt) {
  EXPECT_EQ(print_threshold({620.5000305175781, 0}, Rounding::readable).text, "620.5");
  EXPECT_EQ(print_threshold({620.5000305175781, 0}, Rounding::exact).text, "620.5000305175781");
  EXPECT_EQ(print_threshold({620.50003}, Rounding::readable).text, "620.50003");
}

TEST(Threshold, WithoutAMarginIsVisiblyCutShort) {
  EXPECT_EQ(print_threshold({8.08129307570225}, Rounding::readable).text, "8.0812…");
  EXPECT_EQ(print_threshold({8.08129307570225}, Rounding::exact).text, "8.08129307570225");
  EXPECT_EQ(print_threshold({-0.00123456789012}, Rounding::readable).text, "-0.0012345…");
  EXPECT_EQ(print_threshold({1700000001.1234567}, Rounding::readable).text, "1700000001.12…");
  EXPECT_EQ(print_threshold({1.23456789012e-60}, Rounding::readable).text, "1.2345…e-60");
  EXPECT_EQ(print_threshold({2.8627512}, Rounding::readable).text, "2.8627512");
  EXPECT_EQ(print_threshold({.threshold = 8.08129307570225, .clearance = 3e-6}, Rounding::readable).text,
            "8.081293…");
}

TEST(Threshold, OfDatesIsABareDateWhereNoRowFallsLaterThatDay) {
  constexpr double kDay = 86400;
  EXPECT_EQ(print_date_threshold({10.5 * kDay, kDay / 2}, Rounding::readable).text, "1970-01-11");
  EXPECT_EQ(print_date_threshold({10.5 * kDay, 3600}, Rounding::readable).text, "1970-01-11 12:00:00");
}

TEST(Figures, KeepFourDigitsOrAllWholeOnes) {
  EXPECT_EQ(format_figure(0.457512), "0.4575");
  EXPECT_EQ(format_figure(-1234567.8), "-1,234,568");
  EXPECT_EQ(format_figure(9999.7), "10,000");
  EXPECT_EQ(format_figure(3e-9), "3e-09");
  EXPECT_EQ(format_percent(0.9999), ">99.9%");
  EXPECT_EQ(format_percent(0.003), "0.3%");
}

TEST(Figures, ThatAreCloseGetTheDigitsThatTellThemApart) {
  EXPECT_EQ(CommonDecimals(std::vector{1000.12, 1000.47})(1000.12), "1,000.120");
  EXPECT_EQ(CommonDecimals(std::vector{0.004, 5000.0}).telling(0.004), "0.004");
}

TEST(Ticks, AreRoundAndInsideTheExtent) {
  const auto texts = [](const Scale& scale) {
    std::string all;
    for (const Tick& tick : scale.ticks(4)) all += tick.text + " ";
    return all;
  };
  EXPECT_EQ(texts({{-0.05, 0.85}}), "0 0.2 0.4 0.6 0.8 ");
  EXPECT_EQ(texts({{0, 16000}}), "0 5,000 10,000 15,000 ");
  EXPECT_EQ(texts({{1990, 2025}}), "1990 2000 2010 2020 ");
  EXPECT_EQ(texts({{1, 3}, Spacing::whole}), "1 2 3 ");
  EXPECT_EQ(texts({{1, 30}, Spacing::logarithmic}), "1 2 5 10 20 ");
  EXPECT_EQ(texts({{1.6e9, 1.72e9}, Spacing::date}), "2021 2022 2023 2024 ");
  EXPECT_EQ(texts({{-1.5e308, 1.5e308}}), "-1e+308 0 1e+308 ");
}

}  // namespace
}  // namespace hornbeam
