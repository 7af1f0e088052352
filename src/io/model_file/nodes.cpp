// A tree's nodes and covers, in about three bytes a node beside its threshold or value. What can be told from
// other nodes is left out: an index that follows on from the last, and a cover that is the sum of the
// children's.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "io/model_file/fields.h"

namespace hornbeam::wire {
namespace {

struct PackedNode {
  static constexpr std::uint8_t kKindMask = 0x07;
  static constexpr std::uint8_t kMissingSecond = 0x08;
  static constexpr std::uint8_t kHasIndexGap = 0x10;
  static constexpr std::uint8_t kHasCover = 0x20;
  static constexpr std::uint8_t kUnused = 0xC0;

  std::uint8_t head = 0;
  std::uint32_t child_gap = 0;  // from the node to its first child
  std::uint32_t feature = 0;
  double threshold = 0;
  std::uint32_t level_count = 0;
  std::uint32_t missing_child = 0;
  std::int64_t index_gap = 0;
  double cover = 0;

  NodeKind kind() const { return static_cast<NodeKind>(head & kKindMask); }
  bool has(std::uint8_t flag) const { return (head & flag) != 0; }
};

void node_fields(auto& io, Is<PackedNode> auto& it) {
  io(it.head);
  const NodeKind kind = it.kind();
  if (kind != NodeKind::leaf) io(it.child_gap);
  if (kind != NodeKind::leaf && kind != NodeKind::oblique) io(it.feature);
  if (kind == NodeKind::threshold) io(it.threshold);
  if (kind == NodeKind::subset || kind == NodeKind::multiway) io(it.level_count);
  if (kind == NodeKind::multiway) io(it.missing_child);
  if (it.has(PackedNode::kHasIndexGap)) io(it.index_gap);
  if (it.has(PackedNode::kHasCover)) io(it.cover);
}

// Where the last node's data ended, among the value vectors, the levels and the projections.
class NextIndex {
 public:
  std::uint32_t& of(NodeKind kind) {
    if (kind == NodeKind::leaf) return value_;
    return kind == NodeKind::oblique ? projection_ : level_;
  }
  void pass(const Node& node) {
    if (node.kind() == NodeKind::threshold) return;
    const bool lists_levels = node.kind() == NodeKind::subset || node.kind() == NodeKind::multiway;
    of(node.kind()) = node.index() + (lists_levels ? node.level_count() : 1);
  }

 private:
  std::uint32_t value_ = 0;
  std::uint32_t level_ = 0;
  std::uint32_t projection_ = 0;
};

double cover_of_children(const Tree& tree, const Node& node) {
  double sum = 0;
  for (std::uint32_t child = 0; child < node.child_count(); ++child)
    sum += tree.cover[node.first_child() + child];
  return sum;
}

PackedNode pack(const Tree& tree, std::uint32_t at, std::uint32_t next_index) {
  const Node& node = tree.nodes[at];
  PackedNode packed{.head = static_cast<std::uint8_t>(node.kind()),
                    .child_gap = node.first_child() - at,
                    .feature = node.feature(),
                    .missing_child = node.missing_child(),
                    .cover = tree.cover[at]};
  if (node.kind() == NodeKind::threshold) {
    packed.threshold = node.threshold();
  } else {
    packed.level_count = node.level_count();
    packed.index_gap = std::int64_t{node.index()} - next_index;
  }
  if (node.kind() != NodeKind::multiway && node.missing_child() == 1)
    packed.head |= PackedNode::kMissingSecond;
  if (packed.index_gap != 0) packed.head |= PackedNode::kHasIndexGap;
  if (node.is_leaf() || cover_of_children(tree, node) != packed.cover) packed.head |= PackedNode::kHasCover;
  return packed;
}

Node unpack(const PackedNode& packed, std::uint32_t next_index) {
  Reader::require(packed.kind() <= NodeKind::oblique && !packed.has(PackedNode::kUnused),
                  "a node is of an unknown kind");
  Reader::require(packed.feature < Node::kMaxFeatures, "a node's feature is out of range");
  const std::uint32_t index = Reader::offset(next_index, packed.index_gap);
  const std::uint32_t side = packed.has(PackedNode::kMissingSecond) ? 1 : 0;
  if (packed.kind() == NodeKind::leaf) return Node::leaf(index);
  if (packed.kind() == NodeKind::threshold) return Node::threshold(packed.feature, packed.threshold, side);
  if (packed.kind() == NodeKind::subset) return Node::subset(packed.feature, index, packed.level_count, side);
  if (packed.kind() == NodeKind::oblique) return Node::oblique(index, side);
  Reader::require(packed.level_count <= Node::kMaxChildren && packed.missing_child < packed.level_count,
                  "a multiway node's children are out of range");
  return Node::multiway(packed.feature, index, packed.level_count, packed.missing_child);
}

}  // namespace

void packed_nodes(Writer& io, const Tree& tree) {
  io(tree.nodes.size());
  NextIndex next;
  for (std::uint32_t at = 0; at < tree.nodes.size(); ++at) {
    const PackedNode packed = pack(tree, at, next.of(tree.nodes[at].kind()));
    node_fields(io, packed);
    next.pass(tree.nodes[at]);
  }
}

void packed_nodes(Reader& io, Tree& tree) {
  constexpr std::size_t kLeastNodeBytes = 2;
  const std::size_t size = io.count(kLeastNodeBytes);
  Reader::require(size < std::numeric_limits<std::uint32_t>::max(), "a tree has too many nodes");
  tree.nodes.reserve(size);
  tree.cover.reserve(size);
  std::vector<std::uint32_t> to_sum;
  std::size_t children = 0;
  NextIndex next;
  for (std::uint32_t at = 0; at < size; ++at) {
    PackedNode packed;
    node_fields(io, packed);
    Node node = unpack(packed, next.of(packed.kind()));
    next.pass(node);
    if (!node.is_leaf()) node.set_first_child(Reader::offset(at, packed.child_gap));
    // Counting the children keeps the sums below linear in the file's size.
    children += node.child_count();
    Reader::require(children < size && std::size_t{node.first_child()} + node.child_count() <= size,
                    "a node's children are out of range");
    if (!packed.has(PackedNode::kHasCover)) to_sum.push_back(at);
    tree.nodes.push_back(node);
    tree.cover.push_back(packed.cover);
  }
  std::ranges::reverse(to_sum);
  for (const std::uint32_t at : to_sum) tree.cover[at] = cover_of_children(tree, tree.nodes[at]);
}

}  // namespace hornbeam::wire
