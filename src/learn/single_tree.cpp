#include "learn/single_tree.h"

#include <algorithm>
#include <memory>

#include "base/fail.h"
#include "hornbeam/metrics.h"
#include "learn/folds.h"
#include "learn/held_out_pruning.h"
#include "learn/path_validation.h"
#include "learn/training_set.h"
#include "learn/tree_record.h"
#include "refine/cost_complexity.h"
#include "refine/linear_leaves.h"
#include "refine/pessimistic.h"

namespace hornbeam {
namespace {

ExactSettings settings_for(const TrainingSet& set, const Parameters& parameters) {
  if (parameters.leaves == Leaves::constant) return set.settings(parameters);
  RowStore store;
  return on_residuals(set.settings(parameters), set.table, set.targets.values, set.all_rows(store));
}

// Grows full trees, with every node's statistics. Each thread has its own.
class TreeMaker {
 public:
  TreeMaker(const TrainingSet& set, const Parameters& parameters, Executor& executor)
      : set_(set),
        parameters_(parameters),
        executor_(executor),
        grower_(set.table, settings_for(set, parameters), executor) {}

  Tree on_all_rows() { return grow(set_.all_rows(store_)); }
  Tree on(std::span<const std::uint32_t> rows) { return grow(set_.weighted_rows(rows, store_)); }

 private:
  Tree grow(const NodeRows& rows) {
    if (rows.size == 0) fail(ErrorKind::data, "a fold has no row with an exposure above zero to train on");
    return parameters_.leaves == Leaves::linear ? grow_with_equations(rows) : grow_with_values(rows);
  }

  Tree grow_with_values(const NodeRows& rows) {
    const Estimation estimation = set_.estimation(parameters_);
    const Describer describe = describer_for(rows, estimation);
    return grow_within_limits(grower_, rows, parameters_, estimation, parameters_.random_state, describe)
        .tree;
  }

  Tree grow_with_equations(const NodeRows& rows) {
    const Estimation estimation = set_.estimation(parameters_);
    Parameters limits = parameters_;
    // This only spares the growth of nodes that would be cut off anyway; with weights, rows do not tell
    // which.
    if (rows.weights == nullptr)
      limits.min_samples_split = std::max(limits.min_samples_split, fewest_to_split(rows));
    return with_linear_leaves(grow_within_limits(grower_, rows, limits, estimation, limits.random_state),
                              set_.table, set_.targets.values, executor_);
  }

  const TrainingSet& set_;
  const Parameters& parameters_;
  Executor& executor_;
  ExactGrower grower_;
  RowStore store_;
};

void prune_by_cross_validation(Model& model, const TrainingSet& set, std::span<const Fold> folds,
                               Executor& executor) {
  const Parameters& parameters = model.parameters;
  std::vector<PruningStep>& path = model.record.pruning->path;
  std::vector<std::unique_ptr<TreeMaker>> makers(executor.threads());
  std::vector<FoldLosses> losses(folds.size());
  executor.begin_stage("Growing and cross-validating", folds.size() + 1);
  Tree full = TreeMaker(set, parameters, executor).on_all_rows();
  path = pruning_path(full);
  executor.advance();
  executor.for_each(folds.size(), [&](std::size_t fold, std::size_t thread) {
    if (!makers[thread]) makers[thread] = std::make_unique<TreeMaker>(set, parameters, executor);
    Tree tree = makers[thread]->on(folds[fold].train);
    find_collapse_alphas(tree);
    losses[fold] = score_fold(tree, set, set.estimation(parameters), folds[fold].test);
    executor.advance();
  });
  const std::vector<double> error_rates = pool_folds(losses, path);
  const std::size_t step = choose_step(path, parameters.select);
  adopt_subtree_at(model, std::move(full), path[step].alpha);
  if (parameters.task == Task::classification && parameters.prune_loss != PruneLoss::error) {
    auto& figures = model.record.figures;
    figures.insert(figures.end() - 1,
                   {std::string(metric::kErrorRate), Sample::cross_validated, error_rates[step]});
  }
}

void grow_and_prune_on_held_out_rows(Model& model, const TrainingSet& set, const FitOptions& options,
                                     Executor& executor) {
  constexpr double kDefaultShare = 0.25;
  const Parameters& parameters = model.parameters;
  std::optional<TrainingSet> given;
  Fold fold;
  if (options.validation) {
    given = TrainingSet::seen_by(model, *options.validation, model.record.notices, executor);
  } else {
    fold = hold_out(set.targets, parameters.task, parameters.validation_fraction.value_or(kDefaultShare),
                    parameters.random_state);
  }
  TreeMaker maker(set, parameters, executor);
  Tree full = given ? maker.on_all_rows() : maker.on(fold.train);
  model.record.pruning->path = pruning_path(full);
  RowStore store;
  const NodeRows rows = given ? given->all_rows(store) : set.weighted_rows(fold.test, store);
  prune_on_held_out_rows(model, std::move(full), given ? *given : set, {rows.ids, rows.size},
                         parameters.prune);
}

}  // namespace

Model fit_tree(const Dataset& data, const Parameters& parameters, const FitOptions& options) {
  Executor executor(parameters.n_jobs, options.monitor);
  Model model(parameters);
  const TrainingSet set = TrainingSet::prepare(data, model, executor);
  model.record.pruning = Pruning{.metric = pruning_metric(model)};
  if (parameters.prune == Prune::cv && !parameters.ccp_alpha && model.record.rows > 1) {
    check_folds(options.folds, set.targets);
    const std::vector<Fold> random_folds =
        options.folds.empty()
            ? make_folds(set.targets, parameters.task, parameters.cv, parameters.random_state)
            : std::vector<Fold>();
    prune_by_cross_validation(model, set, options.folds.empty() ? random_folds : options.folds, executor);
    return model;
  }
  executor.begin_stage("Growing the tree", 1);
  if (parameters.takes_validation() && (options.validation || model.record.rows > 1)) {
    grow_and_prune_on_held_out_rows(model, set, options, executor);
    return model;
  }
  Tree full = TreeMaker(set, parameters, executor).on_all_rows();
  if (!parameters.ccp_alpha && parameters.prune != Prune::pessimistic) {
    adopt_full_tree(model, std::move(full), executor);
    return model;
  }
  model.record.pruning->path = pruning_path(full);
  if (parameters.ccp_alpha) {
    adopt_subtree_at(model, std::move(full), *parameters.ccp_alpha);
  } else {
    Tree pruned = prune_pessimistically(full);
    adopt_subtree(model, std::move(full), std::move(pruned));
  }
  return model;
}

}  // namespace hornbeam
