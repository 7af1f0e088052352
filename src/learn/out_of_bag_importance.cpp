// Breiman's permutation importance: the rise in each tree's loss on its out-of-bag rows when one feature is
// shuffled among them, averaged over the trees. Shuffling a feature can only change a row's leaf from the
// first node on its path that tests it, so only that part of the path is walked again.
#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "learn/out_of_bag.h"
#include "model/walk_together.h"
#include "refine/held_out_loss.h"

namespace hornbeam {
namespace {

// A row with one feature's value taken from another row.
struct ShuffledRow {
  const double* cells = nullptr;
  std::uint32_t feature = 0;
  double donated = 0;
  double operator[](std::uint32_t wanted) const { return *(wanted == feature ? &donated : cells + wanted); }
};

// The rows left out come in random order and are taken a block at a time, so a row's neighbours in its block
// are donors as random as any.
class TreeShuffler {
 public:
  TreeShuffler(const BaggedRows& bagged, const Tree& tree, std::size_t number)
      : bagged_(bagged),
        tree_(tree),
        features_(bagged.set.table.columns.size()),
        random_(subkey(bagged.bootstrap.key(number), ~0ULL)) {
    std::vector<std::uint32_t> draws;
    bagged.bootstrap.draw(number, draws);
    for (std::uint32_t row = 0; row < draws.size(); ++row) {
      if (draws[row] == 0 && bagged.set.counts(row)) rows_.push_back(row);
    }
    random_.shuffle(std::span(rows_));
  }

  // By feature; empty where the tree left no row out.
  std::vector<double> rises(Executor& executor) {
    constexpr std::size_t kRowsInBlock = 128;
    if (rows_.empty()) return {};
    rises_.assign(features_, 0);
    const std::size_t blocks = (rows_.size() + kRowsInBlock - 1) / kRowsInBlock;
    for (std::size_t block = 0; block < blocks; ++block) {
      const std::size_t begin = rows_.size() * block / blocks;
      add_block(std::span(rows_).subspan(begin, rows_.size() * (block + 1) / blocks - begin));
      executor.checkpoint();
    }
    double weight = 0;
    for (const std::uint32_t row : rows_) weight += bagged_.set.targets.weight(row);
    for (double& rise : rises_) rise /= weight;
    return std::move(rises_);
  }

 private:
  void add_block(std::span<const std::uint32_t> rows) {
    double* cells = cells_.room_for(rows.size() * features_);
    for (std::size_t feature = 0; feature < features_; ++feature) {
      const RankedColumn& column = bagged_.set.table.columns[feature];
      for (std::size_t i = 0; i < rows.size(); ++i) cells[i * features_ + feature] = column.value(rows[i]);
    }
    last_shuffled_for_.assign(features_, rows.size());
    shuffled_.clear();
    nodes_.clear();
    std::vector<std::uint32_t> leaves(rows.size());
    std::vector<std::size_t> ends(rows.size());  // of each row's run in `shuffled_`
    for (std::size_t i = 0; i < rows.size(); ++i) {
      walk_down(tree_, cells + i * features_,
                [&](std::uint32_t node) { shuffle_at(leaves[i] = node, i, rows.size()); });
      ends[i] = shuffled_.size();
    }
    walk_together(
        tree_, [this](std::size_t j) -> const ShuffledRow& { return shuffled_[j]; }, nodes_, walking_);
    for (std::size_t i = 0, j = 0; i < rows.size(); ++i) {
      const auto loss_at = [&](std::uint32_t leaf) { return bagged_.loss(rows[i], tree_.value(leaf), 1); };
      const double loss = loss_at(leaves[i]);
      for (; j < ends[i]; ++j)
        rises_[shuffled_[j].feature] += bagged_.set.targets.weight(rows[i]) * (loss_at(nodes_[j]) - loss);
    }
  }

  // Starts a walk from this node for each of its features that the row's path has not tested yet.
  void shuffle_at(std::uint32_t at, std::size_t i, std::size_t rows) {
    const auto shuffle = [&](std::uint32_t feature) {
      if (std::exchange(last_shuffled_for_[feature], i) == i) return;
      shuffled_.push_back(
          {&cells_[i * features_], feature, cells_[random_.below(rows) * features_ + feature]});
      nodes_.push_back(at);
    };
    const Node& node = tree_.nodes[at];
    if (node.kind() == NodeKind::oblique) {
      for (const auto& term : tree_.projections[node.index()].terms) shuffle(term.feature);
    } else if (!node.is_leaf()) {
      shuffle(node.feature());
    }
  }

  const BaggedRows& bagged_;
  const Tree& tree_;
  std::size_t features_;
  Random random_;
  std::vector<std::uint32_t> rows_;
  Buffer<double> cells_;
  std::vector<std::size_t> last_shuffled_for_;
  std::vector<ShuffledRow> shuffled_;
  std::vector<std::uint32_t> nodes_;
  std::vector<std::uint32_t> walking_;
  std::vector<double> rises_;
};

}  // namespace

PermutationImportance BaggedRows::importance(const Model& forest, const Monitor& monitor) const {
  Executor executor(forest.parameters.n_jobs, monitor);
  std::vector<std::vector<double>> rises(forest.trees.size());
  executor.begin_stage("Shuffling features out of bag", rises.size());
  executor.for_each(rises.size(), [&](std::size_t tree, std::size_t) {
    rises[tree] = TreeShuffler(*this, forest.trees[tree], tree).rises(executor);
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
