// The frame of a chart: heading, axes and grid around an area in which to draw data. All charts have one
// width, which still reads when a phone shrinks it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "render/heading.h"
#include "render/scale.h"

namespace hornbeam {

struct Axis {
  Scale scale;
  std::string title;
};

// Levels on the vertical axis run from the top down, as a list does.
class Plot {
 public:
  static constexpr double kWidth = 460;

  Plot(const Heading& heading, Axis x, Axis y, double area_height = 230);
  // The height of an area that lists so many levels.
  static double height_for(std::size_t levels) {
    return 22 * static_cast<double>(std::max<std::size_t>(levels, 2));
  }

  Canvas& canvas() { return canvas_; }
  const Box& area() const { return area_; }
  // The place of a pair of values, which is on the edge for any beyond it.
  Point at(Point values) const;
  Box between(Point values, Point other_values) const;

  // These take values. A curve skips points that are not finite, and thins itself to what can be seen.
  void curve(std::span<const Point> values, const Paint& paint);
  void band(std::span<const Point> lower, std::span<const Point> upper, Colour colour);
  void dot(Point values, Colour colour, double radius = 4);
  // A dashed line across the area.
  void vertical(double x, Colour colour = kMuted);
  void horizontal(double y, Colour colour = kMuted);
  void diagonal();

  std::string finish() const;

 private:
  std::vector<Point> places(std::span<const Point> values) const;
  void draw_y_axis(const std::vector<Tick>& ticks);
  void draw_x_axis();
  // Each returns the height that it took.
  double draw_x_values();
  double draw_x_levels();

  Canvas canvas_;
  std::string description_;
  Axis x_;
  Axis y_;
  Box area_;
  double height_ = 0;
};

}  // namespace hornbeam
