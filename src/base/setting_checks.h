// The check that `set` makes of one value, for fields that a C++ caller has assigned directly.
#pragma once

#include "hornbeam/parameters.h"

namespace hornbeam {

// Throws a usage error for a field outside its domain, or changed though the estimator does not take it.
void check_domains(const Parameters& parameters, Spelling spelling);

}  // namespace hornbeam
