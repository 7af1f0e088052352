// A number by which a model knows its training rows again, without holding any of them.
#pragma once

#include <cstdint>

#include "data/bound_table.h"
#include "data/targets.h"

namespace hornbeam {

class Executor;

// A sum over the rows, so their order does not matter and the fingerprints of a table's shares add up to its
// own. It is positive unless there are no rows, and below 2^63. Weights play no part.
std::uint64_t fingerprint(const BoundTable& table, const Targets& targets, Executor* executor = nullptr);

}  // namespace hornbeam
