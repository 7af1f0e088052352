// The parts of a model's summary, which the report shows too.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/model.h"

namespace hornbeam {

bool is_single_tree(const Model& model);
// "Classification tree for Status".
std::string title_of_model(const Model& model);
// "7 leaves, depth 4, fitted to 5,000 rows and 9 features."
std::string size_of_model(const Model& model);
// Those two in one line.
std::string headline(const Model& model);

// Positions by descending value, the earlier first among equals.
std::vector<std::size_t> descending_order(std::span<const double> values);

}  // namespace hornbeam
