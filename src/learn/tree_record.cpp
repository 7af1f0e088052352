#include "learn/tree_record.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "criterion/class_tallies.h"
#include "hornbeam/metrics.h"
#include "hornbeam/prune.h"
#include "model/importance.h"
#include "model/node_lists.h"
#include "refine/cost_complexity.h"
#include "refine/subtree.h"

namespace hornbeam {
namespace {

struct LeafTotals {
  double errors = 0;
  double risk = 0;
  double deviance = 0;
  double coefficients = 0;
};

LeafTotals totals_of(const Tree& tree, std::span<const std::uint32_t> leaves, Task task) {
  LeafTotals totals;
  for (const std::uint32_t leaf : leaves) {
    const NodeStatistics& statistics = tree.statistics[leaf];
    if (task == Task::classification && statistics.deviance != 0)
      totals.errors += tree.cover[leaf] * total_impurity(Score::misclassification, tree.value(leaf));
    totals.risk += statistics.risk;
    totals.deviance += statistics.deviance;
    totals.coefficients +=
        1.0 + static_cast<double>(tree.equations.empty() ? 0 : tree.equations[leaf].terms.size());
  }
  return totals;
}

std::vector<Figure> training_figures(const Model& model, const Tree& tree,
                                     std::span<const std::uint32_t> leaves) {
  const LeafTotals totals = totals_of(tree, leaves, model.schema.task);
  std::vector<Figure> figures;
  const auto add = [&](PruneLoss loss, double total) {
    figures.push_back(figure_of_loss(model, loss, Sample::training, total / tree.cover[0]));
  };
  if (model.schema.task == Task::classification && model.parameters.prune_loss != PruneLoss::error)
    add(PruneLoss::error, totals.errors);
  add(model.parameters.prune_loss, totals.risk);
  const double freedom = tree.statistics[0].rows - totals.coefficients;
  figures.push_back(
      {"residual mean deviance", Sample::training, freedom > 0 ? totals.deviance / freedom : std::nan("")});
  return figures;
}

// What the equation explains beyond the leaf's mean, shared out by how far each term can move it.
void add_equation_gain(const Tree& tree, std::uint32_t leaf, std::span<double> by_feature) {
  const NodeStatistics& statistics = tree.statistics[leaf];
  const double gain = std::max(0.0, statistics.impurity * tree.cover[leaf] - statistics.risk);
  const auto reach = [](const Equation::Term& term) {
    return std::pow(term.coefficient * (term.high - term.low), 2);
  };
  double total = 0;
  for (const Equation::Term& term : tree.equations[leaf].terms) total += reach(term);
  if (!std::isnormal(total)) return;
  for (const Equation::Term& term : tree.equations[leaf].terms)
    by_feature[term.feature] += gain * (reach(term) / total);
}

std::vector<double> importances_of(const Tree& tree, const NodeLists& nodes, std::size_t features) {
  const auto total = [&](std::uint32_t node) { return tree.statistics[node].impurity * tree.cover[node]; };
  std::vector<double> by_feature(features, 0);
  for (const std::uint32_t node : nodes.splits) {
    double gain = total(node);
    for (const std::uint32_t child : Children{tree.nodes[node]}) gain -= total(child);
    add_gain(tree, node, std::max(0.0, gain), by_feature);
  }
  if (!tree.equations.empty()) {
    for (const std::uint32_t leaf : nodes.leaves) add_equation_gain(tree, leaf, by_feature);
  }
  return as_shares(std::move(by_feature));
}

void record_figures(Model& model, const Tree& tree) {
  const NodeLists nodes(tree);
  model.record.importances = importances_of(tree, nodes, model.schema.features.size());
  model.record.figures = training_figures(model, tree, nodes.leaves);
}

void keep_tree(Model& model, Tree tree) {
  model.record.pruning->alpha.reset();
  model.record.pruning->full_tree.reset();
  model.trees.clear();
  model.trees.push_back(std::move(tree));
}

const Pruning& pruning_of(const Model& model) {
  if (model.parameters.learner != Learner::tree)
    fail(ErrorKind::usage, "only a single tree can be pruned, not an ensemble");
  if (!model.record.pruning)
    fail(ErrorKind::usage, "this tree has no pruning path, as it was not grown by Hornbeam");
  return *model.record.pruning;
}

}  // namespace

Figure figure_of_loss(const Model& model, PruneLoss class_loss, Sample sample, double loss) {
  const auto figure = [sample](std::string_view name, double value) {
    return Figure{std::string(name), sample, value};
  };
  if (model.schema.task == Task::classification) {
    if (class_loss == PruneLoss::error) return figure(metric::kErrorRate, loss);
    if (class_loss == PruneLoss::deviance) return figure(metric::kLogLoss, loss / 2);
    return figure(metric::kBrier, model.schema.classes.size() == 2 ? loss / 2 : loss);
  }
  const Criterion criterion = model.parameters.effective_criterion();
  if (criterion == Criterion::poisson) return figure(metric::kPoissonDeviance, loss);
  return criterion == Criterion::absolute_error ? figure(metric::kMae, loss)
                                                : figure(metric::kRmse, std::sqrt(loss));
}

Tree full_tree_of(const Model& model) { return pruning_of(model).full_tree.value_or(model.trees.front()); }

std::string pruning_metric(const Model& model) {
  const Parameters& parameters = model.parameters;
  if (model.schema.task == Task::classification) {
    if (parameters.prune_loss == PruneLoss::brier) {
      return model.schema.classes.size() == 2 ? "Brier score over both classes" : std::string(metric::kBrier);
    }
    return std::string(parameters.prune_loss == PruneLoss::error ? metric::kErrorRate : metric::kDeviance);
  }
  if (parameters.effective_criterion() == Criterion::poisson) return std::string(metric::kPoissonDeviance);
  return parameters.criterion == Criterion::absolute_error ? "mean absolute error" : "mean squared error";
}

void record_pruning(Parameters& parameters, Prune method, std::optional<double> alpha) {
  const Parameters defaults(parameters.learner, parameters.task);
  parameters.prune = method;
  parameters.ccp_alpha = alpha;
  parameters.select = defaults.select;
  parameters.cv = defaults.cv;
  parameters.validation_fraction.reset();
}

void adopt_tree(Model& model, Tree tree) {
  record_figures(model, tree);
  keep_tree(model, std::move(tree));
}

void adopt_full_tree(Model& model, Tree full, Executor& executor) {
  constexpr std::size_t kFewestNodesForThreads = 4096;
  // The path writes only the nodes' λ, which the figures do not read.
  const auto work = [&](std::size_t task, std::size_t /*thread*/) {
    if (task == 0) model.record.pruning->path = pruning_path(full);
    if (task == 1) record_figures(model, full);
  };
  if (full.nodes.size() >= kFewestNodesForThreads) {
    executor.for_each(2, work);
  } else {
    for (const std::size_t task : {0, 1}) work(task, 0);
  }
  keep_tree(model, std::move(full));
}

void adopt_subtree(Model& model, Tree full, Tree pruned) {
  adopt_tree(model, std::move(pruned));
  if (model.trees.front().nodes.size() < full.nodes.size()) model.record.pruning->full_tree = std::move(full);
}

void adopt_subtree_at(Model& model, Tree full, double alpha) {
  Tree pruned = cut_back(
      full, [&](std::uint32_t node) { return collapses_at(full.statistics[node].collapse_alpha, alpha); });
  adopt_subtree(model, std::move(full), std::move(pruned));
  Pruning& pruning = *model.record.pruning;
  pruning.alpha = alpha;
  const auto after = std::ranges::partition_point(
      pruning.path, [&](const PruningStep& step) { return collapses_at(step.alpha, alpha); });
  if (after == pruning.path.begin() || std::isnan(after[-1].cv_loss)) return;
  model.record.figures.push_back(
      figure_of_loss(model, model.parameters.prune_loss, Sample::cross_validated, after[-1].cv_loss));
}

Model prune_to_alpha(const Model& tree, double alpha) {
  if (std::isnan(alpha) || alpha < 0) fail(ErrorKind::usage, "ccp_alpha is {}, but must be 0 or more", alpha);
  Tree full = full_tree_of(tree);
  Model pruned = tree;
  adopt_subtree_at(pruned, std::move(full), alpha);
  // A setting cannot be infinite.
  record_pruning(pruned.parameters, Prune::cv, std::min(alpha, std::numeric_limits<double>::max()));
  return pruned;
}

Model prune_to_leaves(const Model& tree, std::uint32_t leaves) {
  if (leaves == 0) fail(ErrorKind::usage, "the number of leaves must be 1 or more");
  const std::vector<PruningStep>& path = pruning_of(tree).path;
  const auto smaller =
      std::ranges::partition_point(path, [&](const PruningStep& step) { return step.leaves >= leaves; });
  if (smaller != path.begin()) return prune_to_alpha(tree, smaller[-1].alpha);
  Model whole = tree;
  adopt_tree(whole, full_tree_of(tree));
  record_pruning(whole.parameters, Prune::none);
  return whole;
}

}  // namespace hornbeam
