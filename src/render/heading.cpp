#include "render/heading.h"

#include <array>

#include "hornbeam/text.h"

namespace hornbeam {
namespace {

constexpr double kTextGap = 6;

double mark_width(Key::Mark mark) {
  if (mark == Key::Mark::gradient) return 84;
  return mark == Key::Mark::swatch || mark == Key::Mark::dot || mark == Key::Mark::ring ? 11 : 24;
}

void draw_mark(Canvas& canvas, const Key& key, Point at) {
  const double width = mark_width(key.mark);
  const Colour colour = key.colours.front();
  const Point centre{at.x + width / 2, at.y};
  const Point end{at.x + width, at.y};
  switch (key.mark) {
    case Key::Mark::swatch:
      return canvas.rect({at.x, at.y - width / 2, width, width}, {.fill = colour}, 2);
    case Key::Mark::dot:
      return canvas.circle(centre, 4, {.fill = colour});
    case Key::Mark::ring:
      return draw_ring(canvas, centre, colour);
    case Key::Mark::line:
    case Key::Mark::dashes:
      return canvas.line(at, end, {.stroke = colour, .width = 2, .dashed = key.mark == Key::Mark::dashes});
    case Key::Mark::whisker:
      canvas.line(at, end, {.stroke = mix(colour, kPaper, 0.5), .width = 3});
      return canvas.circle(centre, 4, {.fill = colour});
    case Key::Mark::wedge:
      return canvas.polyline(std::array{at, Point{end.x, at.y - 5}, Point{end.x, at.y + 5}},
                             {.fill = colour});
    case Key::Mark::gradient:
      const double step = width / static_cast<double>(key.colours.size());
      for (const Colour part : key.colours) {
        canvas.tile({at.x, at.y - 5, step, 10}, part);
        at.x += step;
      }
  }
}

double draw_legend(Canvas& canvas, const std::vector<Key>& legend, double top, double width) {
  constexpr double kRowHeight = 20;
  constexpr double kKeyGap = 16;
  Point at{kMargin, top + kRowHeight / 2};
  for (const Key& key : legend) {
    const double room = (width - mark_width(key.mark) - 2 * kTextGap) / (key.text_before.empty() ? 1 : 2);
    const std::string before = fit_to_width(key.text_before, kNoteFont, room);
    const std::string after = fit_to_width(key.text, kNoteFont, room);
    const double to_mark = before.empty() ? 0 : text_width(before, kNoteFont) + kTextGap;
    const double to_text = to_mark + mark_width(key.mark) + kTextGap;
    const double whole = to_text + text_width(after, kNoteFont);
    if (at.x > kMargin && at.x + whole > kMargin + width) at = {kMargin, at.y + kRowHeight};
    if (!before.empty()) canvas.text(at, before, kNoteFont);
    draw_mark(canvas, key, {at.x + to_mark, at.y});
    canvas.text({at.x + to_text, at.y}, after, kNoteFont);
    at.x += whole + kKeyGap;
  }
  return at.y + kRowHeight / 2;
}

}  // namespace

double Heading::draw(Canvas& canvas, double width) const {
  const double room = width - 2 * kMargin;
  double y = kMargin;
  for (const Label& label : {wrap(title, kTitleFont, room), wrap(subtitle, {12, kMuted}, room)}) {
    if (label.lines.empty()) continue;
    canvas.label({kMargin, y}, label);
    y += label.height() + 3;
  }
  return legend.empty() ? y : draw_legend(canvas, legend, y + 2, room);
}

void draw_ring(Canvas& canvas, Point centre, Colour colour) {
  canvas.circle(centre, 3.4, {.fill = kPaper, .stroke = colour, .width = 1.3});
}

Key ramp_key(std::string low, std::string high) {
  constexpr int kSteps = 20;
  Key key{Key::Mark::gradient, std::move(high), {}, std::move(low)};
  for (int step = 0; step <= kSteps; ++step) key.colours.push_back(ramp(static_cast<double>(step) / kSteps));
  return key;
}

std::vector<Key> class_keys(const std::vector<std::string>& classes, const ClassColours& colours,
                            Key::Mark mark) {
  std::vector<Key> keys;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    if (colours[i] != kOtherClasses) keys.push_back({mark, terminal_safe(classes[i]), {colours[i]}});
  }
  if (keys.size() < classes.size()) {
    keys.push_back(
        {mark, counted(classes.size() - keys.size(), "other class", "other classes"), {kOtherClasses}});
  }
  return keys;
}

}  // namespace hornbeam
