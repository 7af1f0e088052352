// The texts that a user names as missing. One that spells a number or a date stands for that value in any
// spelling, since a data frame or a database holds the value and not the text.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "data/survey.h"

namespace hornbeam {

// Ascending and distinct.
std::vector<double> missing_values(std::span<const std::string> texts, const Notation& notation);

// Makes NaN of the cells that hold one of the values, and counts them.
std::size_t blank_out(std::span<const double> missing, std::span<double> cells);

}  // namespace hornbeam
