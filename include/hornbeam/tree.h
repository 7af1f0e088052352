// A flat tree. The root is node 0; a node's children are adjacent and come after it, so one backward pass
// visits children before parents and nothing needs to recurse.
//
// The routing rule (`Tree::child`) is written once, here. It takes a row as one double per feature: the
// number or the level's position in the schema, and NaN for a missing value or an unknown level.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hornbeam {

enum class NodeKind : std::uint8_t {
  leaf,
  threshold,  // x <= threshold goes to the first child
  subset,     // the listed levels go to one child; all others follow missing values to the other
  multiway,   // child i takes listed level i; all others follow missing values
  oblique,    // a projection <= its threshold goes to the first child
};

// Sixteen bytes, because a forest is little else.
class Node {
 public:
  static constexpr std::uint32_t kMaxFeatures = 1U << 28;
  static constexpr std::uint32_t kMaxChildren = 0xFFFF;

  static Node leaf(std::uint32_t value_index) { return {NodeKind::leaf, 0, 0, Detail{value_index, 0}}; }
  static Node threshold(std::uint32_t feature, double threshold, std::uint32_t missing_child) {
    Node node(NodeKind::threshold, feature, missing_child, {});
    node.threshold_ = threshold;
    return node;
  }
  static Node subset(std::uint32_t feature, std::uint32_t first_level, std::uint32_t level_count,
                     std::uint32_t missing_child) {
    return {NodeKind::subset, feature, missing_child, Detail{first_level, level_count}};
  }
  static Node multiway(std::uint32_t feature, std::uint32_t first_level, std::uint32_t child_count,
                       std::uint32_t missing_child) {
    return {NodeKind::multiway, feature, 0, Detail{first_level, child_count | missing_child << 16}};
  }
  static Node oblique(std::uint32_t projection, std::uint32_t missing_child) {
    return {NodeKind::oblique, 0, missing_child, Detail{projection, 0}};
  }
  Node() : Node(NodeKind::leaf, 0, 0, {}) {}

  NodeKind kind() const { return static_cast<NodeKind>(kind_); }
  bool is_leaf() const { return kind() == NodeKind::leaf; }
  std::uint32_t feature() const { return feature_; }
  double threshold() const { return threshold_; }
  // Where the node's data starts: among the tree's value vectors, levels or projections, by kind.
  std::uint32_t index() const { return detail_.index; }
  void set_index(std::uint32_t index) { detail_.index = index; }
  std::uint32_t level_count() const { return kind() == NodeKind::multiway ? child_count() : detail_.size; }

  std::uint32_t first_child() const { return first_child_; }
  void set_first_child(std::uint32_t node) { first_child_ = node; }
  std::uint32_t child_count() const {
    if (kind() == NodeKind::multiway) return detail_.size & kMaxChildren;
    return is_leaf() ? 0 : 2;
  }
  // Counts from the first child.
  std::uint32_t missing_child() const {
    return kind() == NodeKind::multiway ? detail_.size >> 16 : missing_child_;
  }

 private:
  struct Detail {
    std::uint32_t index;
    std::uint32_t size;  // of a multiway node: children in the low half, the missing child in the high
  };
  Node(NodeKind kind, std::uint32_t feature, std::uint32_t missing_child, Detail detail)
      : detail_(detail),
        feature_(feature),
        kind_(static_cast<std::uint32_t>(kind)),
        missing_child_(missing_child) {}

  union {
    double threshold_;
    Detail detail_;
  };
  std::uint32_t first_child_ = 0;
  std::uint32_t feature_ : 28;
  std::uint32_t kind_ : 3;
  std::uint32_t missing_child_ : 1;
};

// A weighted sum of numeric features, added in order. It is missing where any of them is.
struct Projection {
  struct Term {
    std::uint32_t feature = 0;
    double weight = 0;
  };
  std::vector<Term> terms;
  double threshold = 0;

  template <class Row>
  double value(const Row& row) const {
    double sum = 0;
    for (const Term& term : terms) sum += term.weight * row[term.feature];
    return sum;
  }
};

// A model tree's leaf. Each feature is held to the range that supports the equation, so that a row far
// outside it cannot run away with the prediction.
struct Equation {
  struct Term {
    std::uint32_t feature = 0;
    double coefficient = 0;
    double if_missing = 0;
    double low = 0;
    double high = 0;
  };
  double intercept = 0;
  std::vector<Term> terms;

  template <class Row>
  double value(const Row& row) const {
    double sum = intercept;
    for (const Term& term : terms) {
      const double x = row[term.feature];
      sum += term.coefficient * (std::isnan(x) ? term.if_missing : std::clamp(x, term.low, term.high));
    }
    return sum;
  }
};

// What a single tree remembers of each node's training rows.
struct NodeStatistics {
  std::uint32_t rows = 0;
  double exposure = 0;        // weighted; 0 unless the criterion is Poisson
  double impurity = 0;        // by the split criterion, per unit of weight
  double deviance = 0;        // in total: the sum of squares, or twice a log likelihood ratio
  double risk = 0;            // in total, by the pruning loss, were the node a leaf
  double collapse_alpha = 0;  // the least λ at which cost-complexity pruning makes the node a leaf
  double margin = 0;          // from the node's threshold to its nearest training value; 0 if unknown
};

struct Tree {
  std::vector<Node> nodes;
  std::vector<double> cover;  // training weight of each node
  // Value vectors of `width` numbers: class shares, a mean, a rate or a boosting step. Leaves may share one.
  std::vector<double> values;
  std::uint32_t width = 1;
  std::uint32_t first_output = 0;     // the model's output that a value's first number adds to
  std::vector<std::uint32_t> levels;  // each node's run ascends
  std::vector<Projection> projections;

  // Empty in an ensemble. Otherwise one for each node, and node i's value vector is the i-th, leaf or not.
  std::vector<NodeStatistics> statistics;
  // Empty unless this is a model tree. Then one for each node, which a leaf predicts in place of its value.
  std::vector<Equation> equations;
  // Empty unless a forest keeps quantiles. Then the targets that were drawn into the leaf with value vector
  // i are samples[sample_starts[i], sample_starts[i + 1]), ascending.
  std::vector<std::uint32_t> sample_starts;
  std::vector<double> samples;

  std::span<const double> value(std::uint32_t node) const {
    const std::size_t index = nodes[node].is_leaf() ? nodes[node].index() : node;
    return {values.data() + index * width, width};
  }
  std::span<const std::uint32_t> levels_of(const Node& node) const {
    return {levels.data() + node.index(), node.level_count()};
  }

  // The routing rule: which of the inner node's children, counting from 0, the row goes to.
  template <class Row>
  std::uint32_t child(const Node& node, const Row& row) const {
    if (node.kind() == NodeKind::threshold) return side(node, row[node.feature()], node.threshold());
    if (node.kind() == NodeKind::oblique) {
      const Projection& projection = projections[node.index()];
      return side(node, projection.value(row), projection.threshold);
    }
    return child_of_level(node, row[node.feature()]);
  }

  template <class Row>
  std::uint32_t find_leaf(const Row& row, std::uint32_t at = 0) const {
    while (!nodes[at].is_leaf()) at = nodes[at].first_child() + child(nodes[at], row);
    return at;
  }

  std::uint32_t child_of_level(const Node& node, double x) const {
    if (std::isnan(x)) return node.missing_child();
    const auto listed = levels_of(node);
    const auto level = static_cast<std::uint32_t>(x);
    const auto found = std::lower_bound(listed.begin(), listed.end(), level);
    if (found == listed.end() || *found != level) return node.missing_child();
    if (node.kind() == NodeKind::subset) return 1 - node.missing_child();
    return static_cast<std::uint32_t>(found - listed.begin());
  }

  std::size_t leaf_count() const;
  std::uint32_t depth() const;  // 0 for a lone root
  // The nodes, each before its children, and children from first to last.
  std::vector<std::uint32_t> preorder() const;
  // For each node its parent; the root is its own.
  std::vector<std::uint32_t> parents() const;
  // For each leaf the number that users see, from 1 in preorder; 0 for inner nodes.
  std::vector<std::uint32_t> leaf_numbers() const;

 private:
  static std::uint32_t side(const Node& node, double x, double threshold) {
    // Without a branch, which the processor would guess wrong half of the time.
    return static_cast<std::uint32_t>(x > threshold) |
           (static_cast<std::uint32_t>(std::isnan(x)) & node.missing_child());
  }
};

}  // namespace hornbeam
