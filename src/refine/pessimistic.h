// C4.5's pruning (Quinlan, 1993), which needs no held-out rows. A leaf is charged the upper limit of a
// confidence interval on its training errors, so small leaves pay most, and a subtree must beat its root.
#pragma once

#include "hornbeam/tree.h"

namespace hornbeam {

// The errors to expect of so many observations, at C4.5's confidence of 0.25.
double pessimistic_errors(double observations, double errors);

// For a classification tree.
Tree prune_pessimistically(const Tree& full);

}  // namespace hornbeam
