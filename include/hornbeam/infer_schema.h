// Deciding, once, what a training table's columns are.
#pragma once

#include <cstddef>
#include <span>

#include "hornbeam/parameters.h"
#include "hornbeam/schema.h"
#include "hornbeam/table.h"

namespace hornbeam {

// As `interpret_text`, for the columns at these positions together: as in a file, one column's decimal mark
// or order of day and month settles another's.
void interpret_texts(Table& table, std::span<const std::size_t> positions, Notices& notices);

// Checks the table against the stated limits. Id-like and free-text columns are left out, with a notice.
Schema infer_schema(const Dataset& data, const Parameters& parameters, Notices& notices);

}  // namespace hornbeam
