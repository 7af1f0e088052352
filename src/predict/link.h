// From the sums of leaf values to what users see.
#pragma once

#include <cstddef>
#include <span>

#include "hornbeam/model.h"

namespace hornbeam {

// Turns rows × outputs sums into raw scores, in place.
void sums_to_raw(const Model& model, std::span<double> sums);

// Turns rows × outputs raw scores into rows × prediction_width predictions per unit of exposure.
void apply_link(const Model& model, std::span<const double> raw, std::span<double> out);

}  // namespace hornbeam
