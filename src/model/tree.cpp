#include "hornbeam/tree.h"

namespace hornbeam {

static_assert(sizeof(Node) == 16);

std::size_t Tree::leaf_count() const {
  return static_cast<std::size_t>(std::ranges::count_if(nodes, &Node::is_leaf));
}

std::uint32_t Tree::depth() const {
  const std::vector<std::uint32_t> parent = parents();
  std::vector<std::uint32_t> depths(nodes.size(), 0);
  for (std::size_t node = 1; node < nodes.size(); ++node) depths[node] = depths[parent[node]] + 1;
  return *std::ranges::max_element(depths);
}

std::vector<std::uint32_t> Tree::preorder() const {
  std::vector<std::uint32_t> order;
  order.reserve(nodes.size());
  std::vector<std::uint32_t> pending{0};
  while (!pending.empty()) {
    order.push_back(pending.back());
    pending.pop_back();
    const Node& node = nodes[order.back()];
    for (std::uint32_t child = node.child_count(); child-- > 0;)
      pending.push_back(node.first_child() + child);
  }
  return order;
}

std::vector<std::uint32_t> Tree::parents() const {
  std::vector<std::uint32_t> parent(nodes.size(), 0);
  for (std::uint32_t node = 0; node < nodes.size(); ++node) {
    std::fill_n(parent.begin() + nodes[node].first_child(), nodes[node].child_count(), node);
  }
  return parent;
}

std::vector<std::uint32_t> Tree::leaf_numbers() const {
  std::vector<std::uint32_t> numbers(nodes.size(), 0);
  std::uint32_t next = 1;
  for (const std::uint32_t node : preorder()) {
    if (nodes[node].is_leaf()) numbers[node] = next++;
  }
  return numbers;
}

}  // namespace hornbeam
