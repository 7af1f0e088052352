// Small questions about a whole column.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hornbeam/table.h"

namespace hornbeam {

[[noreturn]] void fail_length(const Column& column, std::size_t rows);

inline void check_length(const Column& column, std::size_t rows) {
  if (column.rows != rows) [[unlikely]]
    fail_length(column, rows);
}

// Whether any cell is not missing.
bool has_values(const Column& column);

// Copies the rows from `begin` on, with `absent` for those that are not listed.
void read_sparse(const Sparse& cells, std::size_t begin, double absent, std::span<double> out);

// Every row's number or code.
std::vector<double> read_all(const Column& column);

}  // namespace hornbeam
