#include "predict/chains.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/buffer.h"
#include "predict/sweep.h"

namespace hornbeam {
namespace {

constexpr double kNanosecondsATurn = 2.5;
constexpr double kNanosecondsATree = 5;
constexpr double kNanosecondsForATablesColumn = 70;

std::size_t column_of(const Model& model, const Node& node) {
  return model.schema.features[node.feature()].column;
}

// Of a tree whose first chain has so many splits.
double table_nanoseconds(const Tree& tree, std::size_t first_chain) {
  const auto nodes = static_cast<double>(tree.nodes.size());
  if (tree.nodes.size() < 2 * ByteSweep::kMostLeaves) return 1 + nodes / 128;
  return std::max(std::log2(nodes), static_cast<double>(first_chain) / 2);
}

}  // namespace

std::optional<Chains> Chains::pack(const Model& model) {
  std::size_t nodes = 0;
  for (const Tree& tree : model.trees) {
    if (!tree.projections.empty() || !tree.equations.empty()) return std::nullopt;
    nodes += tree.nodes.size();
  }
  if (!takes_bare_numbers(model.schema) || nodes >= std::numeric_limits<std::uint32_t>::max())
    return std::nullopt;
  return Chains(model);
}

Chains::Chains(const Model& model) : model_(&model), starts_(model.schema.columns.size() + 1) {
  for (const Tree& tree : model.trees) {
    for (const Node& node : tree.nodes) {
      if (!node.is_leaf()) ++starts_[column_of(model, node) + 1];
    }
  }
  table_row_nanoseconds_ = static_cast<double>(std::ssize(starts_) - std::ranges::count(starts_, 0));
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  turns_.resize(starts_.back());
  leaves_.reserve(turns_.size() + model.trees.size());
  std::vector<std::size_t> ends = starts_;
  for (const Tree& tree : model.trees) add_tree(tree, ends);
}

void Chains::add_tree(const Tree& tree, std::vector<std::size_t>& ends) {
  const auto new_chain = [&] {
    leaves_.push_back(nullptr);
    return static_cast<std::uint32_t>(leaves_.size() - 1);
  };
  std::vector<std::uint32_t> chains(tree.nodes.size());
  roots_.push_back(chains[0] = new_chain());
  for (std::uint32_t i = 0; i < tree.nodes.size(); ++i) {
    const Node& node = tree.nodes[i];
    if (node.is_leaf()) {
      leaves_[chains[i]] = tree.value(i).data();
      continue;
    }
    const std::uint32_t of_zero = node.threshold() < 0 ? 1 : 0;
    const std::uint32_t straight = model_->schema.absent_is_missing ? node.missing_child() : of_zero;
    chains[node.first_child() + straight] = chains[i];
    const std::uint32_t to = chains[node.first_child() + 1 - straight] = new_chain();
    turns_[ends[column_of(*model_, node)]++] = {node.threshold(), chains[i], to, straight == 0,
                                                node.missing_child() != straight};
  }
  table_row_nanoseconds_ +=
      table_nanoseconds(tree, static_cast<std::size_t>(std::ranges::count(chains, chains[0])));
}

std::span<const Chains::Turn> Chains::turns_on(std::int32_t column) const {
  const auto at = static_cast<std::size_t>(column);
  return {turns_.data() + starts_[at], turns_.data() + starts_[at + 1]};
}

double Chains::nanoseconds(const SparseRows& rows) const {
  std::size_t turns = 0;
  for (const std::int32_t column : rows.columns) turns += 1 + turns_on(column).size();
  return kNanosecondsATurn * static_cast<double>(turns) +
         kNanosecondsATree * static_cast<double>(rows.rows() * roots_.size());
}

double Chains::nanoseconds_as_table(const SparseRows& rows) const {
  return kNanosecondsForATablesColumn * static_cast<double>(rows.width) +
         kNanosecondsATree * static_cast<double>(rows.columns.size()) +
         table_row_nanoseconds_ * static_cast<double>(rows.rows());
}

// The row's cells, with repeats added up.
void Chains::gather(const SparseRows& rows, std::size_t row, std::vector<Cell>& cells) {
  cells.clear();
  const auto end = static_cast<std::size_t>(rows.starts[row + 1]);
  for (auto i = static_cast<std::size_t>(rows.starts[row]); i < end; ++i)
    cells.push_back({rows.columns[i], rows.values[i]});
  if (!std::ranges::is_sorted(cells, {}, &Cell::column)) std::ranges::stable_sort(cells, {}, &Cell::column);
  std::size_t kept = 0;
  for (const Cell cell : cells) {
    if (kept > 0 && cells[kept - 1].column == cell.column) {
      cells[kept - 1].value += cell.value;
    } else {
      cells[kept++] = cell;
    }
  }
  cells.resize(kept);
}

// `first_turns` has for each chain the complement of the chain to turn to, so that 0 is none and the earliest
// is the largest. It is all zeros before and after. `touched` has room for every turn.
void Chains::add_row(std::span<const Cell> cells, std::uint32_t* first_turns, std::uint32_t* touched,
                     double* sums) const {
  std::size_t count = 0;
  for (const auto [column, value] : cells) {
    const bool is_missing = std::isnan(value);
    for (const Turn& turn : turns_on(column)) {
      touched[count++] = turn.from;
      const bool turns = is_missing ? turn.if_missing : (value > turn.threshold) == turn.if_above;
      first_turns[turn.from] =
          std::max(first_turns[turn.from], ~turn.to & -static_cast<std::uint32_t>(turns));
    }
  }
  for (std::size_t t = 0; t < roots_.size(); ++t) {
    std::uint32_t chain = roots_[t];
    while (first_turns[chain] != 0) chain = ~first_turns[chain];
    const Tree& tree = model_->trees[t];
    for (std::uint32_t k = 0; k < tree.width; ++k) sums[tree.first_output + k] += leaves_[chain][k];
  }
  for (const std::uint32_t chain : std::span(touched, count)) first_turns[chain] = 0;
}

void Chains::add(const SparseRows& rows, std::size_t begin, std::size_t count, double* sums) const {
  // Kept, because clearing it would take far longer than one row does.
  thread_local std::vector<std::uint32_t> first_turns;
  first_turns.resize(std::max(first_turns.size(), leaves_.size()));
  thread_local Buffer<std::uint32_t> touched;
  std::vector<Cell> cells;
  for (std::size_t row = 0; row < count; ++row) {
    gather(rows, begin + row, cells);
    add_row(cells, first_turns.data(), touched.room_for(turns_.size()), sums + row * model_->outputs());
  }
}

}  // namespace hornbeam
