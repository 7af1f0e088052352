// Breiman's permutation importance: the rise in each tree's loss on its out-of-bag rows when one feature is
// shuffled among them, averaged over the trees. Shuffling a feature can only change a row's leaf from the
// first node on its path that tests it, so only that part of the path is walked again.
#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "learn/out_of_bag.h"
#include "refine/held_out_loss.h"

namespace hornbeam {
namespace {

struct ShuffledRow {
  RankedRow own;
  RankedRow donor;
  std::uint32_t shuffled;
  double operator[](std::uint32_t feature) const {
    return feature == shuffled ? donor[feature] : own[feature];
  }
};

class TreeShuffler {
 public:
  TreeShuffler(const BaggedRows& bagged, const Tree& tree, std::size_t number)
      : bagged_(bagged), tree_(tree), key_(subkey(bagged.bootstrap.key(number), ~0ULL)) {
    std::vector<std::uint32_t> draws;
    bagged.bootstrap.draw(number, draws);
    for (std::uint32_t row = 0; row < draws.size(); ++row) {
      if (draws[row] == 0 && bagged.set.counts(row)) rows_.push_back(row);
    }
    donors_ = rows_;
    Random(key_).shuffle(std::span(donors_));
  }

  // By feature; empty where the tree left no row out.
  std::vector<double> rises(Executor& executor) {
    if (rows_.empty()) return {};
    rises_.assign(bagged_.set.table.columns.size(), 0);
    last_shuffled_for_.assign(rises_.size(), rows_.size());
    double weight = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      add_row(i);
      weight += bagged_.set.targets.weight(rows_[i]);
      if (i % 1024 == 0) executor.checkpoint();
    }
    for (double& rise : rises_) rise /= weight;
    return std::move(rises_);
  }

 private:
  void add_row(std::size_t i) {
    path_.clear();
    walk_down(tree_, RankedRow{bagged_.set.table, rows_[i]},
              [this](std::uint32_t node) { path_.push_back(node); });
    const double loss = bagged_.loss(rows_[i], tree_.value(path_.back()), 1);
    for (std::size_t step = 0; step + 1 < path_.size(); ++step) {
      const Node& node = tree_.nodes[path_[step]];
      if (node.kind() != NodeKind::oblique) {
        shuffle(i, node.feature(), path_[step], loss);
        continue;
      }
      for (const auto& term : tree_.projections[node.index()].terms)
        shuffle(i, term.feature, path_[step], loss);
    }
  }

  void shuffle(std::size_t i, std::uint32_t feature, std::uint32_t from, double loss) {
    if (std::exchange(last_shuffled_for_[feature], i) == i) return;
    const RankedTable& table = bagged_.set.table;
    // Each feature takes the one shuffled list from a different start.
    const std::uint32_t donor = donors_[(i + (subkey(key_, feature) >> 1)) % donors_.size()];
    const std::uint32_t leaf = tree_.find_leaf(ShuffledRow{{table, rows_[i]}, {table, donor}, feature}, from);
    if (leaf == path_.back()) return;
    rises_[feature] +=
        bagged_.set.targets.weight(rows_[i]) * (bagged_.loss(rows_[i], tree_.value(leaf), 1) - loss);
  }

  const BaggedRows& bagged_;
  const Tree& tree_;
  std::uint64_t key_;
  std::vector<std::uint32_t> rows_;
  std::vector<std::uint32_t> donors_;
  std::vector<std::uint32_t> path_;
  std::vector<std::size_t> last_shuffled_for_;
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
