#include "learn/forest.h"

#include <algorithm>
#include <iterator>
#include <memory>

#include "learn/late_thresholds.h"
#include "learn/out_of_bag.h"
#include "model/importance.h"

namespace hornbeam {
namespace {

struct ForestTree {
  Tree tree;
  FeatureGains gains;
};

// Each thread has its own.
class ForestTreeMaker {
 public:
  ForestTreeMaker(const BaggedRows& bagged, const Parameters& parameters, Executor& executor)
      : bagged_(bagged),
        parameters_(parameters),
        grower_(bagged.set.table, bagged.set.settings(parameters), executor) {}

  ForestTree grow(std::size_t number) {
    const TrainingSet& set = bagged_.set;
    const Estimation estimation = set.estimation(parameters_);
    bagged_.bootstrap.draw(number, draws_);
    ExactTree grown = grow_within_limits(grower_, set.drawn_rows(draws_, store_), parameters_, estimation,
                                         bagged_.bootstrap.key(number));
    ForestTree made;
    std::vector<double> gains(set.table.columns.size(), 0);
    add_gains(grown.tree, grown.gains, gains);
    for (std::uint32_t feature = 0; feature < gains.size(); ++feature) {
      if (gains[feature] > 0) made.gains.emplace_back(feature, gains[feature]);
    }
    made.tree = estimate_leaves(std::move(grown), estimation,
                                {parameters_.voting == Voting::hard, parameters_.quantiles});
    return made;
  }

 private:
  const BaggedRows& bagged_;
  const Parameters& parameters_;
  ExactGrower grower_;
  RowStore store_;
  std::vector<std::uint32_t> draws_;
};

ForestPart grow_range(const BaggedRows& bagged, const Parameters& parameters, TreeRange range,
                      Executor& executor) {
  const std::size_t count = range.end - range.begin;
  ForestPart part{Model(parameters), std::vector<FeatureGains>(count)};
  part.model.trees.resize(count);
  std::vector<std::unique_ptr<ForestTreeMaker>> makers(executor.threads());
  executor.begin_stage("Growing trees", count);
  executor.for_each(count, [&](std::size_t i, std::size_t thread) {
    if (!makers[thread]) makers[thread] = std::make_unique<ForestTreeMaker>(bagged, parameters, executor);
    ForestTree made = makers[thread]->grow(range.begin + i);
    part.model.trees[i] = std::move(made.tree);
    part.gains[i] = std::move(made.gains);
    executor.advance();
  });
  return part;
}

struct GrownForest {
  std::shared_ptr<BaggedRows> bagged;
  std::vector<FeatureGains> gains;  // by tree
};

GrownForest grow_into(Model& model, const Dataset& data, TreeRange range, const Monitor& monitor) {
  Executor executor(model.parameters.n_jobs, monitor);
  auto bagged = std::make_shared<BaggedRows>(
      TrainingSet::prepare(data, model, executor, /*late_thresholds=*/true), model.parameters);
  std::vector<ForestPart> parts;
  parts.push_back(grow_range(*bagged, model.parameters, range, executor));
  std::vector<FeatureGains> gains = parts[0].gains;
  take_trees(std::move(parts), model);
  place_late_thresholds(model.trees, bagged->set.table, data.features, model.schema, executor);
  return {std::move(bagged), std::move(gains)};
}

}  // namespace

void take_trees(std::vector<ForestPart> parts, Model& model) {
  std::vector<double> gains(model.schema.features.size(), 0);
  for (ForestPart& part : parts) {
    for (const FeatureGains& of_tree : part.gains) {
      for (const auto& [feature, gain] : of_tree) gains.at(feature) += gain;
    }
    std::ranges::move(part.model.trees, std::back_inserter(model.trees));
  }
  model.record.importances = as_shares(std::move(gains));
  model.scale = 1 / static_cast<double>(model.trees.size());
}

Fit fit_forest(const Dataset& data, const Parameters& parameters, const FitOptions& options) {
  Model model(parameters);
  GrownForest grown = grow_into(model, data, {0, parameters.n_estimators.count}, options.monitor);
  return {std::move(model), std::move(grown.bagged)};
}

ForestPart grow_forest_part(const Dataset& data, Model model, TreeRange range, const Monitor& monitor) {
  GrownForest grown = grow_into(model, data, range, monitor);
  return {std::move(model), std::move(grown.gains)};
}

Fit join_trees(std::vector<ForestPart> parts, const Dataset& data, const Parameters& parameters,
               const Monitor& monitor) {
  Executor executor(parameters.n_jobs, monitor);
  Model model(parameters);
  const auto bagged =
      std::make_shared<const BaggedRows>(TrainingSet::prepare(data, model, executor), parameters);
  take_trees(std::move(parts), model);
  return {std::move(model), bagged};
}

}  // namespace hornbeam
