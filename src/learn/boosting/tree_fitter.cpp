#include "learn/boosting/tree_fitter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "learn/boosting/leaf_values.h"
#include "learn/boosting/routing.h"
#include "learn/boosting/row_passes.h"

namespace hornbeam {
namespace {

struct Sizes {
  std::uint64_t rows = 0;
  WideSum residuals;
  WideSum hessians;
  WideSum weights;

  Sizes& operator+=(const Sizes& other) {
    rows += other.rows;
    residuals += other.residuals;
    hessians += other.hessians;
    weights += other.weights;
    return *this;
  }
};

const double* data_or_null(const std::vector<double>& values) {
  return values.empty() ? nullptr : values.data();
}

// Validation rows have no numbers, and are never drawn.
std::size_t draw_block(const BoostingRows& rows, const RowDraw& draw, IndexRange block, double* drawn) {
  const std::size_t end = std::clamp(rows.training, block.begin, block.end);
  std::fill(drawn + end, drawn + block.end, 0);
  return draw_rows(draw, block.begin, end, drawn);
}

}  // namespace

TreeWork::TreeWork(const BoostingProblem& problem, const ModelState& state)
    : residuals(problem.rows.size()), leaf_of_row(problem.rows.size()) {
  const std::size_t rows = problem.rows.size();
  if (problem.objective.link() != Link::identity) hessians = Buffer<double>(rows);
  if (state.style.subsample < 1) drawn = Buffer<double>(rows);
  if (problem.binned) packed.cells = Buffer<std::uint64_t>(rows);
  if (problem.binned && state.rules.search.minimums.weight > 0)
    packed.weight_cells = Buffer<std::uint64_t>(rows);
}

TreeFitter::TreeFitter(const BoostingProblem& problem, ModelState& state, TreeWork& work, Member& member,
                       IndexRange shard)
    : problem_(problem),
      state_(state),
      work_(work),
      member_(member),
      shard_(shard),
      objective_(problem.objective),
      maker_(make_tree_maker(problem, state.rules, work.packed, member, shard, work.leaf_of_row.data())) {}

void TreeFitter::set_scores(std::span<const double> base) {
  if (state_.classes) return state_.classes->start(shard_, base);
  const BoostingRows& rows = problem_.rows;
  for (std::size_t output = 0; output < base.size(); ++output) {
    double* scores = state_.scores.data() + output * rows.size();
    for (std::size_t row = shard_.begin; row < shard_.end; ++row)
      scores[row] = base[output] + rows.offset(row);
  }
}

std::vector<double> TreeFitter::start() {
  std::vector<double> base(objective_.outputs, 0);
  const bool from_zero = problem_.parameters.init == Init::zero;
  if (!from_zero && objective_.loss == Loss::log_loss) base = class_scores();
  set_scores(base);
  if (from_zero || objective_.loss == Loss::log_loss) return base;
  // The best constant is the step of a tree without splits. Huber's delta settles with a second step, and a
  // log link takes as many as it needs to get near the targets.
  for (int steps = 1;; ++steps) {
    const double step = best_constant();
    base[0] += step;
    set_scores(base);
    const bool again = objective_.link() == Link::exp ? std::abs(step) > 10 && steps < 20
                                                      : objective_.loss == Loss::huber && steps < 2;
    if (!again) return base;
  }
}

std::vector<double> TreeFitter::class_scores() {
  for (std::size_t row = shard_.begin; row < shard_.end; ++row) {
    work_.leaf_of_row[row] = static_cast<std::uint16_t>(problem_.rows.targets[row]);
  }
  const RowValues weights{data_or_null(state_.roles.train), state_.training_weight};
  std::vector<double> scores =
      sums_by_leaf(leaf_rows(std::max<std::size_t>(2, objective_.outputs)), {&weights, 1})[0];
  // A class that the training rows lack must not become impossible.
  for (double& score : scores) {
    score = std::log((score > 0 ? score : problem_.rows.typical_weight / 2) / state_.training_weight.value());
  }
  return objective_.outputs == 1 ? std::vector{scores[1] - scores[0]} : scores;
}

double TreeFitter::best_constant() {
  const Gradients gradients = find_gradients(0, Step::gradient, 1, 0);
  std::fill(&work_.leaf_of_row[shard_.begin], &work_.leaf_of_row[shard_.end], 0);
  return leaf_steps(gradients, sum_leaves(gradients, {static_cast<double>(gradients.rows)}), Step::gradient,
                    0)[0];
}

// As in Friedman (2001), the largest tenth of the errors count as outliers.
void TreeFitter::adapt_huber_delta() {
  write_errors();
  for (std::size_t row = shard_.begin; row < shard_.end; ++row) {
    work_.residuals[row] = std::abs(work_.residuals[row]);
    work_.leaf_of_row[row] = 0;
  }
  const RowValues weights{data_or_null(state_.roles.train), state_.training_weight};
  const double delta = quantiles_by_leaf(leaf_rows(1), work_.residuals.data(), weights, 0.9)[0];
  // Where nine tenths are fitted exactly, the others are all that is left to learn.
  objective_.huber_delta = delta > 0 ? delta : std::numeric_limits<double>::max();
}

Gradients TreeFitter::find_gradients(std::size_t output, Step step, double share, std::uint64_t key) {
  if (problem_.adapts_huber_delta()) adapt_huber_delta();
  const double* trained = data_or_null(state_.roles.train);
  const double* weights = share < 1 ? work_.drawn.data() : trained;
  const bool curved = work_.hessians.data() != nullptr;
  std::array<double, kRowsPerPass> ones;
  const auto numbers = problem_.rows.numbers;
  const RowDraw draw{key, draw_limit(share), numbers.empty() ? nullptr : numbers.data(), trained};
  Sizes sizes;
  for (std::size_t begin = shard_.begin; begin < shard_.end; begin += kRowsPerPass) {
    const std::size_t size = std::min(kRowsPerPass, shard_.end - begin);
    double* residuals = &work_.residuals[begin];
    double* hessians = curved ? &work_.hessians[begin] : ones.data();
    if (state_.classes) {
      state_.classes->derivatives({begin, begin + size}, group_, residuals, hessians);
    } else {
      derivatives(objective_, step, state_.scored(problem_.rows, begin, size), output, residuals, hessians);
    }
    if (share < 1) {
      sizes.rows += draw_block(problem_.rows, draw, {begin, begin + size}, work_.drawn.data());
      sizes.weights.add({weights + begin, size});
    }
    if (weights != nullptr) multiply(residuals, weights + begin, size, residuals);
    if (weights != nullptr && curved) multiply(hessians, weights + begin, size, hessians);
    sizes.residuals.add_magnitudes({residuals, size});
    if (curved) sizes.hessians.add({hessians, size});
  }
  sizes = member_.total(sizes);
  if (std::isinf(sizes.residuals.value())) {
    fail(ErrorKind::data, "the predictions have grown without bound; use a smaller learning_rate");
  }
  const WideSum& weight_size = share < 1 ? sizes.weights : state_.training_weight;
  return {.residuals = work_.residuals.data(),
          .hessians = curved ? work_.hessians.data() : weights,
          .weights = weights,
          .rows = share < 1 ? sizes.rows : state_.training_rows,
          .residual_size = sizes.residuals,
          .hessian_size = curved ? sizes.hessians : weight_size,
          .weight_size = weight_size};
}

// In place of the residuals.
void TreeFitter::write_errors() {
  for (std::size_t row = shard_.begin; row < shard_.end; ++row) {
    work_.residuals[row] = problem_.rows.targets[row] - state_.scores[row];
  }
}

// Friedman's step: from the median, by the mean of the clipped errors around it.
std::vector<double> TreeFitter::huber_steps(const Gradients& gradients, const LeafSums& sums) {
  const LeafRows rows = leaf_rows(sums.weights.size());
  double* errors = work_.residuals.data();
  std::vector<double> steps =
      quantiles_by_leaf(rows, errors, {gradients.weights, gradients.weight_size}, 0.5);
  const double delta = objective_.huber_delta;
  for (std::size_t row = shard_.begin; row < shard_.end; ++row) {
    errors[row] = std::clamp(errors[row] - steps[rows.leaf_of_row[row]], -delta, delta);
  }
  const std::span own(errors + shard_.begin, shard_.size());
  if (gradients.weights != nullptr)
    multiply(own.data(), gradients.weights + shard_.begin, own.size(), own.data());
  WideSum size;
  size.add_magnitudes(own);
  size = member_.total(size);
  const RowValues clipped{errors, size};
  const std::vector<double> pulls = sums_by_leaf(rows, {&clipped, 1})[0];
  for (std::size_t leaf = 0; leaf < steps.size(); ++leaf) {
    if (sums.weights[leaf] > 0) steps[leaf] += pulls[leaf] / sums.weights[leaf];
  }
  return steps;
}

// `rows` are the leaves' counts, which are also their weights unless the rows have their own.
TreeFitter::LeafSums TreeFitter::sum_leaves(const Gradients& gradients, const std::vector<double>& rows) {
  const bool curved = work_.hessians.data() != nullptr;
  const bool weighted = problem_.rows.weighted;
  std::vector<RowValues> arrays{{gradients.residuals, gradients.residual_size}};
  if (curved) arrays.push_back({gradients.hessians, gradients.hessian_size});
  if (weighted) arrays.push_back({gradients.weights, gradients.weight_size});
  const std::vector<std::vector<double>> sums = sums_by_leaf(leaf_rows(rows.size()), arrays);
  const std::vector<double>& weights = weighted ? sums.back() : rows;
  return {sums[0], curved ? sums[1] : weights, weights};
}

std::vector<double> TreeFitter::leaf_steps(const Gradients& gradients, const LeafSums& sums, Step step,
                                           double l2) {
  const Loss loss = objective_.loss;
  if (loss != Loss::absolute_error && loss != Loss::quantile && loss != Loss::huber) {
    return steps_from_sums(sums.residuals, sums.hessians, l2,
                           objective_.link() == Link::exp && step == Step::gradient);
  }
  write_errors();
  if (loss == Loss::huber) return huber_steps(gradients, sums);
  return quantiles_by_leaf(leaf_rows(sums.weights.size()), work_.residuals.data(),
                           {gradients.weights, gradients.weight_size},
                           loss == Loss::quantile ? objective_.quantile : 0.5);
}

GrownTree TreeFitter::fit(std::size_t index, std::uint64_t key) {
  const Step step = problem_.parameters.step;
  const std::size_t output = index % problem_.trees_per_step();
  if (state_.classes) group_ = state_.classes->draw_group(index, subkey(key, 2));
  const Gradients gradients = find_gradients(output, step, state_.style.subsample, subkey(key, 0));
  Gradients for_splits = gradients;
  if (step == Step::gradient) {
    for_splits.hessians = gradients.weights;
    for_splits.hessian_size = gradients.weight_size;
  }
  GrownTree grown = maker_->grow(for_splits, subkey(key, 1));
  Tree& tree = grown.tree;
  const LeafSums sums = sum_leaves(gradients, leaf_covers(tree));
  tree.cover = totals_by_node(tree, sums.weights);
  maker_->finish(tree);
  const double l2 = problem_.plan.l2;
  if (state_.classes) {
    tree.width = static_cast<std::uint32_t>(objective_.outputs);
    tree.values = state_.classes->leaf_steps(leaf_rows(sums.weights.size()),
                                             {gradients.weights, gradients.weight_size}, l2);
  } else {
    tree.first_output = static_cast<std::uint32_t>(output);
    tree.values = leaf_steps(gradients, sums, step, l2);
  }
  if (!problem_.directions.empty()) keep_monotone(tree, sums.hessians, problem_.directions);
  shrink(tree.values, state_.style.learning_rate, objective_.link(), step);
  add_to_scores(tree);
  return grown;
}

void TreeFitter::replay(const Tree& tree) {
  route_rows(tree, problem_.tables, shard_, work_.leaf_of_row.data());
  add_to_scores(tree);
}

void TreeFitter::add_to_scores(const Tree& tree) {
  if (state_.classes) return state_.classes->add_steps(shard_, work_.leaf_of_row.data(), tree.values);
  double* scores = state_.scores.data() + tree.first_output * problem_.rows.size();
  add_leaf_values(tree.values, &work_.leaf_of_row[shard_.begin], {scores + shard_.begin, shard_.size()});
}

}  // namespace hornbeam
