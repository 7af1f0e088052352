#include "split/oblique/node_sample.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace hornbeam {
namespace {

constexpr std::size_t kMostRows = 16384;
constexpr std::size_t kMostColumns = 128;

}  // namespace

bool NodeSample::assign(const PreparedNode& prepared, std::span<const double> targets,
                        std::span<const std::uint32_t> features, Projector& projector) {
  const NodeRows& node = prepared.rows;
  stride_ = 1 + (node.size - 1) / kMostRows;
  weights.clear();
  response.clear();
  for (std::size_t i = 0; i < node.size; i += stride_) {
    weights.push_back(node.weight(i));
    response.push_back(targets[i]);
  }
  observations = prepared.observations() / static_cast<double>(stride_);
  const double weight_of_one = std::accumulate(weights.begin(), weights.end(), 0.0) / observations;
  for (double& weight : weights) weight /= weight_of_one;
  if (standardise(response).deviation == 0) return false;

  projector.start(node);
  cells_.resize(rows() * std::min(features.size(), kMostColumns));
  const auto room = [this](std::size_t column) { return std::span(cells_).subspan(column * rows(), rows()); };
  const bool is_wide = features.size() > kMostColumns;
  columns.clear();
  for (const std::uint32_t feature : features) {
    const Column column = read(feature, projector, room(is_wide ? 0 : columns.size()));
    if (column.deviation > 0) columns.push_back(column);
  }
  if (is_wide) {
    std::ranges::stable_sort(columns, std::greater(), &Column::promise);
    columns.resize(std::min(columns.size(), kMostColumns));
    for (std::size_t i = 0; i < columns.size(); ++i) read(columns[i].feature, projector, room(i));
  }
  return columns.size() >= 2;
}

NodeSample::Column NodeSample::read(std::uint32_t feature, Projector& projector,
                                    std::span<double> out) const {
  const std::uint32_t* ranks = projector.look_up(feature);
  const std::vector<double>& values = projector.columns()[feature].values;
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = values[ranks[i * stride_]];
  Column column = standardise(out);
  column.feature = feature;
  double slope = 0;
  double bend = 0;
  for (std::size_t i = 0; i < out.size(); ++i) {
    const double product = weights[i] * response[i] * out[i];
    slope += product;
    bend += product * out[i];
  }
  column.promise = slope * slope + bend * bend / 2;
  return column;
}

// Measuring from one of the values keeps the digits of a column with a large offset, and a constant exact.
NodeSample::Column NodeSample::standardise(std::span<double> values) const {
  const auto first = std::ranges::find_if(values, [](double x) { return std::isfinite(x); });
  if (first == values.end()) return {};
  const double origin = *first;
  double weight = 0;
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) continue;
    const double x = values[i] - origin;
    weight += weights[i];
    sum += weights[i] * x;
    squares += weights[i] * x * x;
  }
  const double shift = sum / weight;
  const Column column{.mean = origin + shift, .deviation = std::sqrt(squares / weight - shift * shift)};
  if (!std::isnormal(column.deviation)) return {};
  const double inverse = 1 / column.deviation;
  for (double& x : values) x = std::isfinite(x) ? (x - column.mean) * inverse : 0;
  return column;
}

}  // namespace hornbeam
