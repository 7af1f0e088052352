// Columns that name rows rather than describe them. A tree could fit its training rows perfectly with one,
// and would learn nothing about new rows.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/collective.h"
#include "hornbeam/table.h"

namespace hornbeam {

// What R, pandas and Polars call the row numbers that they write before a table's columns.
bool is_index_name(std::string_view name);

// Why a column is of no use as a feature, to follow "because it", or nothing.
std::string_view reason_to_leave_out_text(const Column& column, std::span<const std::uint32_t> counts);
std::string_view reason_to_leave_out_numbers(const Column& column, Collective* cluster);

}  // namespace hornbeam
