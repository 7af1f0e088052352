// Breiman's permutation importance: the rise in each tree's loss on its out-of-bag rows when one feature is
// shuffled among them, averaged over the trees. Shuffling a feature can only change a row's leaf from the
// first node on its path that tests it, so only that part of the path is walked again.
#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "learn/out_of_bag.h"
#include "loss/metrics.h"
#include "model/node_lists.h"
#include "predict/walker.h"

namespace hornbeam {
namespace {

constexpr std::size_t kCellsInBlock = 1 << 17;

// For each leaf, by its place among the nodes: its number, or its most probable class.
std::vector<double> answers_of(const Tree& tree, std::span<const std::uint32_t> leaves, bool are_classes) {
  std::vector<double> of_values;
  for (std::size_t first = 0; first < tree.values.size(); first += tree.width) {
    const auto values = std::span(tree.values).subspan(first, tree.width);
    of_values.push_back(are_classes ? first_largest(values) : values[0]);
  }
  std::vector<double> answers(tree.nodes.size());
  for (const std::uint32_t leaf : leaves) answers[leaf] = of_values[tree.nodes[leaf].index()];
  return answers;
}

class TreeShuffler {
 public:
  TreeShuffler(const BaggedRows& bagged, const Model& forest, std::size_t number, Executor& executor)
      : bagged_(bagged),
        tree_(forest.trees[number]),
        walker_(forest, {&tree_, 1}, executor),
        root_(walker_.roots.front()),
        random_(subkey(bagged.bootstrap.key(number), ~0ULL)),
        left_out_(bagged.left_out(number)),
        steps_up_(tree_.nodes.size(), step_to(0)) {
    std::erase_if(left_out_, [&](std::uint32_t row) { return !bagged.set.counts(row); });
    const NodeLists nodes(tree_);
    answers_ = answers_of(tree_, nodes.leaves, is_for_classes(bagged.set.score));
    for (const std::uint32_t split : nodes.splits) {
      for (const std::uint32_t child : Children{tree_.nodes[split]}) steps_up_[child] = step_to(split);
    }
  }

  // By feature; empty where the tree left no row out.
  std::vector<double> rises(Executor& executor) {
    if (left_out_.empty()) return {};
    std::vector<double> rises(bagged_.set.table.columns.size(), 0);
    const std::size_t rows = bagged_.set.table.rows;
    const std::size_t block =
        std::clamp<std::size_t>(kCellsInBlock / (walker_.columns.size() + 1), 128, 4096);
    for (begin_ = 0; begin_ < rows && !walker_.columns.empty(); begin_ += block) {
      walk_block(std::min(block, rows - begin_));
      find_first_tests();
      for (std::size_t column = 1; column <= walker_.columns.size(); ++column) {
        rises[walker_.columns[column - 1].feature] += rise_in_block(column);
        if (column % 64 == 1) executor.checkpoint();
      }
    }
    double weight = 0;
    for (const std::uint32_t row : left_out_) weight += bagged_.set.targets.weight(row);
    for (double& rise : rises) rise /= weight;
    return rises;
  }

 private:
  struct StepUp {
    std::uint32_t parent = 0;
    std::uint32_t column = 0;  // that the parent tests, or 0 for several
  };

  StepUp step_to(std::uint32_t parent) const {
    const Node& node = tree_.nodes[parent];
    return {parent,
            node.is_leaf() || node.kind() == NodeKind::oblique ? 0 : walker_.column_of[node.feature()]};
  }

  double loss_at(std::uint32_t row, std::uint32_t position) const {
    const Targets& targets = bagged_.set.targets;
    const double answer = answers_[position - root_];
    return targets.weight(begin_ + row) * (is_for_classes(bagged_.set.score)
                                               ? static_cast<double>(answer != targets.values[begin_ + row])
                                               : bagged_.loss(begin_ + row, answer));
  }

  // Takes the rows that are left out of this block to their leaves, as they are.
  void walk_block(std::size_t size) {
    cells_ = walker_.encode(bagged_.cells(), begin_, size, memory_);
    rows_within(left_out_, begin_, size, rows_);
    leaves_.assign(rows_.size(), root_);
    walker_.descend(cells_, rows_, leaves_.data());
    losses_.resize(size);
    for (std::size_t i = 0; i < rows_.size(); ++i) losses_[rows_[i]] = loss_at(rows_[i], leaves_[i]);
  }

  // Climbs from the leaves, so that the last node noted for a column is the first on the path. A few rows
  // climb abreast, since each step waits for the one before.
  void find_first_tests() {
    constexpr std::size_t kAbreast = 8;
    const std::size_t rows = rows_.size();
    first_tests_.assign((walker_.columns.size() + 1) * rows, 0);
    for (std::uint32_t& leaf : leaves_) leaf -= root_;
    for (std::size_t first = 0; first < rows; first += kAbreast) {
      for (std::uint32_t climbing = 1; climbing != 0;) {
        climbing = 0;
        for (std::size_t i = first; i < std::min(rows, first + kAbreast); ++i) {
          const StepUp step = steps_up_[leaves_[i]];
          climbing |= leaves_[i] = step.parent;
          first_tests_[step.column * rows + i] = root_ + step.parent;
          if (step.column != 0) continue;
          for (const Projection::Term& term : tree_.projections[tree_.nodes[step.parent].index()].terms)
            first_tests_[walker_.column_of[term.feature] * rows + i] = root_ + step.parent;
        }
      }
    }
  }

  // Gives each row that meets the column the cell of another row that was left out, and walks it again.
  double rise_in_block(std::size_t column) {
    const std::size_t count = choose_rows(column);
    const std::span rows(shuffled_.data(), count);
    const auto swap_cells = [&] {
      for (std::size_t i = 0; i < count; ++i) std::swap(cells_.at(column, rows[i]), donated_[i]);
    };
    swap_cells();
    walker_.descend(cells_, rows, positions_.data());
    swap_cells();
    double rise = 0;
    for (std::size_t i = 0; i < count; ++i) rise += loss_at(rows[i], positions_[i]) - losses_[rows[i]];
    return rise;
  }

  // Lists the rows whose path tests the column and whose donor's cell differs from their own.
  std::size_t choose_rows(std::size_t column) {
    const std::size_t rows = rows_.size();
    std::uint32_t* shuffled = shuffled_.room_for(rows);
    std::uint32_t* positions = positions_.room_for(rows);
    std::uint64_t* donated = donated_.room_for(rows);
    std::size_t tested = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      const std::uint32_t first_test = first_tests_[column * rows + i];
      shuffled[tested] = rows_[i];
      positions[tested] = first_test;
      tested += first_test != 0 ? 1 : 0;
    }
    const WalkColumn source = walker_.columns[column - 1];
    const RankedColumn& donors = bagged_.set.table.columns[source.feature];
    for (std::size_t i = 0; i < tested; ++i)
      donated[i] = source.cell(donors.value(left_out_[random_.below(left_out_.size())]));
    std::size_t count = 0;
    for (std::size_t i = 0; i < tested; ++i) {
      const bool differs = donated[i] != cells_.at(column, shuffled[i]);
      donated[count] = donated[i];
      shuffled[count] = shuffled[i];
      positions[count] = positions[i];
      count += differs ? 1 : 0;
    }
    return count;
  }

  const BaggedRows& bagged_;
  const Tree& tree_;
  Walker walker_;
  std::uint32_t root_;
  Random random_;
  std::vector<std::uint32_t> left_out_;
  std::vector<StepUp> steps_up_;  // from each node; the root is its own parent
  std::vector<double> answers_;

  // Of the block in hand, whose rows are counted from `begin_`.
  std::size_t begin_ = 0;
  Buffer<std::uint64_t> memory_;
  WalkCells cells_;
  std::vector<double> losses_;
  std::vector<std::uint32_t> rows_;
  std::vector<std::uint32_t> leaves_;
  std::vector<std::uint32_t> first_tests_;  // columns × rows positions; 0 where the path has none

  // Of the column in hand.
  Buffer<std::uint32_t> shuffled_;
  Buffer<std::uint32_t> positions_;
  Buffer<std::uint64_t> donated_;
};

}  // namespace

PermutationImportance BaggedRows::importance(const Model& forest, const Monitor& monitor) const {
  Executor executor(forest.parameters.n_jobs, monitor);
  std::vector<std::vector<double>> rises(forest.trees.size());
  executor.begin_stage("Shuffling features out of bag", rises.size());
  executor.for_each(rises.size(), [&](std::size_t tree, std::size_t) {
    rises[tree] = TreeShuffler(*this, forest, tree, executor).rises(executor);
    executor.advance();
  });
  std::erase_if(rises, [](const std::vector<double>& of_tree) { return of_tree.empty(); });
  const auto trees = static_cast<double>(rises.size());
  PermutationImportance result{loss_metric(), {}, {}};
  for (std::size_t feature = 0; feature < set.table.columns.size(); ++feature) {
    double sum = 0;
    for (const auto& of_tree : rises) sum += of_tree[feature];
    double squares = 0;
    for (const auto& of_tree : rises) squares += std::pow(of_tree[feature] - sum / trees, 2);
    result.mean.push_back(sum / trees);
    result.standard_error.push_back(std::sqrt(squares / (trees - 1) / trees));
  }
  return result;
}

}  // namespace hornbeam
