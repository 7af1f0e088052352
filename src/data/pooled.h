// Facts about a column whose rows are spread over a cluster. All processes ask together and get the same
// answer. With a null cluster, each is the fact about the rows at hand.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/collective.h"
#include "data/targets.h"
#include "hornbeam/parameters.h"
#include "hornbeam/schema.h"
#include "hornbeam/table.h"

namespace hornbeam {

std::size_t pooled_count(std::size_t own, Collective* cluster);

// The number of different keys. A process holds only a slice of the others' keys at a time.
std::size_t pooled_distinct(std::vector<std::int64_t> keys, Collective* cluster);

// The number of rows of each level of a category column, which is first given every process's levels.
std::vector<std::uint32_t> pool_levels(Column& column, Collective* cluster);

// A process that has no values in a column cannot know its kind, and one that has only numbers cannot know
// that another has words.
void agree_on_kinds(std::span<Column> columns, Collective& cluster);

// The processes' columns must be of the same kinds.
Schema infer_schema(const Dataset& data, const Parameters& parameters, Notices& notices, Collective* cluster);

// `read_targets` and `apply_class_weight` for one process's rows, which may well all weigh nothing.
Targets read_own_targets(const Dataset& own, const Schema& schema, const ClassWeight& class_weight);

}  // namespace hornbeam
