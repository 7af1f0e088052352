// Weakest-link pruning (Breiman, Friedman, Olshen and Stone, 1984). For a price λ on each leaf, the best
// subtree minimises risk per unit of weight + λ × leaves. As λ rises the best subtrees are nested, so one
// number for each node, the λ at which it collapses, describes them all.
#pragma once

#include <vector>

#include "hornbeam/model.h"
#include "hornbeam/tree.h"

namespace hornbeam {

// Sets every node's `collapse_alpha` from the risks.
void find_collapse_alphas(Tree& tree);

// Does that too, and returns the sequence of best subtrees. Nodes whose λ differ only by rounding are given
// the same, and collapse in one step.
std::vector<PruningStep> pruning_path(Tree& tree);

// Whether a node is gone, or a leaf, at this λ. A λ that was printed and typed back in counts as equal.
bool collapses_at(double collapse_alpha, double alpha);

}  // namespace hornbeam
