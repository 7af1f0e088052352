#include "refine/node_values.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>
#include <span>

#include "base/huge_pages.h"
#include "criterion/absolute_error.h"
#include "criterion/class_tallies.h"
#include "loss/deviance.h"
#include "model/node_lists.h"

namespace hornbeam {
namespace {

// Of a regression node's rows. For Poisson the values are rates and the weight is exposure.
struct Moments {
  double weight = 0;
  double mean = 0;
  double squares = 0;  // about the mean

  // Updating the mean, rather than dividing a sum, keeps equal values exactly as they are.
  void add(const Moments& other) {
    const double step = other.mean - mean;
    const double share = other.weight / (weight + other.weight);
    squares += other.squares + step * step * share * weight;
    mean += step * share;
    weight += other.weight;
  }
};

Moments moments_of(const NodeRows& rows) {
  Moments moments{rows.weight(0), rows.values[0]};
  for (std::size_t i = 1; i < rows.size; ++i) moments.add({rows.weight(i), rows.values[i]});
  return moments;
}

double overall_rate_of(const NodeRows& rows, const Estimation& estimation) {
  return estimation.score == Score::poisson ? moments_of(rows).mean : 0;
}

// rpart's formula: a prior of 1 / shrink² events at the overall rate.
double shrunken_rate(const Moments& node, double overall_rate, double shrink) {
  if (shrink == 0 || overall_rate == 0) return node.mean;
  const double prior_events = 1 / (shrink * shrink);
  return (node.mean * node.weight + prior_events) / (node.weight + prior_events / overall_rate);
}

void add_class_weights(const NodeRows& rows, std::span<double> weights) {
  for (std::size_t i = 0; i < rows.size; ++i)
    weights[static_cast<std::size_t>(rows.values[i])] += rows.weight(i);
}

// Calls leaf(node) or merge(node, child) for every node, children before parents.
template <class Leaf, class Merge>
void bottom_up(const Tree& tree, const Leaf& leaf, const Merge& merge) {
  const NodeLists nodes(tree);
  for (const std::uint32_t node : nodes.leaves) leaf(node);
  for (const std::uint32_t node : std::views::reverse(nodes.splits)) {
    for (const std::uint32_t child : Children{tree.nodes[node]}) merge(node, child);
  }
}

void describe_classes(ExactTree& grown, const Estimation& estimation) {
  Tree& tree = grown.tree;
  const auto weights = [&](std::size_t node) {
    return std::span(tree.values).subspan(node * tree.width, tree.width);
  };
  bottom_up(
      tree, [&](std::uint32_t node) { add_class_weights(grown.rows_of(node), weights(node)); },
      [&](std::uint32_t node, std::uint32_t child) {
        std::ranges::transform(weights(node), weights(child), weights(node).begin(), std::plus());
      });
  std::vector<double> present(tree.width + 1);
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    const double total = std::accumulate(weights(node).begin(), weights(node).end(), 0.0);
    std::size_t count = 0;
    for (const double weight : weights(node)) {
      present[count] = weight;
      count += weight > 0 ? 1 : 0;
    }
    for (double& weight : weights(node)) weight /= total;
    if (count < 2) continue;
    const auto impurity = [&](Score score) { return total_impurity(score, {present.data(), count}); };
    NodeStatistics& statistics = tree.statistics[node];
    statistics.impurity = impurity(estimation.score) / tree.cover[node];
    statistics.deviance = 2 * std::numbers::ln2 * impurity(Score::entropy);
    statistics.risk =
        estimation.class_loss == PruneLoss::deviance
            ? statistics.deviance
            : impurity(estimation.class_loss == PruneLoss::brier ? Score::gini : Score::misclassification);
  }
}

std::vector<Moments> moments_by_node(const ExactTree& grown) {
  auto moments = large_vector<Moments>(grown.tree.nodes.size());
  bottom_up(
      grown.tree, [&](std::uint32_t node) { moments[node] = moments_of(grown.rows_of(node)); },
      [&](std::uint32_t node, std::uint32_t child) { moments[node].add(moments[child]); });
  return moments;
}

void describe_numbers(ExactTree& grown, Score score) {
  Tree& tree = grown.tree;
  const std::vector<Moments> moments = moments_by_node(grown);
  ValueOrder order;
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    NodeStatistics& statistics = tree.statistics[node];
    tree.values[node] = moments[node].mean;
    statistics.risk = statistics.deviance = moments[node].squares;
    if (score == Score::absolute_error) {
      order.assign(grown.rows_of(node));
      tree.values[node] = order.median;
      statistics.risk = order.total_cost;
      statistics.deviance += moments[node].weight * std::pow(order.median - moments[node].mean, 2);
    }
    statistics.impurity = statistics.risk / tree.cover[node];
  }
}

// The deviance of a set of rows about any rate is that about their own, plus what this adds.
double deviance_from(const Moments& rows, double rate) {
  return rows.weight * poisson_deviance(rows.mean, rate);
}

void describe_rates(ExactTree& grown, double overall_rate, double shrink) {
  Tree& tree = grown.tree;
  const std::vector<Moments> moments = moments_by_node(grown);
  std::vector<double> deviances(tree.nodes.size(), 0);
  const auto of_leaf = [&](std::uint32_t node) {
    const NodeRows rows = grown.rows_of(node);
    for (std::size_t i = 0; i < rows.size; ++i) {
      deviances[node] += deviance_from({rows.weight(i), rows.values[i]}, moments[node].mean);
    }
  };
  bottom_up(tree, of_leaf, [&](std::uint32_t node, std::uint32_t child) {
    deviances[node] += deviances[child] + deviance_from(moments[child], moments[node].mean);
  });
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    NodeStatistics& statistics = tree.statistics[node];
    tree.values[node] = shrunken_rate(moments[node], overall_rate, shrink);
    statistics.exposure = moments[node].weight;
    statistics.impurity = std::max(0.0, deviances[node]) / tree.cover[node];
    statistics.deviance = std::max(0.0, deviances[node] + deviance_from(moments[node], tree.values[node]));
    statistics.risk = statistics.deviance;
  }
}

void fill_covers(ExactTree& grown, const Estimation& estimation) {
  std::vector<double>& cover = grown.tree.cover;
  cover.assign(grown.tree.nodes.size(), 0);
  bottom_up(
      grown.tree, [&](std::uint32_t node) { cover[node] = cover_of(grown.rows_of(node), estimation); },
      [&](std::uint32_t node, std::uint32_t child) { cover[node] += cover[child]; });
}

Tree describe_part(ExactTree grown, const Estimation& estimation, double overall_rate) {
  Tree& tree = grown.tree;
  tree.width = estimation.width();
  tree.values = large_vector<double>(tree.nodes.size() * tree.width);
  tree.statistics = large_vector<NodeStatistics>(tree.nodes.size());
  for (std::uint32_t node = 0; node < tree.nodes.size(); ++node) {
    tree.statistics[node].rows = grown.places[node].end - grown.places[node].begin;
    tree.statistics[node].margin = grown.places[node].margin;
  }
  const NodeLists nodes(tree);
  for (const std::uint32_t leaf : nodes.leaves) tree.nodes[leaf] = Node::leaf(leaf);
  fill_covers(grown, estimation);
  if (is_for_classes(estimation.score)) {
    describe_classes(grown, estimation);
  } else if (estimation.score == Score::poisson) {
    describe_rates(grown, overall_rate, estimation.shrink);
  } else {
    describe_numbers(grown, estimation.score);
  }
  return std::move(tree);
}

void estimate_class_leaves(ExactTree& grown, bool one_vote) {
  Tree& tree = grown.tree;
  constexpr std::uint32_t kNotYet = ~0U;
  std::vector<std::uint32_t> value_of_class(tree.width, kNotYet);
  std::vector<double> shares(tree.width);
  const auto add_value = [&] {
    tree.values.insert(tree.values.end(), shares.begin(), shares.end());
    return static_cast<std::uint32_t>(tree.values.size() / tree.width - 1);
  };
  const NodeLists nodes(tree);
  for (const std::uint32_t node : nodes.leaves) {
    const NodeRows rows = grown.rows_of(node);
    auto label = static_cast<std::size_t>(rows.values[0]);
    if (std::count(rows.values, rows.values + rows.size, rows.values[0]) <
        std::ssize(std::span(rows.values, rows.size))) {
      std::ranges::fill(shares, 0);
      add_class_weights(rows, shares);
      for (double& share : shares) share /= tree.cover[node];
      if (!one_vote) {
        tree.nodes[node] = Node::leaf(add_value());
        continue;
      }
      label = static_cast<std::size_t>(std::ranges::max_element(shares) - shares.begin());
    }
    if (value_of_class[label] == kNotYet) {
      std::ranges::fill(shares, 0);
      shares[label] = 1;
      value_of_class[label] = add_value();
    }
    tree.nodes[node] = Node::leaf(value_of_class[label]);
  }
}

void keep_samples(const NodeRows& rows, Tree& tree) {
  if (tree.sample_starts.empty()) tree.sample_starts.push_back(0);
  for (std::size_t i = 0; i < rows.size; ++i)
    tree.samples.insert(tree.samples.end(), rows.counts[i], rows.values[i]);
  std::sort(tree.samples.begin() + tree.sample_starts.back(), tree.samples.end());
  tree.sample_starts.push_back(static_cast<std::uint32_t>(tree.samples.size()));
}

void estimate_number_leaves(ExactTree& grown, const Estimation& estimation, bool with_samples) {
  Tree& tree = grown.tree;
  const double overall_rate = overall_rate_of(grown.rows, estimation);
  ValueOrder order;
  const NodeLists nodes(tree);
  tree.values.reserve(nodes.leaves.size());
  for (const std::uint32_t node : nodes.leaves) {
    const NodeRows rows = grown.rows_of(node);
    tree.nodes[node] = Node::leaf(static_cast<std::uint32_t>(tree.values.size()));
    if (estimation.score == Score::absolute_error) {
      order.assign(rows);
      tree.values.push_back(order.median);
    } else {
      tree.values.push_back(shrunken_rate(moments_of(rows), overall_rate, estimation.shrink));
    }
    if (with_samples) keep_samples(rows, tree);
  }
}

}  // namespace

double cover_of(const NodeRows& rows, const Estimation& estimation) {
  double cover = 0;
  for (std::size_t i = 0; i < rows.size; ++i) {
    if (estimation.score != Score::poisson) {
      cover += rows.weight(i);
    } else {
      cover += rows.counts[i] * (estimation.row_weights != nullptr ? estimation.row_weights[rows.ids[i]] : 1);
    }
  }
  return cover;
}

Describer describer_for(const NodeRows& rows, const Estimation& estimation) {
  return [estimation, overall_rate = overall_rate_of(rows, estimation)](ExactTree part) {
    return describe_part(std::move(part), estimation, overall_rate);
  };
}

Tree describe_nodes(ExactTree grown, const Estimation& estimation) {
  const Describer describe = describer_for(grown.rows, estimation);
  return describe(std::move(grown));
}

Tree estimate_leaves(ExactTree grown, const Estimation& estimation, const LeafOptions& options) {
  Tree& tree = grown.tree;
  tree.width = estimation.width();
  fill_covers(grown, estimation);
  if (is_for_classes(estimation.score)) {
    estimate_class_leaves(grown, options.one_vote);
  } else {
    estimate_number_leaves(grown, estimation, options.keep_samples);
  }
  // A forest keeps hundreds of these.
  tree.nodes.shrink_to_fit();
  tree.cover.shrink_to_fit();
  tree.values.shrink_to_fit();
  tree.levels.shrink_to_fit();
  return std::move(tree);
}

}  // namespace hornbeam
