// How many cores the process may use. The standard library reports the host's, which in a container can be
// a hundred times too many.
#pragma once

#include <cstddef>
#include <filesystem>

namespace hornbeam {

// The cores in the process's affinity mask, or its CPU quota rounded up if that is less.
std::size_t available_cores();

// The tightest quota, in cores, of the control groups listed in `memberships`; infinity without one.
double cpu_quota(const std::filesystem::path& memberships, const std::filesystem::path& mount);

}  // namespace hornbeam
