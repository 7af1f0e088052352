// Drawing SVG. All text is escaped here, and nothing refers to an id, a style sheet or another file, so any
// number of pictures can share a page.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "render/colour.h"
#include "render/typeset.h"

namespace hornbeam {

// Text for XML or HTML, in content or in a quoted attribute.
std::string escape_markup(std::string_view text);

struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  double right() const { return x + width; }
  double bottom() const { return y + height; }
};

struct Paint {
  std::optional<Colour> fill;
  std::optional<Colour> stroke;
  double width = 1;  // of the stroke
  double opacity = 1;
  bool dashed = false;
};

enum class Anchor : std::uint8_t { start, middle, end };

class Canvas {
 public:
  void rect(const Box& box, const Paint& paint, double radius = 0);
  // A rectangle that meets its neighbours without a seam.
  void tile(const Box& box, Colour colour);
  void circle(Point centre, double radius, const Paint& paint);
  void line(Point from, Point to, const Paint& paint);
  void polyline(std::span<const Point> points, const Paint& paint);
  // Leaves and arrives level, then runs straight on to `end_x`.
  void swerve(Point from, Point to, double end_x, const Paint& paint);

  // `at` is halfway up the line.
  void text(Point at, std::string_view text, const Font& font, Anchor anchor = Anchor::start);
  // Reads upward, centred on `at`.
  void upright_text(Point at, std::string_view text, const Font& font);
  // `at` is on the top edge.
  void label(Point at, const Label& label, Anchor anchor = Anchor::start);

  // What is drawn until `end_group` shows the tooltip under the pointer.
  void begin_group(std::string_view kind, std::string_view tooltip);
  void end_group();

  // The description is for screen readers.
  std::string finish(double width, double height, std::string_view description) const;

 private:
  std::string body_;
};

}  // namespace hornbeam
