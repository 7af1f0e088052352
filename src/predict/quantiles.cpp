#include "hornbeam/quantiles.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/fail.h"
#include "hornbeam/settings.h"
#include "predict/engine.h"

namespace hornbeam {
namespace {

// A leaf's run among its tree's samples.
struct Samples {
  std::uint32_t start = 0;
  std::uint32_t count = 0;
};

// For trees × rows leaves. Going tree by tree keeps to one tree's memory at a time.
std::vector<Samples> samples_of(const Model& model, std::span<const std::uint32_t> leaves, std::size_t rows) {
  std::vector<Samples> samples(leaves.size());
  for (std::size_t t = 0; t < model.trees.size(); ++t) {
    const Tree& tree = model.trees[t];
    for (std::size_t i = t * rows; i < (t + 1) * rows; ++i) {
      const std::uint32_t* starts = &tree.sample_starts[tree.nodes[leaves[i]].index()];
      samples[i] = {starts[0], starts[1] - starts[0]};
    }
  }
  return samples;
}

// One row's votes. They are whole numbers, so that their sums are exact and the quantiles keep their order.
class Votes {
 public:
  // The row's targets in each tree are `pitch` apart.
  void assign(const Model& model, const Samples* samples_of_row, std::size_t pitch) {
    const std::uint64_t votes_of_tree = (std::uint64_t{1} << 62) / model.trees.size();
    leaves_.clear();
    total_ = 0;
    std::size_t samples = 0;
    for (const Tree& tree : model.trees) {
      const std::span targets(tree.samples.data() + samples_of_row->start, samples_of_row->count);
      samples_of_row += pitch;
      leaves_.push_back({targets, votes_of_tree / targets.size()});
      total_ += leaves_.back().votes_each * targets.size();
      samples += targets.size();
    }
    sorted_.clear();
    if (samples <= kMostToSort * leaves_.size()) sort();
  }

  double quantile(double level) const {
    // A level that a sum of votes meets exactly must not be missed by their rounding.
    const auto needed = std::max<std::uint64_t>(
        1, static_cast<std::uint64_t>(level * (1 - 1e-9) * static_cast<double>(total_)));
    if (sorted_.empty()) return bisect(needed);
    return number_in(std::ranges::lower_bound(sorted_, needed, {}, &hwy::K64V64::value)->key);
  }

 private:
  // Targets in a leaf, on average. Larger leaves are searched where they lie.
  static constexpr std::size_t kMostToSort = 48;

  struct Leaf {
    std::span<const double> targets;  // ascending
    std::uint64_t votes_each = 0;
  };

  // Lists the targets in order, with their running votes.
  void sort() {
    for (const Leaf& leaf : leaves_) {
      if (leaf.targets.front() == leaf.targets.back()) {
        sorted_.push_back({leaf.votes_each * leaf.targets.size(), cell_of(leaf.targets.front())});
        continue;
      }
      for (const double target : leaf.targets) sorted_.push_back({leaf.votes_each, cell_of(target)});
    }
    hwy::VQSort(sorted_.data(), sorted_.size(), hwy::SortAscending());
    for (std::size_t i = 1; i < sorted_.size(); ++i) sorted_[i].value += sorted_[i - 1].value;
  }

  // Each round tries the middle of the leaf with the most targets left, and discards what that rules out.
  double bisect(std::uint64_t needed) const {
    std::vector<Leaf> left = leaves_;
    std::vector<std::size_t> ends(left.size());
    while (true) {
      const auto most =
          std::ranges::max(left, {}, [](const Leaf& leaf) { return leaf.targets.size(); }).targets;
      const double pivot = most[most.size() / 2];
      std::uint64_t up_to = 0;
      for (std::size_t i = 0; i < left.size(); ++i) {
        ends[i] = static_cast<std::size_t>(std::ranges::upper_bound(left[i].targets, pivot) -
                                           left[i].targets.begin());
        up_to += ends[i] * left[i].votes_each;
      }
      if (up_to < needed) {
        needed -= up_to;
        for (std::size_t i = 0; i < left.size(); ++i) left[i].targets = left[i].targets.subspan(ends[i]);
        continue;
      }
      std::uint64_t below = 0;
      for (Leaf& leaf : left) {
        leaf.targets = {leaf.targets.begin(), std::ranges::lower_bound(leaf.targets, pivot)};
        below += leaf.targets.size() * leaf.votes_each;
      }
      if (below < needed) return pivot;
    }
  }

  std::vector<Leaf> leaves_;
  std::uint64_t total_ = 0;
  std::vector<hwy::K64V64> sorted_;
};

}  // namespace

void check_quantiles(const Model& model, std::span<const double> levels, Spelling spelling) {
  if (!model.parameters.quantiles) {
    fail(ErrorKind::usage, "quantiles need a regression forest that was fitted with {}.",
         spell_setting("quantiles", true, spelling));
  }
  for (const double level : levels) {
    if (!(level >= 0 && level <= 1))
      fail(ErrorKind::usage, "a quantile's level is {}, but must be from 0 to 1, such as 0.95.", level);
  }
}

void predict_quantiles(const Predictor& predictor, const Table& table, std::span<const double> levels,
                       std::span<double> out, const PredictOptions& options) {
  const Model& model = predictor.model();
  check_quantiles(model, levels);
  check_size(out.size(), table.rows() * levels.size());
  const BoundTable bound = bind_table(table, predictor, options);
  const BlockPlan plan{.rows = table.rows(),
                       .nanoseconds_a_row = 40.0 * static_cast<double>(model.trees.size()),
                       .stage = "Finding quantiles"};
  const auto vote = [&](const RowBlock& block, std::span<const std::uint32_t> leaves) {
    const std::vector<Samples> samples = samples_of(model, leaves, block.count);
    Votes votes;
    double* quantile = out.data() + block.begin * levels.size();
    for (std::size_t row = 0; row < block.count; ++row) {
      votes.assign(model, &samples[row], block.count);
      for (const double level : levels) *quantile++ = votes.quantile(level);
      if (row % 16 == 0) block.checkpoint();
    }
  };
  predictor.engine().find_leaves(plan, cells_of(bound), options, vote);
}

}  // namespace hornbeam
