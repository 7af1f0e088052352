#include "learn/forest.h"

#include <memory>

#include "learn/out_of_bag.h"
#include "model/importance.h"

namespace hornbeam {
namespace {

// A tree with the gains of the features that it uses, which on a wide table are few of all.
struct ForestTree {
  Tree tree;
  std::vector<std::pair<std::uint32_t, double>> gains;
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

}  // namespace

Fit fit_forest(const Dataset& data, const Parameters& parameters, const FitOptions& options) {
  Executor executor(parameters.n_jobs, options.monitor);
  Model model(parameters);
  const auto bagged =
      std::make_shared<const BaggedRows>(TrainingSet::prepare(data, model, executor), parameters);
  std::vector<ForestTree> trees(parameters.n_estimators.count);
  std::vector<std::unique_ptr<ForestTreeMaker>> makers(executor.threads());
  executor.begin_stage("Growing trees", trees.size());
  executor.for_each(trees.size(), [&](std::size_t number, std::size_t thread) {
    if (!makers[thread]) makers[thread] = std::make_unique<ForestTreeMaker>(*bagged, parameters, executor);
    trees[number] = makers[thread]->grow(number);
    executor.advance();
  });
  std::vector<double> gains(model.schema.features.size(), 0);
  for (ForestTree& made : trees) {
    for (const auto& [feature, gain] : made.gains) gains[feature] += gain;
    model.trees.push_back(std::move(made.tree));
  }
  model.record.importances = as_shares(std::move(gains));
  model.scale = 1 / static_cast<double>(trees.size());
  return {std::move(model), bagged};
}

}  // namespace hornbeam
