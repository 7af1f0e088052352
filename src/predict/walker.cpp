// Packing a model for the walker.
#include "predict/walker.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "base/executor.h"
#include "base/fail.h"

namespace hornbeam {
namespace {

constexpr std::size_t kSpareBytesForLevels = std::size_t{32} << 20;
constexpr std::uint32_t kMostColumn = std::numeric_limits<std::uint16_t>::max();

std::size_t count_nodes(std::span<const Tree> trees) {
  std::size_t count = 1;
  for (const Tree& tree : trees) count += tree.nodes.size();
  if (count > std::numeric_limits<std::uint32_t>::max())
    fail(ErrorKind::data, "the model has {} nodes, and the most that can be scored is 4294967295", count);
  return count;
}

void choose_columns(Walker& walker, const Schema& schema) {
  const std::vector<bool> used = features_used(schema, walker.trees);
  walker.column_of.resize(used.size());
  for (std::uint32_t f = 0; f < used.size(); ++f) {
    if (!used[f]) continue;
    const Feature& feature = schema.features[f];
    walker.columns.push_back(
        {f, static_cast<std::uint32_t>(feature.levels.size()), feature.kind == ColumnKind::category});
    walker.column_of[f] = static_cast<std::uint32_t>(walker.columns.size());
  }
}

// Trees whose depth was limited are walked to the bottom, which spares looking for arrivals.
void count_steps(Walker& walker) {
  constexpr std::size_t kMostNodesToMeasure = 4096;
  constexpr std::size_t kStepsThatSpareALook = 4;
  const std::size_t nodes_a_tree = walker.nodes.size() / std::max<std::size_t>(walker.trees.size(), 1);
  walker.sure_steps = std::max<std::size_t>(std::bit_width(nodes_a_tree), 3) - 2;
  if (nodes_a_tree > kMostNodesToMeasure) return;
  std::size_t depth = 0;
  for (const Tree& tree : walker.trees) {
    depth = std::max<std::size_t>(depth, tree.depth());
    if (depth > walker.sure_steps + kStepsThatSpareALook) return;
  }
  walker.sure_steps = walker.most_steps = depth;
}

// A split's column, if a packed node can name it; else 0.
std::uint16_t packed_column(const Walker& walker, const Node& node) {
  const std::uint32_t column = walker.column_of[node.feature()];
  return column <= kMostColumn ? static_cast<std::uint16_t>(column) : 0;
}

WalkNode subset_node(std::uint32_t bits, std::uint32_t child, std::uint16_t column) {
  return {bits, child, column, 0, -1};
}

struct FirstPass {
  bool has_subsets = false;
  std::vector<std::uint32_t> left;  // nodes that need more room than their own
};

FirstPass pack_tree(Walker& walker, std::size_t number) {
  const Tree& tree = walker.trees[number];
  const std::uint32_t root = walker.roots[number];
  WalkNode* packed = &walker.nodes[root];
  FirstPass pass;
  for (std::uint32_t i = 0; i < tree.nodes.size(); ++i) {
    const Node& node = tree.nodes[i];
    if (node.is_leaf()) {
      const std::uint64_t key = walker.has_plain_leaves
                                    ? std::bit_cast<std::uint64_t>(tree.values[node.index()])
                                    : std::uint64_t{node.index()} * tree.width;
      packed[i] = {key, root + i, 0, 0, 0};
      continue;
    }
    const std::uint16_t column = packed_column(walker, node);
    if (column != 0 && node.kind() == NodeKind::threshold) {
      const std::uint8_t nudge = node.missing_child() == 0 ? 1 : 0;
      packed[i] = {cell_of(node.threshold()) + nudge, root + node.first_child(), column, nudge, 0};
    } else if (column != 0 && node.kind() == NodeKind::subset && node.level_count() == 1) {
      packed[i] = subset_node(walker.bits.of_one_level(tree, node), root + node.first_child(), column);
      pass.has_subsets = true;
    } else {
      pass.left.push_back(i);
    }
  }
  return pass;
}

WalkNode pack_large_node(Walker& walker, const Tree& tree, std::uint32_t root, std::uint32_t i) {
  const Node& node = tree.nodes[i];
  const std::uint32_t child = root + node.first_child();
  const std::uint32_t column = walker.column_of[node.feature()];
  std::optional<std::uint64_t> detour;
  if (node.kind() == NodeKind::oblique) {
    detour = walker.detours.add_projection(tree, node, walker.column_of);
  } else if (node.kind() == NodeKind::multiway) {
    detour = walker.detours.add_table(tree, node, column, walker.columns[column - 1].levels);
  } else if (node.kind() == NodeKind::subset && column <= kMostColumn) {
    if (const auto bits = walker.bits.add(tree, node, walker.columns[column - 1].levels)) {
      walker.has_subsets = true;
      return subset_node(*bits, child, packed_column(walker, node));
    }
  }
  walker.has_detours = true;
  return {detour.value_or(Detours::for_rule(root + i)), child, 0, WalkNode::kDetour, 0};
}

}  // namespace

Walker::Walker(const Model& model, std::span<const Tree> packed_trees, Executor& executor)
    : trees(packed_trees),
      outputs(model.outputs()),
      nodes(count_nodes(trees)),
      bits(most_levels(model.schema), kSpareBytesForLevels + nodes.size() * sizeof(WalkNode)) {
  choose_columns(*this, model.schema);
  std::size_t count = 1;
  for (const Tree& tree : trees) {
    roots.push_back(static_cast<std::uint32_t>(count));
    first_outputs.push_back(tree.first_output);
    count += tree.nodes.size();
    has_plain_leaves = has_plain_leaves && tree.width == 1 && tree.equations.empty();
  }
  count_steps(*this);
  nodes[0] = {};
  std::vector<FirstPass> passes(trees.size());
  executor.for_each(trees.size(),
                    [&](std::size_t tree, std::size_t) { passes[tree] = pack_tree(*this, tree); });
  for (std::size_t tree = 0; tree < trees.size(); ++tree) {
    has_subsets = has_subsets || passes[tree].has_subsets;
    for (const std::uint32_t i : passes[tree].left)
      nodes[roots[tree] + i] = pack_large_node(*this, trees[tree], roots[tree], i);
  }
}

// A block's cells should stay in the cache. But trees that do not are fetched from memory for every block,
// so they get more rows at a time.
std::size_t Walker::block_rows() const {
  constexpr std::size_t kCachedNodes = (std::size_t{8} << 20) / sizeof(WalkNode);
  const std::size_t row_bytes = (columns.size() + 1 + outputs) * sizeof(double);
  if (trees.size() == 1 || nodes.size() <= kCachedNodes)
    return std::clamp<std::size_t>((std::size_t{256} << 10) / row_bytes, 64, 2048);
  return std::clamp<std::size_t>((std::size_t{4} << 20) / row_bytes, 64, 16384);
}

WalkCells Walker::encode(const ReadCells& read, std::size_t begin, std::size_t rows,
                         Buffer<std::uint64_t>& memory) const {
  const WalkCells cells{memory.room_for(room_for(rows)), WalkCells::pitch_for(rows)};
  encode(read, begin, rows, cells);
  return cells;
}

WalkCells Walker::encode_row(const double* features, Buffer<std::uint64_t>& memory) const {
  std::uint64_t* cell = memory.room_for(room_for(1));
  *cell++ = 0;
  for (const WalkColumn& column : columns) *cell++ = column.cell(features[column.feature]);
  return {memory.data(), 1};
}

}  // namespace hornbeam
