#include "split/oblique/saddle.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace hornbeam {
namespace {

// Every pair costs a pass over the rows.
constexpr std::size_t kMostColumns = 32;
constexpr std::size_t kMostRows = 2048;

// The response follows a x² + 2 b x y + c y², for columns x and y.
struct Quadratic {
  std::size_t x = 0;
  std::size_t y = 0;
  double a = 0;
  double b = 0;
  double c = 0;

  double depth() const { return b * b - a * c; }
};

std::vector<std::size_t> most_promising(const NodeSample& sample) {
  std::vector<std::size_t> columns(sample.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::ranges::stable_sort(columns, std::greater(), [&](std::size_t i) { return sample.columns[i].promise; });
  columns.resize(std::min(columns.size(), kMostColumns));
  return columns;
}

// The mean of the response times each product of two columns, as a lower triangle.
std::vector<double> second_moments(const NodeSample& sample, const std::vector<std::size_t>& columns) {
  constexpr double kFarthest = 3;  // so that no outlier makes a saddle by itself
  const std::size_t size = columns.size();
  const std::size_t stride = 1 + (sample.rows() - 1) / kMostRows;
  const double share = static_cast<double>(stride) / sample.observations;
  std::vector<double> moments(size * size, 0);
  std::vector<double> cells(size);
  for (std::size_t row = 0; row < sample.rows(); row += stride) {
    for (std::size_t i = 0; i < size; ++i)
      cells[i] = std::clamp(sample.cells(columns[i])[row], -kFarthest, kFarthest);
    for (std::size_t i = 0; i < size; ++i) {
      const double factor = share * sample.weights[row] * sample.response[row] * cells[i];
      double* __restrict sums = &moments[i * size];
      for (std::size_t j = 0; j <= i; ++j) sums[j] += factor * cells[j];
    }
  }
  return moments;
}

}  // namespace

std::optional<std::array<std::vector<SoftStep::Term>, 2>> find_saddle(const NodeSample& sample,
                                                                      double least_share) {
  const std::vector<std::size_t> columns = most_promising(sample);
  const std::vector<double> moments = second_moments(sample, columns);
  const auto moment = [&](std::size_t i, std::size_t j) { return moments[i * columns.size() + j]; };
  Quadratic best;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Quadratic pair{columns[i], columns[j], moment(i, i), moment(i, j), moment(j, j)};
      if (pair.depth() > best.depth()) best = pair;
    }
  }
  if (best.depth() <= least_share) return std::nullopt;
  // The quadratic is (a x + q y)(q x + c y) / q.
  const double q = best.b + std::copysign(std::sqrt(best.depth()), best.b);
  const auto line = [&](double on_x, double on_y) {
    const double scale = 2 / std::sqrt(on_x * on_x + on_y * on_y);
    return std::vector<SoftStep::Term>{{best.x, scale * on_x}, {best.y, scale * on_y}};
  };
  return std::array{line(best.a, q), line(q, best.c)};
}

}  // namespace hornbeam
