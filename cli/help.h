// The text of `--help`.
#pragma once

#include <string>

#include "command.h"

namespace hornbeam::cli {

// "hornbeam tree DATA --target COLUMN": what the command cannot do without.
std::string synopsis(const Command& command, const Options& options);

std::string program_help();
std::string command_help(const Command& command);

}  // namespace hornbeam::cli
