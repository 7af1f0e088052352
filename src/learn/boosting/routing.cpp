#include "learn/boosting/routing.h"

#include <algorithm>

namespace hornbeam {
namespace {

constexpr std::size_t kUnused = ~std::size_t{0};

struct BlockRow {
  const std::size_t* start_of_feature;
  const double* values;
  double operator[](std::uint32_t feature) const { return values[start_of_feature[feature]]; }
};

void route_part(const Tree& tree, const BoundTable& table, IndexRange rows, std::uint16_t* leaf_of_row) {
  RowBlock block(table);
  block.prepare_for(tree);
  for (std::size_t begin = rows.begin; begin < rows.end; begin += RowBlock::kRows) {
    const std::size_t end = std::min(begin + RowBlock::kRows, rows.end);
    block.read({begin, end});
    for (std::size_t row = begin; row < end; ++row)
      leaf_of_row[row] = static_cast<std::uint16_t>(block.leaf(tree, row));
  }
}

}  // namespace

RowBlock::RowBlock(const BoundTable& table)
    : table_(table), start_of_feature_(table.schema().features.size(), kUnused) {}

void RowBlock::prepare_for(const Tree& tree) {
  for (const Node& node : tree.nodes) {
    if (node.is_leaf() || start_of_feature_[node.feature()] != kUnused) continue;
    start_of_feature_[node.feature()] = used_.size() * kRows;
    used_.push_back(node.feature());
  }
}

void RowBlock::read(IndexRange rows) {
  first_row_ = rows.begin;
  values_.resize((used_.size() + 1) * kRows);
  for (const std::uint32_t feature : used_)
    table_.read(feature, rows.begin, {&values_[start_of_feature_[feature]], rows.size()});
}

std::uint32_t RowBlock::leaf(const Tree& tree, std::size_t row) const {
  return tree.nodes[tree.find_leaf(BlockRow{start_of_feature_.data(), &values_[row - first_row_]})].index();
}

void route_rows(const Tree& tree, std::span<const BoundTable> tables, IndexRange rows,
                std::uint16_t* leaf_of_row) {
  std::size_t first = 0;
  for (const BoundTable& table : tables) {
    const auto within = [&](std::size_t row) { return std::clamp(row, first, first + table.rows()) - first; };
    const IndexRange part{within(rows.begin), within(rows.end)};
    if (part.size() > 0) route_part(tree, table, part, leaf_of_row + first);
    first += table.rows();
  }
}

}  // namespace hornbeam
