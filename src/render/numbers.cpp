#include "render/numbers.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "hornbeam/render.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

constexpr int kReadableDigits = 4;
constexpr int kNoiselessDigits = 15;  // any decimal this long survives the trip through a double
constexpr double kLargestPlain = 1e15;

int magnitude(double value) {
  return value == 0 || !std::isfinite(value) ? 0 : static_cast<int>(std::floor(std::log10(std::abs(value))));
}

double round_to_digits(double value, int digits) {
  const std::string text = fmt::format("{:.{}g}", value, digits);
  double rounded = value;
  fast_float::from_chars(text.data(), text.data() + text.size(), rounded);
  return rounded;
}

std::string with_separators(std::string number) {
  const std::size_t first = number.front() == '-' ? 1 : 0;
  std::size_t at = std::min(number.find('.'), number.size());
  while (at > first + 3) number.insert(at -= 3, ",");
  return number;
}

// The midpoint of 0.1 and 0.2 is 0.15000000000000002, and should read 0.15.
double without_noise(double threshold, double margin) {
  const double clean = round_to_digits(threshold, kNoiselessDigits);
  const double shift = std::abs(clean - threshold);
  const bool is_noise = shift <= 2 * std::numeric_limits<double>::epsilon() * std::abs(threshold);
  return is_noise && (std::isnan(margin) || shift < margin) ? clean : threshold;
}

// A library that compares in single precision is imported with thresholds at the points where rounding to a
// float changes, such as 2.4499999284744263 for its 2.45. It never told such close values apart.
std::optional<double> as_single_precision(double threshold) {
  if (!(std::abs(threshold) < 1e6)) return std::nullopt;
  const auto nearest = static_cast<float>(threshold);
  const double step = std::abs(
      static_cast<double>(std::nextafter(nearest, threshold < nearest ? -HUGE_VALF : HUGE_VALF)) - nearest);
  const bool at_a_change = std::abs(2 * std::abs(threshold - nearest) - step) < 1e-6 * step;
  if (!at_a_change) return std::nullopt;
  const double decimal = round_to_digits(threshold, kReadableDigits + 2);
  return std::abs(decimal - threshold) <= 2 * step ? std::optional(decimal) : std::nullopt;
}

}  // namespace

std::string format_figure(double value) {
  if (std::isnan(value)) return "-";
  if (value == 0) return "0";
  const double size = std::abs(value);
  if (size >= 999.95 && size < kLargestPlain) return with_separators(fmt::format("{:.0f}", value));
  return fmt::format("{:.{}g}", value, kReadableDigits);
}

std::string format_value(const Feature& feature, double value) {
  if (std::isnan(value)) return "missing";
  if (feature.kind == ColumnKind::number) return format_number(value);
  if (feature.kind == ColumnKind::date) return format_date(value);
  return terminal_safe(feature.levels.at(static_cast<std::size_t>(value)));
}

std::string format_prediction(const Schema& schema, double value) {
  return schema.date_target ? format_date(std::round(value)) : format_figure(value);
}

std::string format_amount(double amount) {
  return format_figure(round_to_digits(amount, amount < 100 ? 3 : 15));
}

std::string format_percent(double share) {
  const double percent = 100 * share;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  if (percent < 100 - 1e-9 && percent >= 99.95) return ">99.9%";
  const bool near_an_end = (percent > 0 && percent < 0.95) || (percent > 99.05 && percent < 99.95);
  return fmt::format("{:.{}f}%", percent, near_an_end ? 1 : 0);
}

CommonDecimals::CommonDecimals(std::span<const double> values) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low > high) return;
  const int largest = magnitude(std::max(-low, high));
  // A spread that is mere rounding error deserves no digits.
  const int closeness = high > low ? largest - magnitude(high - low) : 0;
  digits_ = closeness < 12 ? std::max(kReadableDigits, closeness + 3) : kReadableDigits;
  decimals_ = std::max(0, digits_ - 1 - largest);
  scientific_ = largest < -4 || largest >= kNoiselessDigits;
}

std::string CommonDecimals::operator()(double value) const {
  if (value == 0) value = 0;  // not "-0"
  if (std::isnan(value)) return "-";
  if (scientific_) return fmt::format("{:.{}g}", value, digits_);
  return with_separators(fmt::format("{:.{}f}", value, decimals_));
}

std::string CommonDecimals::telling(double value) const {
  const bool drowned = !scientific_ && value != 0 && std::isfinite(value) && magnitude(value) + decimals_ < 1;
  return drowned ? fmt::format("{:.2g}", value) : (*this)(value);
}

std::string first_digits(double value, double resolution) {
  constexpr int kLeastDigits = 5;
  constexpr std::size_t kLeastSaving = 4;
  std::string text = format_number(value);
  const std::size_t point = text.find('.');
  if (point == std::string::npos || !(resolution > 0)) return text;
  const std::size_t end = std::min(text.find('e'), text.size());
  const int finest = std::isfinite(resolution) ? magnitude(value) - magnitude(resolution) + 1 : 0;
  const std::size_t first = text.find_first_of("123456789");
  const auto digits = static_cast<std::size_t>(std::max(kLeastDigits, finest));
  const std::size_t cut = std::max(first + digits + (first < point ? 1 : 0), point + 3);
  return cut + kLeastSaving <= end ? text.replace(cut, end - cut, "…") : text;
}

PrintedThreshold print_threshold(const Bound& bound, Rounding rounding) {
  const auto [threshold, margin, clearance] = bound;
  const double clean = without_noise(threshold, margin);
  PrintedThreshold whole{format_number(clean), clean > threshold};
  if (rounding == Rounding::exact || round_to_digits(clean, kReadableDigits + 2) == clean) return whole;
  if (!(margin > 0)) {
    if (const auto decimal = as_single_precision(threshold))
      return {format_number(*decimal), *decimal > threshold};
    const std::string start = first_digits(clean, clearance);
    return {start, whole.strict && start == whole.text};
  }
  const int whole_digits = std::abs(clean) < kLargestPlain ? magnitude(clean) + 1 : 0;
  for (int digits = std::max(kReadableDigits, whole_digits); digits < kNoiselessDigits; ++digits) {
    const double rounded = round_to_digits(threshold, digits);
    // Well inside the gap, so that it cannot print as one of the two neighbouring values.
    if (std::abs(rounded - threshold) < margin / 2) return {format_number(rounded)};
  }
  return whole;
}

PrintedThreshold print_date_threshold(const Bound& bound, Rounding rounding) {
  const double threshold = bound.threshold;
  constexpr double kDay = 86400;
  const double day = std::floor(threshold / kDay) * kDay;
  // A bare date will do where no training row falls in the rest of that day.
  const bool day_is_clear = threshold - day <= bound.margin && day + kDay - threshold <= bound.margin;
  return {format_date(
      rounding == Rounding::readable && day_is_clear && !is_time_of_day(threshold) ? day : threshold)};
}

}  // namespace hornbeam
