#include "explain/shap_plan.h"

#include <algorithm>
#include <utility>

namespace hornbeam {
namespace {

// A node matters if some leaf below it is not zero.
std::vector<std::uint8_t> nodes_that_matter(const Tree& tree, std::uint32_t element) {
  std::vector<std::uint8_t> matters(tree.nodes.size());
  for (auto i = static_cast<std::uint32_t>(tree.nodes.size()); i-- > 0;) {
    const Node& node = tree.nodes[i];
    if (node.is_leaf()) matters[i] = tree.value(i)[element] != 0 ? 1 : 0;
    for (std::uint32_t child = 0; child < node.child_count(); ++child)
      matters[i] |= matters[node.first_child() + child];
  }
  return matters;
}

class Planner {
 public:
  Planner(const Schema& schema, std::uint32_t element, ShapPlan& plan)
      : schema_(schema),
        tree_(*plan.part.tree),
        element_(element),
        plan_(plan),
        shares_(branch_shares(tree_)),
        matters_(nodes_that_matter(tree_, element)),
        depth_of_feature_(schema.features.size()) {}

  // Lists the branches, and returns the most features on any path.
  std::size_t list_branches() {
    if (tree_.nodes.front().is_leaf()) return 0;
    plan_.branches.reserve(static_cast<std::size_t>(std::ranges::count(matters_, 1)));
    std::size_t most_features = 0;
    descend(0);
    while (!path_.empty()) {
      Open& open = path_.back();
      const Node& split = tree_.nodes[open.node];
      while (open.next_child < split.child_count() && matters_[split.first_child() + open.next_child] == 0)
        ++open.next_child;
      if (open.next_child == split.child_count()) {
        ascend();
        continue;
      }
      most_features = std::max(most_features, open.features);
      const std::uint32_t node = split.first_child() + open.next_child;
      add_branch(open, node);
      if (!tree_.nodes[node].is_leaf()) descend(node);
    }
    return most_features;
  }

 private:
  // A split whose branches are being listed.
  struct Open {
    std::uint32_t node = 0;
    std::uint32_t branch = 0;  // that leads to it
    std::uint32_t depth_before = 0;
    std::size_t features = 0;  // distinct ones down to here
    std::uint32_t next_child = 0;
    ShapTest test;
    bool begun = false;
  };

  void descend(std::uint32_t node) {
    const auto depth = static_cast<std::uint32_t>(path_.size() + 1);
    const std::uint32_t before = std::exchange(depth_of_feature_[tree_.nodes[node].feature()], depth);
    path_.push_back({node, static_cast<std::uint32_t>(plan_.branches.size()), before,
                     (path_.empty() ? 0 : path_.back().features) + (before == 0 ? 1 : 0)});
    plan_.depth = std::max(plan_.depth, path_.size());
  }

  void ascend() {
    depth_of_feature_[tree_.nodes[path_.back().node].feature()] = path_.back().depth_before;
    const std::uint32_t branch = path_.back().branch;
    path_.pop_back();
    if (branch == 0) return;
    ++plan_.branches.back().closes;
  }

  void add_branch(Open& open, std::uint32_t node) {
    ShapBranch& branch = plan_.branches.emplace_back();
    if (!open.begun) open.test = test_of(tree_.nodes[open.node]);
    branch.test = open.test;
    branch.share = shares_[node];
    branch.child = open.next_child++;
    branch.depth = static_cast<std::uint32_t>(path_.size());
    branch.depth_before = open.depth_before;
    branch.parent = open.branch;
    branch.before = open.depth_before == 0 ? 0 : path_[open.depth_before].branch;
    if (branch.before > 0)
      branch.z_before = plan_.branches[branch.before - 1].z_before * plan_.branches[branch.before - 1].share;
    branch.opens_split = !std::exchange(open.begun, true);
    branch.is_leaf = tree_.nodes[node].is_leaf();
    if (branch.is_leaf) branch.value = tree_.value(node)[element_];
  }

  ShapTest test_of(const Node& split) {
    if (split.kind() != NodeKind::subset) return {split};
    if (split.level_count() == 1) return {split, ShapTest::kOneLevel, tree_.levels_of(split).front()};
    const auto levels = static_cast<std::uint32_t>(schema_.features[split.feature()].levels.size());
    return {split, plan_.part.bits.add(tree_, split, levels).value_or(ShapTest::kNoBits), levels};
  }

  const Schema& schema_;
  const Tree& tree_;
  std::uint32_t element_;
  ShapPlan& plan_;
  std::vector<double> shares_;
  std::vector<std::uint8_t> matters_;
  std::vector<std::uint32_t> depth_of_feature_;
  std::vector<Open> path_;
};

}  // namespace

std::vector<double> branch_shares(const Tree& tree) {
  std::vector<double> shares(tree.nodes.size(), 1);
  for (const Node& node : tree.nodes) {
    const std::uint32_t first = node.first_child();
    const std::uint32_t last = first + node.child_count();
    double total = 0;
    for (std::uint32_t i = first; i < last; ++i) total += tree.cover[i];
    for (std::uint32_t i = first; i < last; ++i)
      shares[i] = total > 0 ? tree.cover[i] / total : 1.0 / (last - first);
  }
  return shares;
}

ShapPlan plan_shap(const Schema& schema, const Tree& tree, std::uint32_t element, std::size_t output) {
  ShapPlan plan{.part = {.tree = &tree, .output = output}};
  ShapPart& part = plan.part;
  part.points = (Planner(schema, element, plan).list_branches() + 1) / 2;
  part.rule = gauss_legendre(part.points);
  part.rule.points.resize(part.points + kShapLanes, 0.5);
  part.rule.weights.resize(part.points + kShapLanes, 0);
  for (const double t : part.rule.points) part.refused_credits.push_back(-1 / (1 - t));
  return plan;
}

}  // namespace hornbeam
