// A forest's thresholds, placed after all of its trees have grown.
//
// A column of measurements has as many distinct values as rows, and they take several times the memory of its
// ranks. On a wide table that is more than the forest itself. Such a column forgets its values, and its nodes
// hold a `Gap` until the user's cells are read once more.
#pragma once

#include <cstddef>
#include <span>

#include "base/executor.h"
#include "data/bound_table.h"
#include "data/ranks.h"
#include "hornbeam/parameters.h"
#include "hornbeam/tree.h"

namespace hornbeam {

// The most distinct values that a column should keep: as many as the forest will have thresholds in it.
std::size_t values_worth_keeping(const Parameters& parameters, const BoundTable& cells);

// Gives the trees their thresholds in the columns that forgot their values. For out-of-bag figures, each such
// column is left with one rank and one value for every run of values that these trees treat alike.
void place_late_thresholds(std::span<Tree> trees, RankedTable& table, const Table& source,
                           const Schema& schema, Executor& executor);

}  // namespace hornbeam
