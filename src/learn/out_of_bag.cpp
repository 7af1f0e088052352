#include "learn/out_of_bag.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "hornbeam/metrics.h"
#include "loss/metrics.h"
#include "predict/walker.h"

namespace hornbeam {
namespace {

constexpr std::size_t kFewClasses = 16;
constexpr std::size_t kCellsInBlock = 1 << 18;

// Packing all trees at once would nearly double the forest's memory. A group is large enough to repay reading
// the rows once more.
std::size_t trees_at_once(const Model& forest) {
  constexpr std::size_t kNodes = 1 << 20;
  constexpr std::size_t kFeaturesATreeRepays = 4;
  const std::size_t by_nodes = kNodes / forest.trees.front().nodes.size();
  return std::clamp<std::size_t>(std::max(by_nodes, forest.schema.features.size() / kFeaturesATreeRepays), 4,
                                 64);
}

// After each tree, over the rows that have a prediction so far.
struct CurvePoint {
  double loss = 0;
  double weight = 0;
};

// Whether another class has more votes, or as many and comes first. Of many classes, this is quicker than
// finding the winner.
bool is_outvoted(std::span<const double> votes, std::size_t label) {
  if (votes.size() <= kFewClasses) return first_largest(votes) != label;
  const double own = votes[label];
  return std::ranges::any_of(votes.first(label), [own](double other) { return other >= own; }) ||
         std::ranges::any_of(votes.subspan(label), [own](double other) { return other > own; });
}

// Each row's votes so far. Rows are taken a block at a time, tree after tree, so that no sum depends on the
// threads.
class Ballot {
 public:
  Ballot(const BaggedRows& bagged, const Model& forest)
      : bagged_(bagged),
        forest_(forest),
        rows_(bagged.set.table.rows),
        block_size_(std::max<std::size_t>(
            64, std::min(rows_ / 8 + 1,
                         kCellsInBlock / (bagged.set.table.columns.size() + 4 * forest.outputs())))),
        sums_(rows_ * forest.outputs()),
        votes_(rows_),
        losses_(rows_),
        weights_((rows_ + block_size_ - 1) / block_size_) {}

  // Adds trees [first, first + count), and gives the curve's value after each.
  std::vector<double> add_trees(std::size_t first, std::size_t count, Executor& executor) {
    const Walker walker(forest_, std::span(forest_.trees).subspan(first, count), executor);
    std::vector<std::vector<std::uint32_t>> left_out(count);
    executor.for_each(
        count, [&](std::size_t tree, std::size_t) { left_out[tree] = bagged_.left_out(first + tree); });
    const std::size_t blocks = weights_.size();
    std::vector<CurvePoint> points(count * blocks);
    std::vector<Scratch> scratch(executor.threads());
    executor.for_each(blocks, [&](std::size_t block, std::size_t thread) {
      Scratch& own = scratch[thread];
      own.cells = walker.encode(bagged_.cells(), block * block_size_, size_of(block), own.memory);
      for (std::size_t tree = 0; tree < count; ++tree) {
        points[tree * blocks + block] = add_tree(walker, tree, left_out[tree], block, own);
        executor.checkpoint();
      }
    });
    std::vector<double> curve;
    for (std::size_t tree = 0; tree < count; ++tree) {
      CurvePoint total;
      for (const CurvePoint& point : std::span(points).subspan(tree * blocks, blocks))
        total = {total.loss + point.loss, total.weight + point.weight};
      curve.push_back(total.loss / total.weight);
    }
    return curve;
  }

  std::vector<double> take_predictions() {
    const std::size_t width = forest_.outputs();
    for (std::size_t row = 0; row < rows_; ++row) {
      const double exposure = bagged_.set.targets.exposure(row);
      for (double& sum : std::span(sums_).subspan(row * width, width))
        sum = votes_[row] > 0 ? sum / votes_[row] * exposure : std::numeric_limits<double>::quiet_NaN();
    }
    return std::move(sums_);
  }

 private:
  struct Scratch {
    Buffer<std::uint64_t> memory;
    WalkCells cells;
    std::vector<std::uint32_t> rows;  // counted from the block's first
  };

  std::size_t size_of(std::size_t block) const { return std::min(block_size_, rows_ - block * block_size_); }

  CurvePoint add_tree(const Walker& walker, std::size_t tree, std::span<const std::uint32_t> left_out,
                      std::size_t block, Scratch& scratch) {
    const std::size_t begin = block * block_size_;
    rows_within(left_out, begin, size_of(block), scratch.rows);
    walker.add_listed(scratch.cells, scratch.rows, tree, &sums_[begin * forest_.outputs()]);
    double weight = weights_[block];
    for (const std::uint32_t row : scratch.rows) weight += count_vote(begin + row);
    weights_[block] = weight;
    // Summed afresh, as a loss can be huge after one tree and ordinary after the next.
    const auto losses = std::span(losses_).subspan(begin, size_of(block));
    return {std::reduce(losses.begin(), losses.end()), weight};
  }

  // Takes note of the vote just added. Returns the row's weight if this is its first vote, and otherwise 0.
  double count_vote(std::size_t row) {
    const auto sum = std::span(sums_).subspan(row * forest_.outputs(), forest_.outputs());
    const double weight = bagged_.set.targets.weight(row);
    const std::uint32_t votes = ++votes_[row];
    const double loss =
        is_for_classes(bagged_.set.score)
            ? static_cast<double>(is_outvoted(sum, static_cast<std::size_t>(bagged_.set.targets.values[row])))
            : bagged_.loss(row, sum[0] / votes);
    losses_[row] = weight > 0 ? weight * loss : 0;
    return votes == 1 ? weight : 0;
  }

  const BaggedRows& bagged_;
  const Model& forest_;
  std::size_t rows_;
  std::size_t block_size_;
  std::vector<double> sums_;
  std::vector<std::uint32_t> votes_;
  std::vector<double> losses_;
  std::vector<double> weights_;  // of each block's rows that have a vote
};

std::vector<Figure> figures_from(const Scored& scored) {
  double rows = 0;
  scored.for_each_row([&](std::size_t, double) { ++rows; });
  std::vector<Figure> figures{{"rows scored", Sample::out_of_bag, rows}};
  std::vector<std::string_view> metrics{metric::kErrorRate, metric::kBrier};
  if (scored.parameters.task == Task::regression) metrics = {metric::kRmse, metric::kR2};
  if (scored.parameters.effective_criterion() == Criterion::poisson)
    metrics.push_back(metric::kPoissonDeviance);
  if (scored.parameters.criterion == Criterion::absolute_error) metrics.push_back(metric::kMae);
  for (const std::string_view name : metrics) {
    if (const auto value = measure(name, scored))
      figures.push_back({std::string(name), Sample::out_of_bag, *value});
  }
  return figures;
}

}  // namespace

std::string BaggedRows::loss_metric() const {
  if (is_for_classes(set.score)) return std::string(metric::kErrorRate);
  return set.score == Score::poisson ? std::string(metric::kPoissonDeviance) : "mean squared error";
}

std::vector<std::uint32_t> BaggedRows::left_out(std::size_t tree) const {
  std::vector<std::uint32_t> draws;
  bootstrap.draw(tree, draws);
  // The list overwrites the draws that it has passed.
  std::size_t count = 0;
  for (std::uint32_t row = 0; row < draws.size(); ++row) {
    const bool is_out = draws[row] == 0;
    draws[count] = row;
    count += is_out ? 1 : 0;
  }
  return {draws.begin(), draws.begin() + static_cast<std::ptrdiff_t>(count)};
}

ReadCells BaggedRows::cells() const {
  return [this](std::size_t feature, std::size_t begin, std::span<double> out) {
    set.table.columns[feature].read(begin, out.size(), out.data(), 1);
  };
}

void rows_within(std::span<const std::uint32_t> rows, std::size_t begin, std::size_t count,
                 std::vector<std::uint32_t>& within) {
  within.assign(std::ranges::lower_bound(rows, begin), std::ranges::lower_bound(rows, begin + count));
  for (std::uint32_t& row : within) row -= static_cast<std::uint32_t>(begin);
}

OutOfBagScore BaggedRows::score(const Model& forest, const Monitor& monitor) const {
  Executor executor(forest.parameters.n_jobs, monitor);
  const std::size_t trees = forest.trees.size();
  const std::size_t together = trees_at_once(forest);
  executor.begin_stage("Scoring out of bag", trees);
  OutOfBagScore result{.curve = {loss_metric(), Sample::out_of_bag}};
  Ballot ballot(*this, forest);
  for (std::size_t first = 0; first < trees; first += together) {
    const std::vector<double> values = ballot.add_trees(first, std::min(together, trees - first), executor);
    result.curve.values.insert(result.curve.values.end(), values.begin(), values.end());
    executor.advance(values.size());
  }
  result.predictions = ballot.take_predictions();
  result.figures = figures_from({forest.parameters, set.targets, result.predictions});
  return result;
}

}  // namespace hornbeam
