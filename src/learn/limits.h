// From the user's settings to the limits that the grower, the splitters and the executor take.
#pragma once

#include <cstddef>
#include <cstdint>

#include "grow/grower.h"
#include "hornbeam/parameters.h"
#include "split/cut.h"

namespace hornbeam {

// `total_weight` is that of the rows that one tree is grown on. `default_leaf_rows` stands in for an unset
// `min_samples_leaf`.
LeafMinimums leaf_minimums(const Parameters& parameters, double total_weight,
                           std::uint32_t default_leaf_rows);
GrowthLimits growth_limits(const Parameters& parameters, double total_weight, const LeafMinimums& minimums);

// How many of `total` features or rows the setting called `name` asks for: at least one. A count above the
// total is a usage error.
std::size_t resolve_amount(const Amount& amount, std::size_t total, double default_share, const char* name);

// For a fit on a table of so many cells. Starting and ending every thread of a large machine would take many
// times as long as a small fit does.
std::size_t threads_worth_starting(const Parameters& parameters, std::size_t cells);

}  // namespace hornbeam
