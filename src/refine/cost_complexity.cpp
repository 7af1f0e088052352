#include "refine/cost_complexity.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "base/huge_pages.h"
#include "model/node_lists.h"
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
  explicit BundleHeaps(std::size_t nodes) : bundles_(large_vector<Bundle>(nodes)) {}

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
  double gain = tree.statistics[node].risk;
  for (const std::uint32_t child : Children{tree.nodes[node]}) gain -= tree.statistics[child].risk;
  return std::abs(gain) <= 1e-12 * tree.statistics[node].risk ? 0 : gain;
}

}  // namespace

// Working upwards, a node's bundle takes in every bundle below that is stronger than itself: those would
// outlast it, but cannot. Each bundle is taken in at most once, so the whole costs n log n.
void find_collapse_alphas(Tree& tree) {
  const std::vector<std::uint32_t> splits = NodeLists(tree).splits;
  BundleHeaps bundles(tree.nodes.size());
  for (const std::uint32_t node : std::views::reverse(splits)) {
    const Node& split = tree.nodes[node];
    std::uint32_t below = Bundle::kNone;
    for (const std::uint32_t child : Children{split}) {
      below = bundles.merge(below, tree.nodes[child].is_leaf() ? Bundle::kNone : child);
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
  const auto own_alpha = [&](std::uint32_t node) {
    return std::max(0.0, bundles[node].alpha) / tree.cover[0];
  };
  tree.statistics[0].collapse_alpha = own_alpha(0);
  for (const std::uint32_t node : splits) {
    for (const std::uint32_t child : Children{tree.nodes[node]}) {
      tree.statistics[child].collapse_alpha =
          std::min(own_alpha(child), tree.statistics[node].collapse_alpha);
    }
  }
}

std::vector<PruningStep> pruning_path(Tree& tree) {
  const NodeLists nodes(tree);
  const double per_weight = 1 / tree.cover[0];
  PruningStep step{.leaves = static_cast<std::uint32_t>(nodes.leaves.size())};
  for (const std::uint32_t leaf : nodes.leaves) step.training_loss += tree.statistics[leaf].risk * per_weight;
  // Whatever the steps need of the tree is read in the nodes' order, which is the cache's.
  auto by_alpha = large_vector<hwy::uint128_t>(nodes.splits.size());
  auto undone = large_vector<std::pair<double, std::uint32_t>>(nodes.splits.size());  // loss and leaves
  for (std::size_t i = 0; i < nodes.splits.size(); ++i) {
    const std::uint32_t node = nodes.splits[i];
    by_alpha[i] = {.lo = i, .hi = std::bit_cast<std::uint64_t>(tree.statistics[node].collapse_alpha)};
    undone[i] = {gain_of_split(tree, node) * per_weight, tree.nodes[node].child_count() - 1};
  }
  hwy::VQSort(by_alpha.data(), by_alpha.size(), hwy::SortAscending());
  std::vector<PruningStep> path;
  reserve_large(path, by_alpha.size() + 1);
  for (const hwy::uint128_t& split : by_alpha) {
    const auto alpha = std::bit_cast<double>(split.hi);
    if (!collapses_at(alpha, step.alpha)) {
      path.push_back(step);
      step.alpha = alpha;
    }
    if (alpha != step.alpha) tree.statistics[nodes.splits[split.lo]].collapse_alpha = step.alpha;
    step.training_loss += undone[split.lo].first;
    step.leaves -= undone[split.lo].second;
  }
  path.push_back(step);
  return path;
}

bool collapses_at(double collapse_alpha, double alpha) { return !beats(collapse_alpha, alpha); }

}  // namespace hornbeam
