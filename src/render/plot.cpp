#include "render/plot.h"

#include <algorithm>
#include <array>

namespace hornbeam {
namespace {

constexpr Font kTickFont{11.5, kMuted};
constexpr Font kLevelFont{12, kInk};
constexpr Font kAxisFont{12, kInk};
constexpr double kWidestLevel = 150;
constexpr double kTickGap = 7;
constexpr double kTickRow = 26;

const Font& font_of(const Axis& axis) {
  return axis.scale.spacing == Spacing::levels ? kLevelFont : kTickFont;
}

}  // namespace

Plot::Plot(const Heading& heading, Axis x, Axis y, double area_height)
    : description_(heading.title + ". " + heading.subtitle), x_(std::move(x)), y_(std::move(y)) {
  const double top = heading.draw(canvas_, kWidth) + 12;
  y_.scale.levels = fit_apart(y_.scale.levels, kLevelFont, kWidestLevel);
  const std::vector<Tick> ticks = y_.scale.ticks(std::max(2.0, area_height / 48));
  double tick_width = 0;
  for (const Tick& tick : ticks) tick_width = std::max(tick_width, text_width(tick.text, font_of(y_)));
  const double left = kMargin + (y_.title.empty() ? 0 : 22) + tick_width + kTickGap;
  area_ = {left, top, kWidth - kMargin - 4 - left, area_height};
  draw_y_axis(ticks);
  draw_x_axis();
}

void Plot::draw_y_axis(const std::vector<Tick>& ticks) {
  double last = -kWidth;
  for (const Tick& tick : ticks) {
    const double y = at({0, tick.value}).y;
    if (std::abs(y - last) < 15) continue;
    if (y_.scale.spacing != Spacing::levels)
      canvas_.line({area_.x, y}, {area_.right(), y}, {.stroke = kHairline});
    canvas_.text({area_.x - kTickGap, y}, tick.text, font_of(y_), Anchor::end);
    last = y;
  }
  if (y_.title.empty()) return;
  canvas_.upright_text({kMargin + 6, area_.y + area_.height / 2},
                       fit_to_width(y_.title, kAxisFont, area_.height + 16), kAxisFont);
}

double Plot::draw_x_values() {
  double taken = 0;
  for (const Tick& tick : x_.scale.ticks(area_.width / (x_.scale.spacing == Spacing::date ? 90 : 66))) {
    const double x = at({tick.value, 0}).x;
    const double half = text_width(tick.text, kTickFont) / 2;
    canvas_.line({x, area_.y}, {x, area_.bottom() + 4}, {.stroke = kHairline});
    if (x - half < taken || x + half > kWidth - 2) continue;
    canvas_.text({x, area_.bottom() + 14}, tick.text, kTickFont, Anchor::middle);
    taken = x + half + 4;
  }
  return kTickRow;
}

// Upright where they do not fit side by side, so that every level is named.
double Plot::draw_x_levels() {
  const std::vector<std::string> names = fit_apart(x_.scale.levels, kTickFont, kWidestLevel);
  double widest = 0;
  for (const std::string& name : names) widest = std::max(widest, text_width(name, kTickFont));
  const bool upright = (widest + 5) * static_cast<double>(names.size()) > area_.width;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const double x = at({static_cast<double>(i), 0}).x;
    if (upright) {
      const double middle = area_.bottom() + kTickGap + text_width(names[i], kTickFont) / 2;
      canvas_.upright_text({x, middle}, names[i], kTickFont);
    } else {
      canvas_.text({x, area_.bottom() + 14}, names[i], kTickFont, Anchor::middle);
    }
  }
  return upright ? widest + 2 * kTickGap : kTickRow;
}

void Plot::draw_x_axis() {
  const double top =
      area_.bottom() + (x_.scale.spacing == Spacing::levels ? draw_x_levels() : draw_x_values());
  canvas_.line({area_.x, area_.bottom()}, {area_.right(), area_.bottom()}, {.stroke = kFaint});
  const Label title = wrap(x_.title, kAxisFont, area_.width);
  canvas_.label({area_.x + area_.width / 2, top}, title, Anchor::middle);
  height_ = top + title.height() + kMargin - 4;
}

Point Plot::at(Point values) const {
  const double up = y_.scale.position(values.y);
  return {area_.x + area_.width * x_.scale.position(values.x),
          area_.y + area_.height * (y_.scale.spacing == Spacing::levels ? up : 1 - up)};
}

Box Plot::between(Point values, Point other_values) const {
  const Point a = at(values);
  const Point b = at(other_values);
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::abs(a.x - b.x), std::abs(a.y - b.y)};
}

std::vector<Point> Plot::places(std::span<const Point> values) const {
  constexpr double kLeastMove = 0.7;
  std::vector<Point> kept;
  for (const Point& value : values) {
    if (!std::isfinite(value.x) || !std::isfinite(value.y)) continue;
    const Point place = at(value);
    const bool moved =
        kept.empty() || std::hypot(place.x - kept.back().x, place.y - kept.back().y) >= kLeastMove;
    if (moved || &value == &values.back()) kept.push_back(place);
  }
  return kept;
}

void Plot::curve(std::span<const Point> values, const Paint& paint) {
  const std::vector<Point> points = places(values);
  if (points.size() == 1) canvas_.circle(points.front(), 3, {.fill = paint.stroke});
  if (points.size() > 1) canvas_.polyline(points, paint);
}

void Plot::band(std::span<const Point> lower, std::span<const Point> upper, Colour colour) {
  std::vector<Point> outline = places(lower);
  const std::vector<Point> back = places(upper);
  outline.insert(outline.end(), back.rbegin(), back.rend());
  canvas_.polyline(outline, {.fill = colour, .opacity = 0.15});
}

void Plot::dot(Point values, Colour colour, double radius) {
  canvas_.circle(at(values), radius, {.fill = colour, .stroke = kPaper});
}

void Plot::vertical(double x, Colour colour) {
  const double place = at({x, 0}).x;
  canvas_.line({place, area_.y}, {place, area_.bottom()}, {.stroke = colour, .dashed = true});
}

void Plot::horizontal(double y, Colour colour) {
  const double place = at({0, y}).y;
  canvas_.line({area_.x, place}, {area_.right(), place}, {.stroke = colour, .dashed = true});
}

void Plot::diagonal() {
  const double low = std::max(x_.scale.extent.low, y_.scale.extent.low);
  const double high = std::min(x_.scale.extent.high, y_.scale.extent.high);
  canvas_.line(at({low, low}), at({high, high}), {.stroke = kMuted, .dashed = true});
}

std::string Plot::finish() const { return canvas_.finish(kWidth, height_, description_); }

}  // namespace hornbeam
