// What a model is shown against: the prediction of a constant, and a handful of rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "data/targets.h"
#include "hornbeam/predict.h"

namespace hornbeam {

// The class shares, or the mean per unit of exposure, of these rows.
std::vector<double> constant_of(const Targets& targets, const Schema& schema,
                                std::span<const std::uint32_t> rows);

// The rows that have any weight.
std::vector<std::uint32_t> weighted_rows(const Targets& targets);

// As many of the rows as a chart can show, drawn at random but always the same, in ascending order.
std::vector<std::uint32_t> draw_examples(std::vector<std::uint32_t> rows, std::size_t most = 1000);

}  // namespace hornbeam
