// The numbers that programs print but that are too long for short_numbers.h, or have an exponent.
#pragma once

#include <string_view>

namespace hornbeam::csv {

// The cell is not empty, and eight readable bytes follow it. The value is correctly rounded.
bool read_long_number(std::string_view cell, char decimal, double& value);

}  // namespace hornbeam::csv
