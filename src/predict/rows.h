// Copies of a bound table's rows, in the form that the routing rule takes.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/bound_table.h"
#include "hornbeam/predict.h"

namespace hornbeam {

// Binds the table, with any notices going where the options say.
BoundTable bind(const Table& table, const Schema& schema, const PredictOptions& options);

// count × features cells of the rows from `begin` on.
std::vector<double> read_rows(const BoundTable& table, std::size_t begin, std::size_t count);

// A usage error unless the caller's memory is of the size that the result needs.
void check_size(std::size_t given, std::size_t needed);

}  // namespace hornbeam
