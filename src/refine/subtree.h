// Cutting a single tree back, as every pruning method does in the end.
#pragma once

#include <cstdint>
#include <functional>

#include "hornbeam/tree.h"

namespace hornbeam {

// A copy in which each node that `collapses` is a leaf, without the nodes below it.
Tree cut_back(const Tree& tree, const std::function<bool(std::uint32_t node)>& collapses);

}  // namespace hornbeam
