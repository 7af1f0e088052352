// Deciding, once, what a training table's columns are.
#pragma once

#include "hornbeam/parameters.h"
#include "hornbeam/schema.h"
#include "hornbeam/table.h"

namespace hornbeam {

// Checks the table against the stated limits. Id-like and free-text columns are left out, with a notice.
Schema infer_schema(const Dataset& data, const Parameters& parameters, Notices& notices);

}  // namespace hornbeam
