// A split table in words.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hornbeam/split_table.h"

namespace hornbeam {

// The condition on each of the split's branches, such as "outlook = sunny".
std::vector<std::string> branch_conditions(const SplitTable& table, const SplitTable::Split& split);

// These end with a newline.
std::string to_text(const SplitTable& table);
// The way to a node of a fitted tree, and the numbers of its children.
std::string describe_node(const Model& tree, std::uint32_t node);

}  // namespace hornbeam
