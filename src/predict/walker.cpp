// Packing a model for the walker.
#include "predict/walker.h"

#include <algorithm>
#include <atomic>

#include "base/executor.h"
#include "base/fail.h"

namespace hornbeam {
namespace {

constexpr std::size_t kSpareBytesForLevels = std::size_t{32} << 20;
constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
constexpr std::uint32_t kMostColumn = std::numeric_limits<std::uint16_t>::max();

// So many blank bits put every subset's key above any level, and so make its comparison false.
std::size_t most_levels(const Schema& schema) {
  std::size_t most = 0;
  for (const Feature& feature : schema.features) most = std::max(most, feature.levels.size());
  return most + 1;
}

void choose_columns(Walker& walker) {
  const std::vector<bool> used = features_used(walker.model);
  walker.column_of.resize(used.size());
  for (std::uint32_t f = 0; f < used.size(); ++f) {
    if (!used[f]) continue;
    const Feature& feature = walker.model.schema.features[f];
    walker.columns.push_back(
        {f, static_cast<std::uint32_t>(feature.levels.size()), feature.kind == ColumnKind::category});
    walker.column_of[f] = static_cast<std::uint32_t>(walker.columns.size());
  }
}

// The node's cell, if it has one that a packed node can name and that is of the kind asked for; else 0.
std::uint16_t packed_column(const Walker& walker, const Node& node, bool is_category) {
  const std::uint32_t column = walker.column_of[node.feature()];
  const bool fits = column <= kMostColumn && walker.columns[column - 1].is_category == is_category;
  return fits ? static_cast<std::uint16_t>(column) : 0;
}

// Packs leaves and thresholds, and returns whether the tree has any other nodes.
bool pack_tree(Walker& walker, std::size_t position) {
  const Tree& tree = walker.model.trees[position];
  const std::uint32_t root = walker.roots[position];
  bool has_others = false;
  for (std::uint32_t i = 0; i < tree.nodes.size(); ++i) {
    const Node& node = tree.nodes[i];
    WalkNode packed{0, root + i, 0, 0, 0};
    if (node.is_leaf()) {
      packed.key = walker.has_plain_leaves ? std::bit_cast<std::uint64_t>(tree.values[node.index()])
                                           : std::uint64_t{node.index()} * tree.width;
    } else if (const auto column =
                   node.kind() == NodeKind::threshold ? packed_column(walker, node, false) : 0) {
      const std::uint8_t nudge = node.missing_child() == 0 ? 1 : 0;
      packed = {Walker::cell_of(node.threshold()) + nudge, root + node.first_child(),
                static_cast<std::uint16_t>(column), nudge, 0};
    } else {
      has_others = true;
    }
    walker.nodes[root + i] = packed;
  }
  return has_others;
}

void pack_subsets(Walker& walker, std::size_t position) {
  const Tree& tree = walker.model.trees[position];
  const std::uint32_t root = walker.roots[position];
  for (std::uint32_t i = 0; i < tree.nodes.size(); ++i) {
    const Node& node = tree.nodes[i];
    if (node.is_leaf() || walker.nodes[root + i].column != 0) continue;
    const std::uint16_t column = node.kind() == NodeKind::subset ? packed_column(walker, node, true) : 0;
    const auto start =
        column != 0 ? walker.bits.add(tree, node, walker.columns[column - 1].levels) : std::nullopt;
    if (start) walker.nodes[root + i] = {*start, root + node.first_child(), column, 0, -1};
    (start ? walker.has_subsets : walker.has_ruled_nodes) = true;
  }
}

}  // namespace

Walker::Walker(const Model& packed_model, Executor& executor)
    : model(packed_model), bits(most_levels(model.schema), kSpareBytesForLevels) {
  choose_columns(*this);
  std::size_t count = 1;
  for (const Tree& tree : model.trees) {
    roots.push_back(static_cast<std::uint32_t>(count));
    first_outputs.push_back(tree.first_output);
    count += tree.nodes.size();
    has_plain_leaves = has_plain_leaves && tree.width == 1 && tree.equations.empty();
  }
  if (count > std::numeric_limits<std::uint32_t>::max())
    fail(ErrorKind::data, "the model has {} nodes, and the most that can be scored is 4294967295", count);
  sure_steps = std::max<std::size_t>(std::bit_width(count / std::max<std::size_t>(roots.size(), 1)), 3) - 2;
  nodes = Buffer<WalkNode>(count);
  nodes[0] = {};
  std::atomic<bool> has_others = false;
  executor.for_each(roots.size(), [&](std::size_t tree, std::size_t) {
    if (pack_tree(*this, tree)) has_others = true;
  });
  for (std::size_t tree = 0; has_others && tree < roots.size(); ++tree) pack_subsets(*this, tree);
}

// The more rows pass through a tree at a time, the fewer times it is fetched from memory.
std::size_t Walker::block_rows() const {
  return std::clamp<std::size_t>(kBlockBytes / (stride() * sizeof(std::uint64_t)), 64, 2048);
}

void Walker::encode_row(const double* features, std::uint64_t* cells) const {
  *cells++ = 0;
  for (const WalkColumn& column : columns) {
    const double x = features[column.feature];
    *cells++ = column.is_category ? level_index(x, column.levels) : cell_of(x);
  }
}

}  // namespace hornbeam
