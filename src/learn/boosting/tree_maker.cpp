#include "learn/boosting/tree_maker.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "grow/exact_grower.h"
#include "learn/boosting/routing.h"
#include "learn/limits.h"
#include "split/histogram/histogram_splitter.h"

namespace hornbeam {
namespace {

class HistogramMaker final : public TreeMaker {
 public:
  HistogramMaker(const BoostingProblem& problem, const TreeRules& rules, PackedRows& packed, Member& member,
                 IndexRange shard, std::uint16_t* leaf_of_row)
      : splitter_(*problem.binned, rules.search, packed, member, shard, leaf_of_row),
        limits_(rules.limits),
        executor_(problem.executor) {}

  GrownTree grow(const Gradients& gradients, std::uint64_t key) override {
    return hornbeam::grow(splitter_, splitter_.start(gradients, key), limits_, executor_);
  }
  void finish(Tree& tree) override { splitter_.finish(tree); }

 private:
  HistogramSplitter splitter_;
  const GrowthLimits& limits_;
  Executor& executor_;
};

class ExactMaker final : public TreeMaker {
 public:
  ExactMaker(const BoostingProblem& problem, const TreeRules& rules, std::uint16_t* leaf_of_row)
      : problem_(problem),
        rules_(rules),
        grower_(*problem.ranked,
                {.score = Score::newton,
                 .features_per_node = rules.search.features_per_node,
                 .shuffle_features = true,
                 .l2 = rules.search.l2,
                 .min_hessian = rules.search.min_hessian,
                 .directions = rules.search.directions},
                problem.executor),
        leaf_of_row_(leaf_of_row) {}

  GrownTree grow(const Gradients& gradients, std::uint64_t key) override {
    ExactTree grown = grower_.grow(list_rows(gradients), rules_.search.minimums, rules_.limits, key);
    Tree& tree = grown.tree;
    tree.cover.resize(tree.nodes.size());
    for (std::size_t id = 0; id < tree.nodes.size(); ++id) {
      if (!tree.nodes[id].is_leaf()) continue;
      const NodeRows rows = grown.rows_of(id);
      const auto leaf = static_cast<std::uint16_t>(tree.values.size());
      tree.nodes[id] = Node::leaf(leaf);
      tree.values.push_back(0);
      // A lone root counts the rows of other processes too.
      tree.cover[id] = static_cast<double>(id == 0 ? gradients.rows : rows.size);
      for (std::size_t i = 0; i < rows.size; ++i) leaf_of_row_[rows.ids[i]] = leaf;
    }
    return {std::move(tree), std::move(grown.gains)};
  }

  void finish(Tree& tree) override {
    // The splitter knows hessians only, and took the side with more of those for the heavier.
    for (Node& node : tree.nodes) {
      if (node.kind() != NodeKind::threshold || problem_.ranked->columns[node.feature()].has_missing)
        continue;
      const std::uint32_t child = node.first_child();
      node = Node::threshold(node.feature(), node.threshold(),
                             beats(tree.cover[child + 1], tree.cover[child]) ? 1 : 0);
      node.set_first_child(child);
    }
    for (const std::uint32_t row : bystanders_) {
      const std::uint32_t leaf = tree.nodes[tree.find_leaf(RankedRow{*problem_.ranked, row})].index();
      leaf_of_row_[row] = static_cast<std::uint16_t>(leaf);
    }
    route_rows(tree, problem_.tables, {problem_.rows.training, problem_.rows.size()}, leaf_of_row_);
  }

 private:
  NodeRows list_rows(const Gradients& gradients) {
    std::fill_n(leaf_of_row_, problem_.rows.size(), 0);
    bystanders_.clear();
    NodeRows rows = store_.room_for(problem_.rows.training, true);
    rows.size = 0;
    for (std::uint32_t row = 0; row < problem_.rows.training; ++row) {
      if (gradients.weights != nullptr && gradients.weights[row] == 0) {
        bystanders_.push_back(row);
        continue;
      }
      rows.ids[rows.size] = row;
      rows.counts[rows.size] = 1;
      rows.values[rows.size] = gradients.residuals[row];
      rows.weights[rows.size++] = gradients.hessians != nullptr ? gradients.hessians[row] : 1;
    }
    return rows;
  }

  const BoostingProblem& problem_;
  const TreeRules& rules_;
  ExactGrower grower_;
  std::uint16_t* leaf_of_row_;
  RowStore store_;
  std::vector<std::uint32_t> bystanders_;
};

LeafMinimums minimums_for(const BoostingProblem& problem, double total_weight) {
  const LeafMinimums minimums = leaf_minimums(problem.parameters, total_weight, problem.plan.min_leaf_rows);
  if (!problem.rows.weighted) return {std::max(minimums.rows, std::ceil(minimums.weight)), 0};
  const bool hessians_are_weights =
      problem.objective.link() == Link::identity || problem.parameters.step == Step::gradient;
  if (minimums.weight > 0 && !problem.parameters.max_bins && !hessians_are_weights) {
    fail(ErrorKind::usage, "with weights and max_bins=None, min_weight_fraction_leaf needs step=gradient");
  }
  return minimums;
}

}  // namespace

TreeRules tree_rules(const BoostingProblem& problem, const TreeStyle& style, double total_weight) {
  const BoostingPlan& plan = problem.plan;
  const double tree_weight = total_weight * style.subsample;
  const LeafMinimums minimums = minimums_for(problem, tree_weight);
  GrowthLimits limits = growth_limits(problem.parameters, tree_weight, minimums);
  limits.max_leaves = style.max_leaves;
  // Where no feature could be binned, the exact splitter only stands in to make bare roots.
  if (problem.parameters.max_bins && !problem.binned) limits.max_depth = 0;
  const std::size_t features = problem.tables[0].schema().features.size();
  return {limits,
          {.minimums = minimums,
           .l2 = plan.l2,
           .min_hessian = plan.min_hessian,
           .negligible_gain = plan.negligible_gain,
           .features_per_node =
               resolve_amount(problem.parameters.max_features, features, style.feature_share, "max_features"),
           .directions = problem.directions,
           .level_rules = style.level_rules,
           .random_cut_share = style.random_cut_share,
           .max_depth = limits.max_depth,
           .max_leaves = limits.max_leaves,
           .min_rows_to_split = limits.min_rows_to_split}};
}

std::unique_ptr<TreeMaker> make_tree_maker(const BoostingProblem& problem, const TreeRules& rules,
                                           PackedRows& packed, Member& member, IndexRange shard,
                                           std::uint16_t* leaf_of_row) {
  if (!problem.binned) return std::make_unique<ExactMaker>(problem, rules, leaf_of_row);
  return std::make_unique<HistogramMaker>(problem, rules, packed, member, shard, leaf_of_row);
}

}  // namespace hornbeam
