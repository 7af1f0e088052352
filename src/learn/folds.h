// Dividing rows for cross-validation and hold-outs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/targets.h"
#include "hornbeam/fit.h"

namespace hornbeam {

// Random folds of the rows that have any weight, stratified for classes. Both lists of a fold ascend.
// Where the rows are fewer than `count`, up to ten folds become one for each row, and more are an error. A
// single row has none.
std::vector<Fold> make_folds(const Targets& targets, Task task, std::uint32_t count, std::uint64_t seed);

// One such fold that tests a share of the rows: at least one, where there are two, and never all.
Fold hold_out(const Targets& targets, Task task, double share, std::uint64_t seed);

// The user's own folds must name rows of the table, and each must train on some weight.
void check_folds(std::span<const Fold> folds, const Targets& targets);

}  // namespace hornbeam
