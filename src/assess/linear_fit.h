// Fitting the linear baseline of hornbeam/linear.h.
#pragma once

#include "base/executor.h"
#include "hornbeam/linear.h"

namespace hornbeam {

// The schema may come from more rows than these: a level that they lack simply gets no term.
LinearModel fit_linear(const Dataset& data, const Schema& schema, bool counts, Executor& executor);

}  // namespace hornbeam
