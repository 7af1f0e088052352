// Telling a file's separator and quoting from its first lines.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/csv/chunk.h"

namespace hornbeam::csv {

Dialect find_dialect(std::string_view head, std::optional<char> separator);

// The separator that Excel's first line "sep=;" gives, if the text starts with one.
std::optional<char> declared_separator(std::string_view head);

// "semicolons"
std::string name_of_separator(char separator);

}  // namespace hornbeam::csv
