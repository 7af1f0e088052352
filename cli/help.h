// The text of `--help`.
#pragma once

#include <string>

#include "command.h"

namespace hornbeam::cli {

std::string program_help();
std::string command_help(const Command& command);

}  // namespace hornbeam::cli
