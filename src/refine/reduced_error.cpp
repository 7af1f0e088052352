#include "refine/reduced_error.h"

#include <ranges>
#include <vector>

#include "model/node_lists.h"
#include "refine/subtree.h"
#include "split/cut.h"

namespace hornbeam {

Subtree least_loss_subtree(const Tree& full, std::span<const double> losses, const SubtreeRule& rule) {
  const NodeLists nodes(full);
  std::vector<double> least(losses.begin(), losses.end());
  std::vector<bool> collapses(full.nodes.size(), false);
  for (const std::uint32_t node : nodes.splits | std::views::reverse) {
    double of_children = 0;
    double of_subtrees = 0;
    for (const std::uint32_t child : Children{full.nodes[node]}) {
      of_children += losses[child];
      of_subtrees += least[child];
    }
    collapses[node] = !beats(losses[node], of_subtrees + rule.allowance) ||
                      (rule.stops_early && beats(of_children, losses[node]));
    if (!collapses[node]) least[node] = of_subtrees;
  }
  return {cut_back(full, [&](std::uint32_t node) -> bool { return collapses[node]; }), least[0]};
}

}  // namespace hornbeam
