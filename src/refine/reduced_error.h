// Reduced-error pruning (Quinlan, 1987). Given what each node would lose as a leaf, one pass from the leaves
// up finds the smallest subtree with the least loss: a split stays only where it lowers the loss.
#pragma once

#include <span>

#include "hornbeam/tree.h"

namespace hornbeam {

struct SubtreeRule {
  double allowance = 0;  // a split must lower the loss by more than this
  // A split that raises the loss by itself is never made, whatever those below it would gain.
  bool stops_early = false;
};

struct Subtree {
  Tree tree;
  double loss = 0;
};

Subtree least_loss_subtree(const Tree& full, std::span<const double> losses, const SubtreeRule& rule);

}  // namespace hornbeam
