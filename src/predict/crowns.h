// A large tree's crown is the few hundred nodes at its top that most rows pass. The sweep takes a batch
// through a crown in the time of two or three of the walker's steps, and the walker goes on from the crown's
// tips.
#pragma once

#include <optional>

#include "predict/sweep.h"
#include "predict/walker.h"

namespace hornbeam {

// The value of each of the sweep's leaves is a position among the walker's nodes. Absent where the trees are
// too few to repay turning the rows into bytes.
std::optional<ByteSweep> pack_crowns(const Walker& walker);

}  // namespace hornbeam
