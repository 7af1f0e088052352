#include "learn/out_of_bag.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "hornbeam/metrics.h"
#include "loss/deviance.h"
#include "loss/metrics.h"
#include "model/walk_together.h"

namespace hornbeam {
namespace {

// Rows are scored a block at a time, tree after tree, so that their sums do not depend on the threads.
struct Block {
  std::size_t begin = 0;
  std::size_t size = 0;
};

// After each tree, over the rows that have a prediction so far.
struct CurvePoint {
  double loss = 0;
  double weight = 0;
};

class BlockScorer {
 public:
  BlockScorer(const BaggedRows& bagged, Block block, std::span<double> sums)
      : bagged_(bagged), block_(block), sums_(sums), votes_(block.size, 0), losses_(block.size, 0) {
    const RankedTable& table = bagged.set.table;
    const std::size_t features = table.columns.size();
    constexpr std::size_t kRowsAtOnce = 256;
    cells_.room_for(block.size * features);
    for (std::size_t first = 0; first < block.size; first += kRowsAtOnce) {
      for (std::size_t feature = 0; feature < features; ++feature) {
        table.columns[feature].read(block.begin + first, std::min(kRowsAtOnce, block.size - first),
                                    &cells_[first * features + feature], features);
      }
    }
  }

  CurvePoint add_tree(const Tree& tree, const std::vector<bool>& left_out) {
    rows_.resize(block_.size);
    std::size_t count = 0;
    for (std::uint32_t i = 0; i < block_.size; ++i) {
      rows_[count] = i;
      count += left_out[block_.begin + i] ? 1 : 0;
    }
    rows_.resize(count);
    leaves_.assign(count, 0);
    const std::size_t features = bagged_.set.table.columns.size();
    walk_together(tree, [&](std::size_t i) { return &cells_[rows_[i] * features]; }, leaves_, walking_);
    for (std::size_t i = 0; i < count; ++i) add_vote(rows_[i], tree.value(leaves_[i]));
    // Summed afresh, as a loss can be huge after one tree and ordinary after the next.
    return {std::reduce(losses_.begin(), losses_.end()), weight_};
  }

  void finish() {
    const std::size_t width = sums_.size() / block_.size;
    for (std::size_t i = 0; i < block_.size; ++i) {
      const double exposure = bagged_.set.targets.exposure(block_.begin + i);
      for (double& sum : sums_.subspan(i * width, width)) {
        sum = votes_[i] > 0 ? sum / votes_[i] * exposure : std::numeric_limits<double>::quiet_NaN();
      }
    }
  }

 private:
  void add_vote(std::size_t i, std::span<const double> value) {
    const std::span<double> sum = sums_.subspan(i * value.size(), value.size());
    std::ranges::transform(sum, value, sum.begin(), std::plus());
    const double weight = bagged_.set.targets.weight(block_.begin + i);
    if (++votes_[i] == 1) weight_ += weight;
    losses_[i] = weight > 0 ? weight * bagged_.loss(block_.begin + i, sum, votes_[i]) : 0;
  }

  const BaggedRows& bagged_;
  Block block_;
  std::span<double> sums_;
  Buffer<double> cells_;
  std::vector<double> votes_;
  std::vector<double> losses_;
  double weight_ = 0;
  std::vector<std::uint32_t> rows_;
  std::vector<std::uint32_t> leaves_;
  std::vector<std::uint32_t> walking_;
};

std::vector<std::vector<bool>> rows_left_out(const Bootstrap& bootstrap, std::size_t trees,
                                             Executor& executor) {
  std::vector<std::vector<bool>> left_out(trees);
  std::vector<std::vector<std::uint32_t>> draws(executor.threads());
  executor.for_each(trees, [&](std::size_t tree, std::size_t thread) {
    bootstrap.draw(tree, draws[thread]);
    left_out[tree].assign(draws[thread].begin(), draws[thread].end());
    left_out[tree].flip();
  });
  return left_out;
}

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

double BaggedRows::loss(std::size_t row, std::span<const double> value, double votes) const {
  const double target = set.targets.values[row];
  if (is_for_classes(set.score))
    return static_cast<double>(std::ranges::max_element(value) - value.begin()) == target ? 0 : 1;
  const double prediction = value[0] / votes * set.targets.exposure(row);
  // Without shrinkage a leaf's rate can be zero, and one claim there would make every figure infinite.
  if (set.score == Score::poisson) return poisson_deviance(target, std::max(prediction, 1e-9 * target));
  return (target - prediction) * (target - prediction);
}

OutOfBagScore BaggedRows::score(const Model& forest, const Monitor& monitor) const {
  constexpr std::size_t kCellsInBlock = 1 << 19;
  Executor executor(forest.parameters.n_jobs, monitor);
  const std::size_t rows = set.table.rows;
  const std::size_t trees = forest.trees.size();
  const std::size_t block_size =
      std::max<std::size_t>(64, std::min(rows / 8 + 1, kCellsInBlock / (set.table.columns.size() + 1)));
  const std::size_t blocks = (rows + block_size - 1) / block_size;
  executor.begin_stage("Scoring out of bag", blocks);
  const std::vector<std::vector<bool>> left_out = rows_left_out(bootstrap, trees, executor);
  OutOfBagScore result{
      std::vector<double>(rows * forest.outputs(), 0), {}, {loss_metric(), Sample::out_of_bag, {}}};
  std::vector<CurvePoint> points(blocks * trees);
  executor.for_each(blocks, [&](std::size_t number, std::size_t) {
    const Block block{number * block_size, std::min(block_size, rows - number * block_size)};
    BlockScorer scorer(
        *this, block,
        std::span(result.predictions).subspan(block.begin * forest.outputs(), block.size * forest.outputs()));
    for (std::size_t tree = 0; tree < trees; ++tree) {
      points[tree * blocks + number] = scorer.add_tree(forest.trees[tree], left_out[tree]);
      executor.checkpoint();
    }
    scorer.finish();
    executor.advance();
  });
  for (std::size_t tree = 0; tree < trees; ++tree) {
    CurvePoint total;
    for (const CurvePoint& point : std::span(points).subspan(tree * blocks, blocks)) {
      total = {total.loss + point.loss, total.weight + point.weight};
    }
    result.curve.values.push_back(total.loss / total.weight);
  }
  result.figures = figures_from({forest.parameters, set.targets, result.predictions});
  return result;
}

}  // namespace hornbeam
