#include "render/scale.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "hornbeam/render.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

constexpr double kDay = 86400;
constexpr double kMostTicks = 40;

// 1, 2 or 5 times a power of ten.
double round_step(double rough) {
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double lead = rough / power;
  if (lead < 1.5) return power;
  if (lead < 3.2) return 2 * power;
  return (lead < 7 ? 5 : 10) * power;
}

std::vector<double> multiples(const Extent& extent, double step) {
  std::vector<double> values;
  const double first = std::ceil(extent.low / step - 1e-9);
  for (int i = 0; i < kMostTicks && first + i <= extent.high / step + 1e-9; ++i)
    values.push_back((first + i) * step);
  return values;
}

// `reach` is the size of the largest value on the axis.
std::string tick_text(double value, double step, double reach) {
  if (value == 0) return "0";
  if (step < 1e-5 || std::abs(value) >= 1e15) return fmt::format("{:.12g}", value);
  if (step >= 1e9) return fmt::format("{:.0f}B", value / 1e9);
  if (step >= 1e6) return fmt::format("{:.0f}M", value / 1e6);
  if (step >= 1e4) return format_figure(value / 1e3) + "k";
  // An axis of four digits goes without separators, since it may show years.
  if (step >= 1 && reach >= 1e4) return format_figure(value);
  return fmt::format("{:.{}f}", value, std::max(0, static_cast<int>(-std::floor(std::log10(step) + 1e-9))));
}

std::vector<Tick> logarithmic_ticks(const Extent& extent) {
  const bool sparse = extent.high / extent.low > 2000;
  std::vector<Tick> ticks;
  for (auto exponent = std::lround(std::floor(std::log10(extent.low))); std::pow(10, exponent) <= extent.high;
       ++exponent) {
    for (const double lead : {1, 2, 5}) {
      const double value = lead * std::pow(10, exponent);
      if (value >= extent.low && value <= extent.high && (lead == 1 || !sparse)) {
        ticks.push_back({value, format_figure(value)});
      }
    }
  }
  return ticks;
}

// On the first of a month or a year where the range is long enough, else on round days or seconds.
std::vector<Tick> date_ticks(const Extent& extent, double rough) {
  namespace calendar = std::chrono;
  constexpr double kMonth = 30.436875 * kDay;
  std::vector<Tick> ticks;
  if (rough < kMonth || extent.low < -6e10 || extent.high > 2e11) {
    const double unit = rough > kDay / 2 ? kDay : rough > 1800 ? 3600 : 1;
    for (const double at : multiples(extent, unit * std::max(1.0, round_step(2 * rough / unit)))) {
      ticks.push_back({at, format_date(at)});
    }
    return ticks;
  }
  const bool years = rough > 7 * kMonth;
  const double months = years                ? 12 * std::max(1.0, round_step(rough / kMonth / 12))
                        : rough > 3 * kMonth ? 6
                                             : 3;
  const double epoch = 1970 * 12;
  for (const double month :
       multiples({epoch + extent.low / kMonth - 1, epoch + extent.high / kMonth + 1}, months)) {
    const calendar::sys_days day = calendar::year(0) / 1 / 1 + calendar::months(std::lround(month));
    const double at = kDay * static_cast<double>(day.time_since_epoch().count());
    if (at >= extent.low && at <= extent.high)
      ticks.push_back({at, format_date(at).substr(0, years ? 4 : 7)});
  }
  return ticks;
}

}  // namespace

Extent Extent::padded(double share) const {
  constexpr double kLargest = std::numeric_limits<double>::max();
  if (low > high) return {0, 1};
  // Halves, because the difference of two finite numbers may not be.
  const double half = high / 2 - low / 2;
  const double size = std::max(std::abs(low), std::abs(high));
  const double pad = half > 1e-13 * size ? 2 * share * half : size > 0 ? size / 10 : 1;
  return {std::max(low - pad, -kLargest), std::min(high + pad, kLargest)};
}

Scale Scale::of_levels(std::vector<std::string> levels) {
  const auto count = static_cast<double>(levels.size());
  return {{-0.5, std::max(count, 1.0) - 0.5}, Spacing::levels, std::move(levels)};
}

double Scale::position(double value) const {
  const auto along = [&](double x) { return spacing == Spacing::logarithmic ? std::log(x) : x / 2; };
  const double part = (along(value) - along(extent.low)) / (along(extent.high) - along(extent.low));
  return part > 0 ? std::min(part, 1.0) : 0;
}

double Scale::value_at(double position) const {
  if (spacing == Spacing::logarithmic) return extent.low * std::pow(extent.high / extent.low, position);
  return std::lerp(extent.low, extent.high, position);
}

std::vector<Tick> Scale::ticks(double count) const {
  const double rough = extent.high / count - extent.low / count;
  if (spacing == Spacing::logarithmic) return logarithmic_ticks(extent);
  if (spacing == Spacing::date) return date_ticks(extent, rough);
  std::vector<Tick> ticks;
  if (spacing == Spacing::levels) {
    for (const std::string& level : levels) ticks.push_back({static_cast<double>(ticks.size()), level});
    return ticks;
  }
  const double step = std::max(round_step(rough), spacing == Spacing::whole ? 1.0 : 0.0);
  const std::vector<double> values = multiples(extent, step);
  for (const double at : values) {
    const double reach = std::max(-values.front(), values.back());
    ticks.push_back({at, spacing == Spacing::percent ? tick_text(100 * at, 100 * step, 100 * reach) + "%"
                                                     : tick_text(at, step, reach)});
  }
  return ticks;
}

}  // namespace hornbeam
