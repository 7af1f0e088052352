#include "render/colour.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "render/summary.h"

namespace hornbeam {
namespace {

constexpr std::array kSeries{
    kBlue,           kVermilion, Colour{0x009e73}, Colour{0xe69f00}, Colour{0xcc79a7}, Colour{0x56b4e9},
    Colour{0xe3d534}};

double within_unit(double part) { return part > 0 ? std::min(part, 1.0) : 0; }  // NaN too

}  // namespace

std::string Colour::hex() const { return fmt::format("#{:06x}", rgb); }

Colour mix(Colour from, Colour to, double part) {
  Colour mixed;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const double channel = std::lerp(from.rgb >> shift & 0xFFU, to.rgb >> shift & 0xFFU, within_unit(part));
    mixed.rgb |= static_cast<std::uint32_t>(std::lround(channel)) << shift;
  }
  return mixed;
}

Colour ramp(double position) {
  constexpr std::array kStops{Colour{0xefd23c}, Colour{0x6cc667}, Colour{0x22a088}, Colour{0x31688e},
                              Colour{0x46307e}};
  const double along = within_unit(position) * (kStops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(along), kStops.size() - 2);
  return mix(kStops[stop], kStops[stop + 1], along - static_cast<double>(stop));
}

Colour series_colour(std::size_t position) {
  return position < kSeries.size() ? kSeries[position] : kOtherClasses;
}

ClassColours::ClassColours(std::span<const double> priorities) : colours_(priorities.size(), kOtherClasses) {
  std::vector<std::size_t> chosen = descending_order(priorities);
  chosen.resize(std::min(chosen.size(), kSeries.size()));
  // In the classes' own order, so that a class has one colour in every picture.
  std::ranges::sort(chosen);
  for (std::size_t i = 0; i < chosen.size(); ++i) colours_[chosen[i]] = kSeries[i];
  if (colours_.size() == 2 && priorities[0] < 0.4 * (priorities[0] + priorities[1]))
    std::swap(colours_[0], colours_[1]);
}

Colour ClassColours::blend(std::span<const double> shares) const {
  constexpr Colour kUndecided{0xcbcbc8};
  const auto leader = static_cast<std::size_t>(std::ranges::max_element(shares) - shares.begin());
  double runner_up = 0;
  for (std::size_t i = 0; i < shares.size(); ++i)
    runner_up = std::max(runner_up, i == leader ? 0 : shares[i]);
  return mix(kUndecided, colours_[leader], shares[leader] - runner_up);
}

}  // namespace hornbeam
