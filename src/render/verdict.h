// The parts of a comparison's text, which the report shows too.
#pragma once

#include <string>
#include <string_view>

#include "hornbeam/compare.h"
#include "hornbeam/grid.h"

namespace hornbeam {

// "the random forest", for the contender at this position.
std::string_view contender_in_words(std::size_t position);

// What was predicted, from what, and how it was judged.
std::string comparison_headline(const ModelComparison& comparison);

Grid comparison_grid(const ModelComparison& comparison);

}  // namespace hornbeam
