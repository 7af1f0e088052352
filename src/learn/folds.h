// Dividing rows for cross-validation and hold-outs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/targets.h"
#include "hornbeam/fit.h"

namespace hornbeam {

// Random folds of the rows that have any weight, stratified for classes. There are fewer than `count` where
// there are fewer rows, and none for a single row. Both lists of a fold ascend.
std::vector<Fold> make_folds(const Targets& targets, Task task, std::uint32_t count, std::uint64_t seed);

// One such fold that tests a share of the rows: at least one, where there are two, and never all.
Fold hold_out(const Targets& targets, Task task, double share, std::uint64_t seed);

// The user's own folds must name rows of the table, and each must train on some weight.
void check_folds(std::span<const Fold> folds, const Targets& targets);

}  // namespace hornbeam
