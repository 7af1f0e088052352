#include "refine/cost_complexity.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "split/cut.h"

namespace hornbeam {
namespace {

// A node's bundle is the splits that come into the tree with it as λ falls: its own, and those below that are
// only worth having with it.
struct Bundle {
  static constexpr std::uint32_t kNone = ~0U;
  double gain = 0;
  double alpha = 0;  // gain for each added leaf
  std::uint32_t added_leaves = 0;
  std::uint32_t first_weaker = kNone;
  std::uint32_t sibling = kNone;
};

// Pairing heaps of bundles, the strongest on top, which merge in constant time.
class BundleHeaps {
 public:
  explicit BundleHeaps(std::size_t nodes) : bundles_(nodes) {}

  Bundle& operator[](std::uint32_t node) { return bundles_[node]; }

  std::uint32_t merge(std::uint32_t a, std::uint32_t b) {
    if (a == Bundle::kNone || b == Bundle::kNone) return std::min(a, b);
    if (bundles_[a].alpha < bundles_[b].alpha) std::swap(a, b);
    bundles_[b].sibling = std::exchange(bundles_[a].first_weaker, b);
    return a;
  }

  std::uint32_t without_top(std::uint32_t top) {
    std::uint32_t pairs = Bundle::kNone;
    for (std::uint32_t next = bundles_[top].first_weaker; next != Bundle::kNone;) {
      const std::uint32_t a = next;
      const std::uint32_t b = bundles_[a].sibling;
      next = b == Bundle::kNone ? b : bundles_[b].sibling;
      const std::uint32_t pair = merge(a, b);
      bundles_[pair].sibling = std::exchange(pairs, pair);
    }
    std::uint32_t rest = Bundle::kNone;
    while (pairs != Bundle::kNone) rest = merge(rest, std::exchange(pairs, bundles_[pairs].sibling));
    return rest;
  }

 private:
  std::vector<Bundle> bundles_;
};

double gain_of_split(const Tree& tree, std::uint32_t node) {
  const Node& split = tree.nodes[node];
  double gain = tree.statistics[node].risk;
  for (std::uint32_t child = 0; child < split.child_count(); ++child)
    gain -= tree.statistics[split.first_child() + child].risk;
  return std::abs(gain) <= 1e-12 * tree.statistics[node].risk ? 0 : gain;
}

}  // namespace

// Working upwards, a node's bundle takes in every bundle below that is stronger than itself: those would
// outlast it, but cannot. Each bundle is taken in at most once, so the whole costs n log n.
void find_collapse_alphas(Tree& tree) {
  const auto size = static_cast<std::uint32_t>(tree.nodes.size());
  BundleHeaps bundles(size);
  for (std::uint32_t node = size; node-- > 0;) {
    const Node& split = tree.nodes[node];
    if (split.is_leaf()) continue;
    std::uint32_t below = Bundle::kNone;
    for (std::uint32_t child = split.first_child(); child < split.first_child() + split.child_count();
         ++child) {
      if (!tree.nodes[child].is_leaf()) below = bundles.merge(below, child);
    }
    Bundle& bundle = bundles[node];
    bundle.gain = gain_of_split(tree, node);
    bundle.added_leaves = split.child_count() - 1;
    for (; below != Bundle::kNone && bundles[below].alpha * bundle.added_leaves > bundle.gain;
         below = bundles.without_top(below)) {
      bundle.gain += bundles[below].gain;
      bundle.added_leaves += bundles[below].added_leaves;
    }
    bundle.alpha = bundle.gain / bundle.added_leaves;
    bundle.first_weaker = below;
    if (below != Bundle::kNone) bundles[below].sibling = Bundle::kNone;
  }
  for (std::uint32_t node = 0; node < size; ++node) {
    tree.statistics[node].collapse_alpha = std::max(0.0, bundles[node].alpha / tree.cover[0]);
  }
  for (std::uint32_t node = 0; node < size; ++node) {
    for (std::uint32_t child = 0; child < tree.nodes[node].child_count(); ++child) {
      double& alpha = tree.statistics[tree.nodes[node].first_child() + child].collapse_alpha;
      alpha = std::min(alpha, tree.statistics[node].collapse_alpha);
    }
  }
}

std::vector<PruningStep> pruning_path(Tree& tree) {
  std::vector<hwy::uint128_t> splits;
  splits.reserve(tree.nodes.size() / 2);
  PruningStep step;
  for (std::uint32_t node = 0; node < tree.nodes.size(); ++node) {
    const NodeStatistics& statistics = tree.statistics[node];
    if (tree.nodes[node].is_leaf()) {
      ++step.leaves;
      step.training_loss += statistics.risk / tree.cover[0];
    } else {
      splits.push_back({.lo = node, .hi = std::bit_cast<std::uint64_t>(statistics.collapse_alpha)});
    }
  }
  hwy::VQSort(splits.data(), splits.size(), hwy::SortAscending());
  std::vector<PruningStep> path;
  for (const hwy::uint128_t& split : splits) {
    const auto node = static_cast<std::uint32_t>(split.lo);
    double& alpha = tree.statistics[node].collapse_alpha;
    if (!collapses_at(alpha, step.alpha)) {
      path.push_back(step);
      step.alpha = alpha;
    }
    alpha = step.alpha;
    step.leaves -= tree.nodes[node].child_count() - 1;
    step.training_loss += gain_of_split(tree, node) / tree.cover[0];
  }
  path.push_back(step);
  return path;
}

bool collapses_at(double collapse_alpha, double alpha) { return !beats(collapse_alpha, alpha); }

}  // namespace hornbeam
