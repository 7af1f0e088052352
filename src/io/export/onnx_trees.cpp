#include "io/export/onnx_trees.h"

#include <map>
#include <utility>

#include "base/fail.h"
#include "io/export/tree_counter.h"

namespace hornbeam::onnx {
namespace {

// Trees that add to the same outputs, as one operator. A group is small, because running it takes a number
// for each row, tree and output.
class Group {
 public:
  explicit Group(const Schema& schema) : schema_(schema) {}

  bool has_room_for(const Tree& tree) const {
    constexpr std::size_t kMaxNumbersPerRow = 128;
    constexpr std::size_t kExactInFloat = 1 << 24;
    if (tree.values.size() / tree.width > kExactInFloat)
      fail(ErrorKind::data, "a tree is too large for ONNX");
    constexpr std::size_t kEnoughNodes = 1 << 20;
    return trees_ == 0 || (ids_.size() < kEnoughNodes &&
                           static_cast<std::size_t>(trees_ + 1) * tree.width <= kMaxNumbersPerRow &&
                           (values_.size() + tree.values.size()) / tree.width <= kExactInFloat);
  }

  void add(const Tree& tree) {
    width_ = tree.width;
    spare_id_ = std::ssize(tree.nodes);
    for (std::uint32_t at = 0; at < tree.nodes.size(); ++at) {
      const Node& node = tree.nodes[at];
      if (node.is_leaf()) {
        add_leaf(at, std::ssize(values_) / width_ + node.index());
      } else if (node.kind() == NodeKind::threshold) {
        add_node(at, "BRANCH_LEQ", column_of(node), node.threshold(),
                 {node.first_child(), node.first_child() + 1}, node.missing_child() == 0);
      } else {
        add_level_tests(tree, at);
      }
    }
    values_.insert(values_.end(), tree.values.begin(), tree.values.end());
    ++trees_;
  }

  // Returns rows × width sums.
  std::string finish(Graph& graph, const std::string& rows) const {
    const std::string reached =
        graph.apply("TreeEnsembleRegressor", {rows},
                    {attribute("n_targets", trees_), attribute("nodes_treeids", tree_ids_),
                     attribute("nodes_nodeids", ids_), attribute("nodes_modes", modes_),
                     attribute("nodes_featureids", columns_),
                     tensor_attribute("nodes_values_as_tensor", tensor(thresholds_)),
                     attribute("nodes_truenodeids", if_true_), attribute("nodes_falsenodeids", if_false_),
                     attribute("nodes_missing_value_tracks_true", missing_is_true_),
                     attribute("target_treeids", leaf_tree_ids_), attribute("target_nodeids", leaf_ids_),
                     attribute("target_ids", leaf_tree_ids_), attribute("target_weights", leaf_vectors_)});
    const std::string table = graph.constant(tensor(values_, {std::ssize(values_) / width_, width_}));
    const std::string values = graph.apply("Gather", {table, graph.cast(reached, Type::int64)});
    return graph.apply("ReduceSum", {values, graph.constant(tensor(Integers{1}))},
                       {attribute("keepdims", 0)});
  }

 private:
  std::int64_t column_of(const Node& node) const { return schema_.features[node.feature()].column; }

  void add_node(std::int64_t id, const char* mode, std::int64_t column, double threshold,
                std::pair<std::int64_t, std::int64_t> next, bool missing_is_true = false) {
    tree_ids_.push_back(trees_);
    ids_.push_back(id);
    modes_.emplace_back(mode);
    columns_.push_back(column);
    thresholds_.push_back(threshold);
    if_true_.push_back(next.first);
    if_false_.push_back(next.second);
    missing_is_true_.push_back(missing_is_true ? 1 : 0);
  }

  void add_leaf(std::int64_t id, std::int64_t vector) {
    add_node(id, "LEAF", 0, 0, {0, 0});
    leaf_tree_ids_.push_back(trees_);
    leaf_ids_.push_back(id);
    leaf_vectors_.push_back(static_cast<float>(vector));
  }

  // One test of equality after another. A row that fails them all goes with the missing values.
  void add_level_tests(const Tree& tree, std::uint32_t at) {
    const Node& node = tree.nodes[at];
    const auto listed = tree.levels_of(node);
    std::vector<std::pair<std::uint32_t, std::uint32_t>> tests;
    for (const std::uint32_t level : listed) {
      const std::uint32_t child = tree.child_of_level(node, level);
      if (child != node.missing_child()) tests.emplace_back(level, node.first_child() + child);
    }
    std::int64_t id = at;
    for (const auto& [level, child] : tests) {
      const std::int64_t next =
          level == tests.back().first ? node.first_child() + node.missing_child() : spare_id_++;
      add_node(std::exchange(id, next), "BRANCH_EQ", column_of(node), level + 1.0, {child, next});
    }
  }

  const Schema& schema_;
  std::int64_t trees_ = 0;
  std::int64_t width_ = 1;
  std::int64_t spare_id_ = 0;  // for the nodes that a test of levels adds to its tree
  Integers tree_ids_, ids_, columns_, if_true_, if_false_, missing_is_true_;
  Names modes_;
  std::vector<double> thresholds_;
  Integers leaf_tree_ids_, leaf_ids_;
  std::vector<float> leaf_vectors_;
  std::vector<double> values_;
};

// Puts zeros on both sides of the sums of some outputs.
std::string widen(Graph& graph, const std::string& sums, const Tree& tree, std::size_t outputs) {
  if (tree.width == outputs) return sums;
  const auto after = static_cast<std::int64_t>(outputs - tree.first_output - tree.width);
  return graph.apply("Pad", {sums, graph.constant(tensor(Integers{0, tree.first_output, 0, after}))});
}

}  // namespace

std::string add_trees(Graph& graph, const Model& model, const std::string& rows, const Monitor& monitor) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<const Tree*>> by_outputs;
  for (const Tree& tree : model.trees) by_outputs[{tree.first_output, tree.width}].push_back(&tree);
  // Even a constant must be given once for each row.
  const Tree nothing{.nodes = {Node::leaf(0)}, .values = {0}};
  if (model.trees.empty()) by_outputs[{0, 1}].push_back(&nothing);

  TreeCounter counter(model, monitor);
  std::string total;
  for (const auto& [outputs, trees] : by_outputs) {
    for (std::size_t next = 0; next < trees.size();) {
      Group group(model.schema);
      for (; next < trees.size() && group.has_room_for(*trees[next]); ++next) {
        group.add(*trees[next]);
        counter.count();
      }
      const std::string sums = widen(graph, group.finish(graph, rows), *trees.front(), model.outputs());
      total = total.empty() ? sums : graph.apply("Add", {total, sums});
    }
  }
  return total;
}

}  // namespace hornbeam::onnx
