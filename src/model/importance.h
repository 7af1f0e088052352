// Importance as each feature's share of the gain of all splits.
#pragma once

#include <span>
#include <vector>

#include "hornbeam/tree.h"

namespace hornbeam {

// An oblique split's gain is divided evenly among its features.
void add_gain(const Tree& tree, std::uint32_t split, double gain, std::span<double> by_feature);
// `gains` has one for each node.
void add_gains(const Tree& tree, std::span<const double> gains, std::span<double> by_feature);

// Scales the sums to add up to 1, unless they are all zero.
std::vector<double> as_shares(std::vector<double> by_feature);

}  // namespace hornbeam
