// A prediction as a function of one or two features: the part that partial dependence and the decision
// boundary share. Each feature's axis is cut into *cells*, in each of which the prediction is taken as flat.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "render/charts.h"

namespace hornbeam {

struct CutAxis {
  std::uint32_t feature = 0;
  Axis axis;
  std::vector<double> edges;   // positions on the axis, one more than the cells
  std::vector<double> values;  // for each cell, the feature's value inside it
  bool stepped = false;        // the edges are the model's own thresholds

  bool has_levels() const { return axis.scale.spacing == Spacing::levels; }
  // Where a row's value lies on the axis; NaN if it is missing or its level is not shown.
  double place(double value) const;
};

// Spans the examples' values, or their commonest levels. Numbers are cut at the model's own thresholds where
// it has no more than `most_cells` and is flat between them, and else evenly.
CutAxis cut_axis(const Model& model, const Examples& examples, std::uint32_t feature, std::size_t most_cells);

struct Surface {
  std::vector<CutAxis> axes;
  std::size_t width = 1;        // a probability for each class, or one number
  std::vector<double> heights;  // cells of the first axis × of the second × width

  std::span<const double> at(std::size_t cell) const { return {heights.data() + cell * width, width}; }
};

// A step function of one feature, or a map of two. With `show_rows` the examples lie on top; without, a rug
// shows where they are.
std::string draw_surface(Heading heading, const Schema& schema, const Surface& surface,
                         const Examples& examples, bool show_rows);

}  // namespace hornbeam
