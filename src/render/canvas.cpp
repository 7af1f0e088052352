#include "render/canvas.h"

#include <fmt/format.h>

#include <cmath>

namespace hornbeam {
namespace {

constexpr double kBaselineDrop = 0.35;  // from the middle of a line, in ems

// A tenth of a pixel is as fine as the eye sees, and keeps files small.
double px(double length) { return std::isfinite(length) ? std::round(10 * length) / 10 : 0; }

std::string attributes(const Paint& paint) {
  std::string text = fmt::format(R"( fill="{}")", paint.fill ? paint.fill->hex() : "none");
  if (paint.stroke)
    text += fmt::format(R"( stroke="{}" stroke-width="{}")", paint.stroke->hex(), px(paint.width));
  if (paint.opacity < 1) text += fmt::format(R"( opacity="{:.2}")", paint.opacity);
  if (paint.dashed) text += R"( stroke-dasharray="4 3")";
  return text;
}

std::string attributes(const Font& font, Anchor anchor) {
  std::string text = fmt::format(R"( font-size="{}" fill="{}")", font.size, font.colour.hex());
  if (font.bold) text += R"( font-weight="bold")";
  if (anchor != Anchor::start)
    text += anchor == Anchor::end ? R"( text-anchor="end")" : R"( text-anchor="middle")";
  return text;
}

// After a name in Hebrew or Arabic, a left-to-right mark keeps "≤ 5" from being mirrored to its other side.
std::string_view direction_mark(std::string_view text) {
  return text.find_first_of("\xD6\xD7\xD8\xD9\xDA\xDB") == std::string_view::npos ? "" : "&#x200E;";
}

}  // namespace

std::string escape_markup(std::string_view text) {
  std::string escaped;
  escaped.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '&' || c == '<' || c == '>' || c == '"') {
      escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&quot;";
    } else if (text.substr(at, 3) == "\uFFFE" || text.substr(at, 3) == "\uFFFF") {
      escaped += "\uFFFD";  // XML forbids these two, although they are valid UTF-8
      at += 2;
    } else {
      escaped += c;
    }
  }
  return escaped;
}

void Canvas::rect(const Box& box, const Paint& paint, double radius) {
  body_ += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}"{}{}/>)", px(box.x), px(box.y),
                       px(box.width), px(box.height),
                       radius > 0 ? fmt::format(R"( rx="{}")", px(radius)) : "", attributes(paint));
}

void Canvas::tile(const Box& box, Colour colour) {
  body_ += fmt::format(R"(<path d="M{} {}H{}V{}H{}z" fill="{}" shape-rendering="crispEdges"/>)", px(box.x),
                       px(box.y), px(box.right()), px(box.bottom()), px(box.x), colour.hex());
}

void Canvas::circle(Point centre, double radius, const Paint& paint) {
  body_ += fmt::format(R"(<circle cx="{}" cy="{}" r="{}"{}/>)", px(centre.x), px(centre.y), px(radius),
                       attributes(paint));
}

void Canvas::line(Point from, Point to, const Paint& paint) {
  body_ += fmt::format(R"(<path d="M{} {}L{} {}"{}/>)", px(from.x), px(from.y), px(to.x), px(to.y),
                       attributes(paint));
}

void Canvas::polyline(std::span<const Point> points, const Paint& paint) {
  body_ += R"(<polyline stroke-linejoin="round" points=")";
  for (const Point& point : points) body_ += fmt::format("{},{} ", px(point.x), px(point.y));
  body_ += '"' + attributes(paint) + "/>";
}

void Canvas::swerve(Point from, Point to, double end_x, const Paint& paint) {
  const double middle = px((from.x + to.x) / 2);
  body_ += fmt::format(R"(<path d="M{0} {1}C{2} {1} {2} {4} {3} {4}H{5}"{6}/>)", px(from.x), px(from.y),
                       middle, px(to.x), px(to.y), px(end_x), attributes(paint));
}

void Canvas::text(Point at, std::string_view text, const Font& font, Anchor anchor) {
  body_ += fmt::format(R"(<text x="{}" y="{}"{}>{}</text>)", px(at.x), px(at.y + kBaselineDrop * font.size),
                       attributes(font, anchor), escape_markup(text));
}

void Canvas::upright_text(Point at, std::string_view text, const Font& font) {
  body_ += fmt::format(R"svg(<text transform="translate({} {}) rotate(-90)"{}>{}</text>)svg",
                       px(at.x + kBaselineDrop * font.size), px(at.y), attributes(font, Anchor::middle),
                       escape_markup(text));
}

void Canvas::label(Point at, const Label& label, Anchor anchor) {
  const Font& font = label.font;
  double y = at.y + font.line_height() / 2;
  if (label.lines.size() == 1 && label.lines.front().bold_ending.empty()) {
    text({at.x, y}, label.lines.front().text, font, anchor);
    return;
  }
  body_ += "<text" + attributes(font, anchor) + ">";
  for (const Label::Line& line : label.lines) {
    // The space keeps the words apart when the text is copied or searched.
    if (&line != &label.lines.front()) body_ += ' ';
    body_ += fmt::format(R"(<tspan x="{}" y="{}">{})", px(at.x), px(y + kBaselineDrop * font.size),
                         escape_markup(line.text));
    if (!line.bold_ending.empty()) {
      body_ += fmt::format(R"({}<tspan font-weight="bold">{}</tspan>)", direction_mark(line.text),
                           escape_markup(line.bold_ending));
    }
    body_ += "</tspan>";
    y += font.line_height();
  }
  body_ += "</text>";
}

void Canvas::begin_group(std::string_view kind, std::string_view tooltip) {
  body_ += fmt::format("\n<g class=\"{}\"><title>{}</title>", kind, escape_markup(tooltip));
}

void Canvas::end_group() { body_ += "</g>"; }

std::string Canvas::finish(double width, double height, std::string_view description) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img")"
      R"( aria-label="{2}" font-family="Arial, Helvetica, 'Liberation Sans', Arimo, sans-serif")"
      R"( text-rendering="geometricPrecision"><rect width="{0}" height="{1}" fill="#fff"/>)"
      "\n{3}\n</svg>\n",
      std::ceil(width), std::ceil(height), escape_markup(description), body_);
}

}  // namespace hornbeam
