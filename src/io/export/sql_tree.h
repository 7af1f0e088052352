// One output of one tree as an SQL expression.
//
// Databases limit how deep expressions nest (SQLite to about fifteen CASEs), but not how many branches a CASE
// has. So a node opens a new CASE only for its simpler children, and its most involved child carries on in
// the same one. Nesting is then the tree's Strahler number: 1 for a chain, and at most log2 of the leaves.
// Where even that is too deep, the upper conditions are joined with AND instead.
#pragma once

#include <cstdint>
#include <string>

#include "hornbeam/tree.h"
#include "io/export/sql_dialect.h"
#include "io/export/sql_inputs.h"

namespace hornbeam {

// `position` is within the tree's value vectors.
std::string sql_of_tree(const Tree& tree, std::uint32_t position, const SqlDialect& dialect,
                        SqlInputs& inputs);

}  // namespace hornbeam
