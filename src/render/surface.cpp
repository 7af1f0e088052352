#include "render/surface.h"

#include <algorithm>
#include <array>

#include "assess/examples.h"
#include "base/random.h"
#include "hornbeam/render.h"
#include "render/numbers.h"

namespace hornbeam {
namespace {

std::size_t leader(std::span<const double> shares) { return static_cast<std::size_t>(most_probable(shares)); }

// Where colours are too few, they go to the classes that the map predicts most, or whose curves move most.
std::vector<double> class_priorities(const Schema& schema, const Surface& surface, const Targets& targets) {
  if (schema.task == Task::regression) return {};
  std::vector<double> priorities = constant_of(targets, schema, weighted_rows(targets));
  if (priorities.size() <= 2) return priorities;
  const bool map = surface.axes.size() == 2;
  std::vector<Extent> reaches(priorities.size());
  for (std::size_t cell = 0; cell < surface.heights.size() / surface.width; ++cell) {
    if (map) priorities[leader(surface.at(cell))] += 1;
    for (std::size_t k = 0; k < reaches.size(); ++k) reaches[k].include(surface.at(cell)[k]);
  }
  for (std::size_t k = 0; !map && k < reaches.size(); ++k) priorities[k] = reaches[k].high - reaches[k].low;
  return priorities;
}

class SurfacePainter {
 public:
  SurfacePainter(const Schema& schema, const Surface& surface, const Examples& examples, bool show_rows)
      : schema_(&schema),
        surface_(&surface),
        examples_(&examples),
        show_rows_(show_rows),
        colours_(class_priorities(schema, surface, examples.targets)),
        heights_(height_scale()) {}

  std::string steps(Heading heading) const;
  std::string map(Heading heading) const;

 private:
  bool classes() const { return schema_->task == Task::classification; }
  std::size_t first_drawn() const { return surface_->width == 2 ? 1 : 0; }
  Scale height_scale() const;
  Colour shade(std::size_t cell) const;
  Colour row_colour(std::size_t row) const;
  double scattered(const CutAxis& axis, std::size_t row) const;
  void draw_tiles(Plot& plot) const;
  void draw_borders(Plot& plot) const;
  void draw_under_steps(Plot& plot, bool sideways) const;
  void draw_steps(Plot& plot, std::size_t output, Colour colour) const;

  const Schema* schema_;
  const Surface* surface_;
  const Examples* examples_;
  bool show_rows_;
  ClassColours colours_;
  Scale heights_;
};

Scale SurfacePainter::height_scale() const {
  const bool one_feature = surface_->axes.size() == 1;
  Extent reach;
  for (std::size_t i = first_drawn(); i < surface_->heights.size(); i += first_drawn() + 1)
    reach.include(surface_->heights[i]);
  if (classes()) {
    return {show_rows_ ? Extent{-0.06, 1.06} : Extent{0, std::clamp(1.1 * reach.high, 0.01, 1.02)},
            Spacing::percent};
  }
  // A single row's rate says little and may be huge, so rates do not stretch the scale.
  for (std::size_t row = 0; show_rows_ && one_feature && row < examples_->targets.rows(); ++row) {
    reach.include(schema_->exposure_column ? std::min(examples_->answer(row), 0.0) : examples_->answer(row));
  }
  return {reach.padded(one_feature ? 0.08 : 0), target_spacing(*schema_)};
}

// Few distinct shades, so that neighbouring cells merge.
Colour SurfacePainter::shade(std::size_t cell) const {
  const auto rounded = [](double part) { return std::round(32 * part) / 32; };
  const double paleness = show_rows_ ? 0.5 : 0;
  if (!classes())
    return mix(ramp(rounded(heights_.position(surface_->at(cell).front()))), kPaper, 0.6 * paleness);
  std::vector<double> shares(surface_->at(cell).begin(), surface_->at(cell).end());
  std::ranges::transform(shares, shares.begin(), rounded);
  return mix(colours_.blend(shares), kPaper, paleness);
}

Colour SurfacePainter::row_colour(std::size_t row) const {
  if (classes()) return colours_[static_cast<std::size_t>(examples_->targets.values[row])];
  return ramp(heights_.position(examples_->answer(row)));
}

// Rows of one level are spread over its band.
double SurfacePainter::scattered(const CutAxis& axis, std::size_t row) const {
  const double spread = axis.has_levels() ? 0.7 * (Random(subkey(axis.feature, row)).uniform() - 0.5) : 0;
  return axis.place(examples_->cells[axis.feature][row]) + spread;
}

void SurfacePainter::draw_tiles(Plot& plot) const {
  const std::vector<double>& xs = surface_->axes[0].edges;
  const std::vector<double>& ys = surface_->axes[1].edges;
  const std::size_t rows = ys.size() - 1;
  for (std::size_t i = 0; i + 1 < xs.size(); ++i) {
    for (std::size_t first = 0, last = 0; first < rows; first = last) {
      const Colour colour = shade(i * rows + first);
      for (last = first + 1; last < rows && shade(i * rows + last) == colour;) ++last;
      plot.canvas().tile(plot.between({xs[i], ys[first]}, {xs[i + 1], ys[last]}), colour);
    }
  }
}

// Between cells that predict different classes.
void SurfacePainter::draw_borders(Plot& plot) const {
  const std::vector<double>& xs = surface_->axes[0].edges;
  const std::vector<double>& ys = surface_->axes[1].edges;
  const std::size_t rows = ys.size() - 1;
  const auto predicted = [&](std::size_t i, std::size_t j) { return leader(surface_->at(i * rows + j)); };
  const auto border = [&](Point from, Point to) {
    plot.canvas().line(plot.at(from), plot.at(to), {.stroke = kInk, .width = 1.2});
  };
  for (std::size_t i = 0; i + 1 < xs.size(); ++i) {
    for (std::size_t j = 0; j < rows; ++j) {
      if (i > 0 && predicted(i, j) != predicted(i - 1, j)) border({xs[i], ys[j]}, {xs[i], ys[j + 1]});
      if (j > 0 && predicted(i, j) != predicted(i, j - 1)) border({xs[i], ys[j]}, {xs[i + 1], ys[j]});
    }
  }
}

std::string SurfacePainter::map(Heading heading) const {
  if (classes()) {
    heading.legend = class_keys(schema_->classes, colours_, show_rows_ ? Key::Mark::dot : Key::Mark::swatch);
    heading.subtitle += " Deeper colour is more certain.";
  } else {
    const CommonDecimals decimals(std::array{heights_.extent.low, heights_.extent.high});
    const auto print = [&](double value) {
      return schema_->date_target ? format_prediction(*schema_, value) : decimals(value);
    };
    heading.subtitle += " Colour shows " + prediction_title(*schema_) + ".";
    // The scale spans the predictions, and rows may lie beyond it.
    heading.legend = {ramp_key((show_rows_ ? "≤ " : "") + print(heights_.extent.low),
                               (show_rows_ ? "≥ " : "") + print(heights_.extent.high))};
  }
  Plot plot(heading, surface_->axes[0].axis, surface_->axes[1].axis, 310);
  draw_tiles(plot);
  if (classes()) draw_borders(plot);
  const std::vector<double> radii = examples_->radii();
  for (std::size_t row = 0; show_rows_ && row < radii.size(); ++row) {
    const Point values{scattered(surface_->axes[0], row), scattered(surface_->axes[1], row)};
    if (std::isnan(values.x + values.y)) continue;
    plot.canvas().circle(plot.at(values), radii[row],
                         {.fill = row_colour(row), .stroke = classes() ? kPaper : kInk, .width = 0.6});
  }
  return plot.finish();
}

// The rows themselves, or a rug of where they lie.
void SurfacePainter::draw_under_steps(Plot& plot, bool sideways) const {
  const std::vector<double> radii = examples_->radii();
  const bool has_height = show_rows_ && surface_->width <= 2;
  for (std::size_t row = 0; row < radii.size(); ++row) {
    const double along = scattered(surface_->axes[0], row);
    if (std::isnan(along)) continue;
    if (has_height) {
      const double height = examples_->answer(row) + (classes() ? 0.07 * (Random(row).uniform() - 0.5) : 0);
      plot.canvas().circle(plot.at(sideways ? Point{height, along} : Point{along, height}), radii[row],
                           {.fill = classes() ? row_colour(row) : kOtherClasses, .opacity = 0.45});
    } else if (!sideways) {
      const Point foot{plot.at({along, 0}).x, plot.area().bottom()};
      plot.canvas().line(foot, {foot.x, foot.y - 7},
                         {.stroke = show_rows_ ? row_colour(row) : kInk, .opacity = 0.3});
    }
  }
}

void SurfacePainter::draw_steps(Plot& plot, std::size_t output, Colour colour) const {
  const CutAxis& cut = surface_->axes[0];
  std::vector<Point> points;
  for (std::size_t cell = 0; cell < cut.values.size(); ++cell) {
    const double value = surface_->at(cell)[output];
    if (cut.has_levels()) {
      plot.dot({value, static_cast<double>(cell)}, colour, 6);
    } else if (cut.stepped) {
      points.insert(points.end(), {{cut.edges[cell], value}, {cut.edges[cell + 1], value}});
    } else {
      points.push_back({cut.values[cell], value});
    }
  }
  plot.curve(points, {.stroke = colour, .width = colour == kOtherClasses ? 1 : 2.2});
}

// Levels are listed down the side, where their names have room.
std::string SurfacePainter::steps(Heading heading) const {
  const CutAxis& cut = surface_->axes[0];
  const bool sideways = cut.has_levels();
  if (surface_->width > 2)
    heading.legend = class_keys(schema_->classes, colours_, sideways ? Key::Mark::dot : Key::Mark::line);
  if (show_rows_ && schema_->exposure_column)
    heading.subtitle += " Rates beyond the axis are drawn at its end.";
  const Axis height{heights_, prediction_title(*schema_)};
  Plot plot =
      sideways ? Plot(heading, height, {cut.axis.scale}, std::max(200.0, Plot::height_for(cut.values.size())))
               : Plot(heading, cut.axis, height, 200);
  for (std::size_t cell = 0; sideways && cell < cut.values.size(); ++cell) {
    const double y = plot.at({0, static_cast<double>(cell)}).y;
    plot.canvas().line({plot.area().x, y}, {plot.area().right(), y}, {.stroke = kHairline});
  }
  draw_under_steps(plot, sideways);
  for (const bool grey : {true, false}) {
    for (std::size_t k = first_drawn(); k < surface_->width; ++k) {
      const Colour colour = surface_->width > 2 ? colours_[k] : classes() && show_rows_ ? kInk : kBlue;
      if (grey == (colour == kOtherClasses)) draw_steps(plot, k, colour);
    }
  }
  return plot.finish();
}

}  // namespace

std::string draw_surface(Heading heading, const Schema& schema, const Surface& surface,
                         const Examples& examples, bool show_rows) {
  for (const CutAxis& axis : surface.axes) {
    if (axis.has_levels() && axis.values.size() < schema.features[axis.feature].levels.size()) {
      heading.subtitle += " The commonest levels of " + axis.axis.title + " are shown.";
    }
  }
  const SurfacePainter painter(schema, surface, examples, show_rows);
  return surface.axes.size() == 1 ? painter.steps(std::move(heading)) : painter.map(std::move(heading));
}

}  // namespace hornbeam
