// What stands above every picture: a title, a line of explanation and a legend, wrapped to its width.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "render/canvas.h"

namespace hornbeam {

inline constexpr double kMargin = 16;  // around every picture

// One item of a legend.
struct Key {
  enum class Mark : std::uint8_t { swatch, dot, ring, line, dashes, whisker, wedge, gradient };
  Mark mark = Mark::swatch;
  std::string text;
  std::vector<Colour> colours{kMuted};  // a gradient has several
  std::string text_before;              // such as the low end of a gradient
};

struct Heading {
  std::string title;
  std::string subtitle;
  std::vector<Key> legend;

  // Draws at the top of a picture so wide, and returns the height that it took.
  double draw(Canvas& canvas, double width) const;
};

// The mark that shows where missing values go.
void draw_ring(Canvas& canvas, Point centre, Colour colour = kInk);

Key ramp_key(std::string low, std::string high);
// A key for each class that has a colour of its own, and one for all the others.
std::vector<Key> class_keys(const std::vector<std::string>& classes, const ClassColours& colours,
                            Key::Mark mark);

}  // namespace hornbeam
