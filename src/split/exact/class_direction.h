// With three classes or more, no order of the levels is sure to contain the best subset. The first principal
// component of the levels' class shares (Coppersmith, Hong and Hosking, 1999) comes close.
#pragma once

#include <vector>

#include "criterion/tallies.h"
#include "split/exact/node_levels.h"

namespace hornbeam {

// Each level's position along that component.
std::vector<double> principal_positions(const Tallies& node, const NodeLevels& levels);

}  // namespace hornbeam
