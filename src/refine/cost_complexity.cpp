#include "refine/cost_complexity.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <ranges>
#include <span>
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
  std::uint32_t added_leaves = 0;  // 0 once another bundle has taken this one in
  std::uint32_t node = 0;
  std::uint32_t first_weaker = kNone;
  std::uint32_t sibling = kNone;

  bool is_stronger_than(const Bundle& other) const {
    return gain * other.added_leaves > other.gain * added_leaves;
  }
};

// Pairing heaps of bundles, the strongest on top, which merge in constant time.
class BundleHeaps {
 public:
  explicit BundleHeaps(const Tree& tree) : bundles_(large_vector<Bundle>(tree.nodes.size() / 2)) {}

  // Every split has two children or more, so no two share a place.
  static std::uint32_t place_of(const Node& node) {
    return node.is_leaf() ? Bundle::kNone : (node.first_child() - 1) / 2;
  }
  Bundle& operator[](std::uint32_t place) { return bundles_[place]; }
  std::span<const Bundle> all() const { return bundles_; }

  std::uint32_t merge(std::uint32_t a, std::uint32_t b) {
    if (a == Bundle::kNone || b == Bundle::kNone) return std::min(a, b);
    if (bundles_[b].is_stronger_than(bundles_[a])) std::swap(a, b);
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

double alpha_of(const Bundle& bundle, const Tree& tree) {
  return std::max(0.0, bundle.gain) / (bundle.added_leaves * tree.cover[0]);
}

// Working upwards, a node's bundle takes in every bundle below that is stronger than itself: those would
// outlast it, but cannot. Each bundle is taken in at most once, so the whole costs n log n. A node gets its
// bundle's λ, or infinity if it goes only with a node above it.
BundleHeaps bundle_splits(Tree& tree, std::span<const std::uint32_t> splits) {
  BundleHeaps bundles(tree);
  for (const std::uint32_t node : std::views::reverse(splits)) {
    const Node& split = tree.nodes[node];
    std::uint32_t below = Bundle::kNone;
    for (const std::uint32_t child : Children{split})
      below = bundles.merge(below, BundleHeaps::place_of(tree.nodes[child]));
    Bundle bundle{gain_of_split(tree, node), split.child_count() - 1, node};
    while (below != Bundle::kNone && bundles[below].is_stronger_than(bundle)) {
      Bundle& taken = bundles[std::exchange(below, bundles.without_top(below))];
      bundle.gain += taken.gain;
      bundle.added_leaves += std::exchange(taken.added_leaves, 0);
      tree.statistics[taken.node].collapse_alpha = std::numeric_limits<double>::infinity();
    }
    bundle.first_weaker = below;
    if (below != Bundle::kNone) bundles[below].sibling = Bundle::kNone;
    bundles[BundleHeaps::place_of(split)] = bundle;
    tree.statistics[node].collapse_alpha = alpha_of(bundle, tree);
  }
  return bundles;
}

// No node outlasts its parent.
void pass_alphas_down(Tree& tree, std::span<const std::uint32_t> splits) {
  for (const std::uint32_t node : splits) {
    for (const std::uint32_t child : Children{tree.nodes[node]}) {
      double& alpha = tree.statistics[child].collapse_alpha;
      alpha = std::min(alpha, tree.statistics[node].collapse_alpha);
    }
  }
}

// A bundle in the order of collapse: its λ in the high half, and its node and added leaves in the low.
using Collapse = hwy::uint128_t;

// Those that gain nothing are undone in `first` at once.
std::vector<Collapse> collapses_in_order(const BundleHeaps& bundles, const Tree& tree, PruningStep& first) {
  std::vector<Collapse> collapses;
  reserve_large(collapses, bundles.all().size());
  for (const Bundle& bundle : bundles.all()) {
    if (bundle.added_leaves == 0) continue;
    if (bundle.gain <= 0) {
      first.training_loss += bundle.gain / tree.cover[0];
      first.leaves -= bundle.added_leaves;
      continue;
    }
    collapses.push_back({.lo = std::uint64_t{bundle.node} << 32 | bundle.added_leaves,
                         .hi = std::bit_cast<std::uint64_t>(alpha_of(bundle, tree))});
  }
  hwy::VQSort(collapses.data(), collapses.size(), hwy::SortAscending());
  return collapses;
}

}  // namespace

void find_collapse_alphas(Tree& tree) {
  const NodeLists nodes(tree);
  bundle_splits(tree, nodes.splits);
  pass_alphas_down(tree, nodes.splits);
}

std::vector<PruningStep> pruning_path(Tree& tree) {
  const NodeLists nodes(tree);
  PruningStep step{.leaves = static_cast<std::uint32_t>(nodes.leaves.size())};
  for (const std::uint32_t leaf : nodes.leaves) step.training_loss += tree.statistics[leaf].risk;
  step.training_loss /= tree.cover[0];
  const std::vector<Collapse> collapses = collapses_in_order(bundle_splits(tree, nodes.splits), tree, step);
  std::vector<PruningStep> path;
  reserve_large(path, collapses.size() + 1);
  for (const Collapse& collapse : collapses) {
    const auto alpha = std::bit_cast<double>(collapse.hi);
    const auto leaves = static_cast<std::uint32_t>(collapse.lo);
    if (!collapses_at(alpha, step.alpha)) {
      path.push_back(step);
      step.alpha = alpha;
    }
    if (alpha != step.alpha) tree.statistics[collapse.lo >> 32].collapse_alpha = step.alpha;
    step.training_loss += alpha * leaves;
    step.leaves -= leaves;
  }
  path.push_back(step);
  pass_alphas_down(tree, nodes.splits);
  return path;
}

bool collapses_at(double collapse_alpha, double alpha) { return !beats(collapse_alpha, alpha); }

}  // namespace hornbeam
