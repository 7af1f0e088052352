// From the sums of a boosted tree's leaves to the values that it adds. Leaves go by the index of their value.
#pragma once

#include <span>
#include <vector>

#include "hornbeam/model.h"

namespace hornbeam {

std::vector<double> leaf_covers(const Tree& tree);
// For each node, the sum over the leaves below it.
std::vector<double> totals_by_node(const Tree& tree, std::span<const double> by_leaf);

// G / (H + λ), or with `logarithm` ln(1 + G / (H + λ)).
std::vector<double> steps_from_sums(std::span<const double> residuals, std::span<const double> hessians,
                                    double l2, bool logarithm);

// Clamps the values so that, at each split of a constrained feature, none on the lower side is above any on
// the upper side. The constraint then holds for every row, whatever the loss.
void keep_monotone(Tree& tree, std::span<const double> hessians, std::span<const int> directions);

void shrink(std::span<double> steps, double learning_rate, Link link, Step step);

}  // namespace hornbeam
