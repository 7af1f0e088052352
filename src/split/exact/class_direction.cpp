#include "split/exact/class_direction.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hornbeam {

std::vector<double> principal_positions(const Tallies& node, const NodeLevels& levels) {
  constexpr int kIterations = 8;
  const std::size_t classes = node.classes();
  std::vector<double> weights(levels.size());
  std::vector<double> offsets(levels.size() * classes);  // of a level's class shares from the node's
  const auto along = [&](std::size_t level, const double* direction) {
    return std::inner_product(direction, direction + classes, &offsets[level * classes], 0.0);
  };
  std::vector<double> positions(levels.size());
  for (std::size_t level = 0; level < levels.size(); ++level) {
    weights[level] = node.weight_of(levels.sum(level));
    for (std::size_t k = 0; k < classes; ++k) {
      offsets[level * classes + k] =
          node.class_weight_of(levels.sum(level), k) / weights[level] - node.class_weights[k] / node.weight;
    }
    positions[level] = weights[level] * along(level, &offsets[level * classes]);
  }
  // Power iteration, from the level that is least like the node.
  const auto start = static_cast<std::size_t>(std::ranges::max_element(positions) - positions.begin());
  std::vector<double> direction(&offsets[start * classes], &offsets[start * classes] + classes);
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    for (std::size_t level = 0; level < levels.size(); ++level)
      positions[level] = along(level, direction.data());
    std::ranges::fill(direction, 0);
    for (std::size_t level = 0; level < levels.size(); ++level) {
      const double pull = positions[level] * weights[level] / node.weight;
      for (std::size_t k = 0; k < classes; ++k) direction[k] += pull * offsets[level * classes + k];
    }
  }
  return positions;
}

}  // namespace hornbeam
