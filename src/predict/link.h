// From the sums of leaf values to what users see.
#pragma once

#include <cstddef>
#include <span>

#include "hornbeam/model.h"

namespace hornbeam {

// Adds the value of the leaf that the row reaches to the row's sums, one for each of the model's outputs.
template <class Row>
void add_leaf(const Tree& tree, const Row& row, double* sums) {
  const std::uint32_t leaf = tree.find_leaf(row);
  sums += tree.first_output;
  if (!tree.equations.empty()) {
    *sums += tree.equations[leaf].value(row);
    return;
  }
  const double* value = tree.values.data() + std::size_t{tree.nodes[leaf].index()} * tree.width;
  for (std::uint32_t k = 0; k < tree.width; ++k) sums[k] += value[k];
}

// Turns rows × outputs sums into raw scores, in place.
void sums_to_raw(const Model& model, std::span<double> sums);

// Turns rows × outputs raw scores into rows × prediction_width predictions per unit of exposure.
void apply_link(const Model& model, std::span<const double> raw, std::span<double> out);

}  // namespace hornbeam
