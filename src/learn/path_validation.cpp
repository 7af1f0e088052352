#include "learn/path_validation.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/node_lists.h"
#include "refine/cost_complexity.h"
#include "refine/held_out_loss.h"
#include "split/cut.h"

namespace hornbeam {
namespace {

// A step's tree is the best from its λ to the next, and is tested at their geometric mean, as in CART.
std::vector<double> tested_alphas(std::span<const PruningStep> path) {
  std::vector<double> alphas(path.size(), std::numeric_limits<double>::infinity());
  for (std::size_t step = 0; step + 1 < path.size(); ++step) {
    alphas[step] = std::sqrt(path[step].alpha) * std::sqrt(path[step + 1].alpha);
  }
  return alphas;
}

}  // namespace

FoldLosses score_fold(const Tree& tree, const TrainingSet& set, const Estimation& estimation,
                      std::span<const std::uint32_t> test_rows) {
  const NodeLoss loss_at(tree, estimation);
  const bool has_classes = is_for_classes(set.score);
  std::vector<LossSums> sums(tree.nodes.size());
  FoldLosses fold;
  for (const std::uint32_t row : test_rows) {
    if (!set.counts(row)) continue;
    const double weight = set.targets.weight(row);
    const RankedRow features{set.table, row};
    walk_down(tree, features, [&](std::uint32_t node) {
      const double loss = loss_at(node, features, set.targets, row);
      const bool wrong =
          has_classes && loss_at.misclassifies(node, static_cast<std::uint32_t>(set.targets.values[row]));
      sums[node].add({loss, loss * loss, wrong ? 1.0 : 0.0}, weight);
    });
    fold.weight += weight;
    ++fold.rows;
  }
  fold.changes.emplace_back();
  for (std::uint32_t at = 0; at < tree.nodes.size(); ++at) {
    const Node& node = tree.nodes[at];
    if (node.is_leaf()) {
      fold.changes.front().sums.add(sums[at]);
      continue;
    }
    LossSums change = sums[at];
    for (const std::uint32_t child : Children{node}) change.add(sums[child], -1);
    if (change.loss != 0 || change.squared_loss != 0 || change.errors != 0) {
      fold.changes.push_back({tree.statistics[at].collapse_alpha, change});
    }
  }
  return fold;
}

std::vector<double> pool_folds(std::span<const FoldLosses> folds, std::span<PruningStep> path) {
  const std::vector<double> alphas = tested_alphas(path);
  std::vector<LossSums> changes(path.size());
  double weight = 0;
  double rows = 0;
  for (const FoldLosses& fold : folds) {
    for (const FoldLosses::Change& change : fold.changes) {
      const auto step = std::ranges::partition_point(
          alphas, [&](double alpha) { return !collapses_at(change.alpha, alpha); });
      changes[static_cast<std::size_t>(step - alphas.begin())].add(change.sums);
    }
    weight += fold.weight;
    rows += static_cast<double>(fold.rows);
  }
  std::vector<double> error_rates(path.size());
  LossSums total;
  for (std::size_t step = 0; step < path.size(); ++step) {
    total.add(changes[step]);
    const double mean = std::max(0.0, total.loss / weight);
    const double variance = std::max(0.0, total.squared_loss / weight - mean * mean);
    path[step].cv_loss = mean;
    // Weights count as repeats, as in rpart, but light ones do not make the rows fewer than they are.
    path[step].cv_standard_error = std::sqrt(variance / std::max(weight, rows));
    error_rates[step] = std::max(0.0, total.errors / weight);
  }
  return error_rates;
}

std::size_t choose_step(std::span<const PruningStep> path, Select select) {
  const auto smallest_within = [&](double loss) {
    std::size_t step = path.size() - 1;
    while (beats(path[step].cv_loss, loss)) --step;
    return step;
  };
  const std::size_t least = smallest_within(std::ranges::min(path, {}, &PruningStep::cv_loss).cv_loss);
  return select == Select::min ? least : smallest_within(path[least].cv_loss + path[least].cv_standard_error);
}

}  // namespace hornbeam
