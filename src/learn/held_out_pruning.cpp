#include "learn/held_out_pruning.h"

#include <vector>

#include "hornbeam/prune.h"
#include "learn/tree_record.h"
#include "refine/held_out_loss.h"
#include "refine/reduced_error.h"

namespace hornbeam {

void prune_on_held_out_rows(Model& model, Tree full, const TrainingSet& set,
                            std::span<const std::uint32_t> rows, Prune method) {
  Estimation estimation = set.estimation(model.parameters);
  if (estimation.class_loss == PruneLoss::brier) estimation.class_loss = PruneLoss::error;
  const NodeLoss loss_at(full, estimation);
  std::vector<double> losses(full.nodes.size(), 0);
  double total_weight = 0;
  for (const std::uint32_t row : rows) {
    const double weight = set.targets.weight(row);
    const RankedRow features{set.table, row};
    walk_down(full, features, [&](std::uint32_t node) {
      losses[node] += weight * loss_at(node, features, set.targets, row);
    });
    total_weight += weight;
  }
  Subtree best = least_loss_subtree(full, losses, {.stops_early = method == Prune::early_stop});
  adopt_subtree(model, std::move(full), std::move(best.tree));
  model.record.figures.push_back(
      figure_of_loss(model, estimation.class_loss, Sample::validation, best.loss / total_weight));
}

Model prune_on_validation(const Model& tree, const Dataset& validation, Notices& notices,
                          std::optional<std::int32_t> n_jobs) {
  Tree full = full_tree_of(tree);
  Executor executor(n_jobs);
  const TrainingSet set = TrainingSet::seen_by(tree, validation, notices, executor);
  RowStore store;
  const NodeRows rows = set.all_rows(store);
  Model pruned = tree;
  prune_on_held_out_rows(pruned, std::move(full), set, {rows.ids, rows.size}, Prune::reduced_error);
  record_pruning(pruned.parameters, Prune::reduced_error);
  return pruned;
}

}  // namespace hornbeam
