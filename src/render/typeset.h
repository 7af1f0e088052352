// Measuring and wrapping text without a font at hand. Pictures ask for Arial or a font with its widths, which
// nearly every system has; other scripts get a width that few of their letters exceed.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "render/colour.h"

namespace hornbeam {

struct Font {
  double size = 12;
  Colour colour = kInk;
  bool bold = false;

  double line_height() const { return 1.25 * size; }
};

inline constexpr Font kTitleFont{15, kInk, true};
inline constexpr Font kNoteFont{11.5, kMuted};

double text_width(std::string_view text, const Font& font);

// The least width to which the text wraps without breaking a word.
double widest_word(std::string_view text, const Font& font);

// Cut short with an ellipsis, if need be.
std::string fit_to_width(std::string_view text, const Font& font, double width);

// The same for texts that must be told apart: where two start alike, the ellipsis takes the middle.
std::vector<std::string> fit_apart(const std::vector<std::string>& texts, const Font& font, double width);

// Lines of text that are placed as one.
struct Label {
  struct Line {
    std::string text;
    std::string bold_ending;
  };
  Font font;
  std::vector<Line> lines;

  double width() const;
  double height() const { return static_cast<double>(lines.size()) * font.line_height(); }
};

// Breaks between the items of a list or sum, or else at a space, and inside a word only if it is wider than a
// line.
Label wrap(std::string_view text, const Font& font, double width);
// As `wrap`, with an ending in bold, which starts a line of its own unless all of it fits on the last.
Label wrap(std::string_view text, std::string_view bold_ending, const Font& font, double width);

}  // namespace hornbeam
