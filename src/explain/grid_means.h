// Partial dependence without scoring every row at every point of the grid.
//
// Where the prediction is linear in the leaves, its mean at a point is the sum over the leaves that the point
// can reach of the value times the share of the rows that can reach it. So rows and points go down each tree
// once, together: a split on a held feature divides the points and passes all the rows to both children, and
// any other does the reverse.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hornbeam/model.h"
#include "predict/walker.h"

namespace hornbeam {

struct GridQuestion {
  std::span<const std::uint32_t> held;  // features
  std::size_t points = 0;
  ReadCells read_points;  // of the held features; what it gives for others is not used
  std::span<const double> shares;
  ReadCells read_rows;
};

// False for a model with a link, linear leaves, or splits that are not plain binary ones, and for a vast
// grid.
bool has_grid_means(const Model& model, const Walker& walker, std::size_t points);

// Points × outputs mean predictions, the same on any number of threads.
std::vector<double> grid_means(const Model& model, const Walker& walker, const GridQuestion& question,
                               Executor& executor);

}  // namespace hornbeam
