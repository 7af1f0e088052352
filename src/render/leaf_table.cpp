#include "render/leaf_table.h"

#include <algorithm>

#include "hornbeam/render.h"

namespace hornbeam {
namespace {

constexpr double kColumnGap = 12;
constexpr double kBadgeHeight = 20;
constexpr Font kBadgeFont{11, kPaper, true};
constexpr Font kCellFont{12, kInk};
constexpr Font kTickFont{10, kMuted};

double badge_width(const Entry& tip) {
  return std::max(kBadgeHeight, text_width(tip.leaf_label("–"), kBadgeFont) + 10);
}

// Byar's approximation to the exact 95% limits of a Poisson count.
Extent count_limits(double count) {
  const auto limit = [](double n, double z) {
    return n * std::pow(1 - 1 / (9 * n) + z / (3 * std::sqrt(n)), 3);
  };
  return {count > 0 ? std::max(0.0, limit(count, -1.96)) : 0, limit(count + 1, 1.96)};
}

}  // namespace

LeafTable::LeafTable(const Outline& outline, const Wording& wording, const Shading& shading)
    : outline_(&outline), wording_(&wording), shading_(&shading) {
  const bool shares = outline.kind() == ValueKind::shares;
  const auto title = [](const std::string& text) { return wrap(text, kNoteFont, 110); };
  badge_.title = title("leaf");
  prediction_.title = title(outline.value_title());
  if (shares)
    share_.title =
        title(outline.schema().classes.size() == 2 ? outline.class_name(shading.classes().event()) : "share");
  rows_.title = title(outline.counts_rows() ? "rows" : "weight");
  part_.title = title("of all");
  if (outline.has_exposure()) exposure_.title = title("exposure");
  bar_.width = shares ? 110 : 170;

  Extent reach;
  const auto widen = [](Column& column, double width) { column.width = std::max(column.width, width); };
  for (const Entry& tip : outline.entries()) {
    if (!tip.tip) continue;
    widen(badge_, badge_width(tip));
    widen(prediction_, prediction(tip).width());
    widen(rows_, text_width(outline.size(tip.node), kCellFont));
    widen(part_, text_width(format_percent(outline.share(tip.node)), kNoteFont));
    if (shares) widen(share_, text_width(share_text(tip.node), kCellFont));
    if (outline.has_exposure()) {
      widen(exposure_, text_width(format_amount(outline.tree().statistics[tip.node].exposure), kCellFont));
    }
    reach.include(interval(tip.node).low);
    reach.include(interval(tip.node).high);
  }
  axis_ = {reach.padded(0.04), outline.predicts_dates() ? Spacing::date : Spacing::linear};
  for (Column* column : {&badge_, &prediction_, &bar_, &share_, &rows_, &part_, &exposure_}) {
    widen(*column, column->title.width());
    if (column->width == 0) continue;
    column->x = width_ == 0 ? 0 : width_ + kColumnGap;
    width_ = column->x + column->width;
  }
}

Label LeafTable::prediction(const Entry& tip) const {
  const Colour colour = tip.folded() ? kMuted : kInk;
  if (const Equation* equation = outline_->equation(tip.node)) {
    return wrap(wording_->equation(*equation), {12, colour}, 300);
  }
  return wrap(outline_->prediction(tip.node), {13, colour, !tip.folded()}, 170);
}

// Of two classes always the event's, so that the column reads as one probability; else the predicted one's.
std::string LeafTable::share_text(std::uint32_t node) const {
  const auto shares = outline_->value(node);
  return format_percent(
      shares[shares.size() == 2 ? shading_->classes().event() : outline_->best_class(node)]);
}

Extent LeafTable::interval(std::uint32_t node) const {
  const double value = outline_->number(node);
  if (outline_->has_steps()) return {std::min(value, 0.0), std::max(value, 0.0)};
  const double weight = outline_->tree().cover[node];
  if (!outline_->counts_rows() || weight <= 0) return {value, value};
  const NodeStatistics& statistics = outline_->tree().statistics[node];
  if (outline_->kind() == ValueKind::rate && statistics.exposure > 0) {
    // Weights of any scale carry the information of their rows, no more.
    const double exposure = statistics.exposure * statistics.rows / weight;
    const Extent counts = count_limits(value * exposure);
    return {counts.low / exposure, counts.high / exposure};
  }
  const double spread =
      outline_->kind() == ValueKind::median ? statistics.impurity : std::sqrt(statistics.deviance / weight);
  return {value - spread, value + spread};
}

std::optional<Key> LeafTable::key() const {
  const ValueKind kind = outline_->kind();
  if (!outline_->counts_rows() || kind == ValueKind::shares) return std::nullopt;
  if (!outline_->tree().equations.empty()) return Key{Key::Mark::whisker, "mean ± the equation's RMSE"};
  if (kind == ValueKind::rate) return Key{Key::Mark::whisker, "rate, with its 95% interval"};
  return Key{Key::Mark::whisker,
             kind == ValueKind::median ? "median ± mean absolute deviation" : "mean ± standard deviation"};
}

double LeafTable::head_height() const {
  return std::max(prediction_.title.height(), share_.title.height()) + 6;
}

void LeafTable::draw_head(Canvas& canvas, Point corner, double bottom) const {
  for (const Column* column : {&badge_, &prediction_, &share_, &rows_, &part_, &exposure_}) {
    if (column->title.lines.empty()) continue;
    const bool left = column == &badge_ || column == &prediction_;
    canvas.label({corner.x + column->x + (left ? 0 : column->width), corner.y - 5 - column->title.height()},
                 column->title, left ? Anchor::start : Anchor::end);
  }
  canvas.line(corner, {corner.x + width_, corner.y}, {.stroke = kFaint});
  if (outline_->kind() != ValueKind::shares) draw_axis(canvas, {corner.x + bar_.x, corner.y}, bottom);
}

void LeafTable::draw_axis(Canvas& canvas, Point corner, double bottom) const {
  double taken = corner.x - kColumnGap + 2;
  for (const Tick& tick : axis_.ticks(4)) {
    const double x = corner.x + bar_.width * axis_.position(tick.value);
    const double half = text_width(tick.text, kTickFont) / 2;
    canvas.line({x, corner.y}, {x, bottom}, {.stroke = kHairline});
    if (x - half < taken || x + half > corner.x + bar_.width + kColumnGap - 2) continue;
    canvas.text({x, corner.y - 11.5}, tick.text, kTickFont, Anchor::middle);
    taken = x + half + 6;
  }
}

void LeafTable::draw_row(Canvas& canvas, const Entry& tip, Point left) const {
  const auto cell = [&](const Column& column, const std::string& text, const Font& font) {
    canvas.text({left.x + column.x + column.width, left.y}, text, font, Anchor::end);
  };
  draw_badge(canvas, tip, left);
  const Label predicted = prediction(tip);
  canvas.label({left.x + prediction_.x, left.y - predicted.height() / 2}, predicted);
  if (outline_->kind() == ValueKind::shares) {
    draw_shares(canvas, tip.node, {left.x + bar_.x, left.y});
    cell(share_, share_text(tip.node), kCellFont);
  } else {
    draw_interval(canvas, tip.node, {left.x + bar_.x, left.y});
  }
  cell(rows_, outline_->size(tip.node), kCellFont);
  cell(part_, format_percent(outline_->share(tip.node)), kNoteFont);
  if (outline_->has_exposure())
    cell(exposure_, format_amount(outline_->tree().statistics[tip.node].exposure), kCellFont);
}

void LeafTable::draw_badge(Canvas& canvas, const Entry& tip, Point left) const {
  const double width = badge_width(tip);
  const Paint paint =
      tip.folded() ? Paint{.fill = kPaper, .stroke = kMuted, .dashed = true} : Paint{.fill = kInk};
  canvas.rect({left.x, left.y - kBadgeHeight / 2, width, kBadgeHeight}, paint, kBadgeHeight / 2);
  canvas.text({left.x + width / 2, left.y}, tip.leaf_label("–"),
              {kBadgeFont.size, tip.folded() ? kInk : kPaper, true}, Anchor::middle);
}

void LeafTable::draw_shares(Canvas& canvas, std::uint32_t node, Point left) const {
  constexpr double kHeight = 13;
  const auto shares = outline_->value(node);
  canvas.rect({left.x, left.y - kHeight / 2, bar_.width, kHeight}, {.fill = kOtherClasses});
  const std::size_t first = shares.size() == 2 ? shading_->classes().event() : 0;
  for (std::size_t turn = 0; turn < shares.size(); ++turn) {
    const std::size_t i = (first + turn) % shares.size();
    const Colour colour = shading_->classes()[i];
    if (shares[i] <= 0 || colour == kOtherClasses) continue;
    canvas.rect({left.x, left.y - kHeight / 2, bar_.width * shares[i], kHeight}, {.fill = colour});
    left.x += bar_.width * shares[i];
  }
}

void LeafTable::draw_interval(Canvas& canvas, std::uint32_t node, Point left) const {
  const auto at = [&](double value) { return Point{left.x + bar_.width * axis_.position(value), left.y}; };
  const Colour colour = shading_->of(node);
  const Extent range = interval(node);
  canvas.line(at(range.low), at(range.high), {.stroke = mix(colour, kPaper, 0.45), .width = 4});
  canvas.circle(at(outline_->number(node)), 5, {.fill = colour, .stroke = kPaper});
}

}  // namespace hornbeam
