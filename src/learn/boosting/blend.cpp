#include "learn/boosting/blend.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/wide_sum.h"
#include "learn/boosting/row_passes.h"

namespace hornbeam {
namespace {

// How unlikely a blend is: the held-out rows' negative log likelihood, and a prior that matters where they
// are few.
class Judge {
 public:
  Judge(const BoostingProblem& problem, std::span<const HeldOut> styles)
      : styles_(styles),
        rows_(styles[0]),
        objective_(problem.measured_objective()),
        process_(1, problem.executor, problem.cluster),
        scores_(objective_.outputs * size()),
        normalisers_(size()),
        losses_(size()) {
    row_count_ = static_cast<double>(process_.member(0).total<std::uint64_t>(size()));
    std::ranges::fill(losses_, 1);
    weight_ = weighted_sum();
    std::ranges::transform(rows_.targets, losses_.begin(),
                           [&](double target) { return constant_loss(objective_, target); });
    constant_ = weighted_sum();
  }

  double operator()(const Blend& blend) {
    // The weights are thought to be within 0.6 of each other, and their sum within 0.2 of 1.
    constexpr double kUnevenness = 1.5;
    constexpr double kScale = 12.5;
    const double sum = std::accumulate(blend.weights.begin(), blend.weights.end(), 0.0);
    const double mean = sum / static_cast<double>(blend.weights.size());
    double prior = kScale * (sum - 1) * (sum - 1) + blend.shift * blend.shift;
    for (const double weight : blend.weights) prior += kUnevenness * (weight - mean) * (weight - mean);
    const double loss = std::max(mean_loss(blend), std::numeric_limits<double>::min());
    // The other losses have a unit, which their logarithm drops.
    return prior + row_count_ * (objective_.loss == Loss::log_loss ? loss : std::log(loss) / 2);
  }

 private:
  std::size_t size() const { return rows_.targets.size(); }

  double weighted_sum() {
    multiply(losses_.data(), rows_.weights.data(), size(), losses_.data());
    WideSum sum;
    sum.add(losses_);
    return process_.member(0).total(sum).value();
  }

  double mean_loss(const Blend& blend) {
    for (std::size_t output = 0; output < objective_.outputs; ++output) {
      double* scores = scores_.data() + output * size();
      for (std::size_t i = 0; i < size(); ++i) scores[i] = rows_.starts[output][i] + blend.shift;
      for (std::size_t style = 0; style < styles_.size(); ++style) {
        const double weight = blend.weights[style];
        const double* moves = styles_[style].moves[output].data();
        for (std::size_t i = 0; i < size(); ++i) scores[i] += weight * moves[i];
      }
    }
    const ScoredRows rows{size(), rows_.targets.data(), scores_.data(), size(), normalisers_.data()};
    if (objective_.outputs > 1) softmax_normalisers(objective_, rows, normalisers_.data());
    varying_losses(objective_, rows, losses_.data());
    return (constant_ + weighted_sum()) / weight_;
  }

  std::span<const HeldOut> styles_;
  const HeldOut& rows_;
  Objective objective_;
  Team process_;
  std::vector<double> scores_;
  std::vector<double> normalisers_;
  std::vector<double> losses_;
  double row_count_ = 0;
  double weight_ = 0;
  double constant_ = 0;
};

// Styles mostly agree, so the way to a better blend is often to pass weight from one to another. Likewise a
// larger sum is often better only with another shift.
std::vector<Blend> neighbours(const Blend& blend, double step, bool shifts) {
  std::vector<Blend> found;
  for (const double change : {step, -step}) {
    if (shifts) found.push_back({blend.weights, blend.shift + change});
    for (std::size_t to = 0; to < blend.weights.size(); ++to) {
      Blend changed = blend;
      changed.weights[to] += change;
      found.push_back(changed);
      if (shifts) found.push_back({changed.weights, blend.shift - change});
      for (std::size_t from = 0; from < to; ++from) {
        found.push_back(changed);
        found.back().weights[from] -= change;
      }
    }
  }
  std::erase_if(found, [](const Blend& one) {
    return std::ranges::min(one.weights) < 0 || std::ranges::max(one.weights) == 0;
  });
  return found;
}

// A pattern search, which needs no derivatives and so serves every loss. Styles that are out stay out.
Blend descend(Judge& judge, Blend best, bool shifts, double first_step, std::span<const std::size_t> out) {
  constexpr double kLastStep = 1.0 / 64;
  constexpr double kLeastProgress = 1e-3;
  double lowest = judge(best);
  for (double step = first_step; step >= kLastStep;) {
    const double before = lowest;
    for (Blend& rival : neighbours(best, step, shifts)) {
      if (std::ranges::any_of(out, [&](std::size_t style) { return rival.weights[style] > 0; })) continue;
      if (const double found = judge(rival); found < lowest - kLeastProgress) {
        lowest = found;
        best = std::move(rival);
      }
    }
    if (lowest == before || std::isnan(lowest)) step /= 2;
  }
  return best;
}

}  // namespace

Blend find_blend(const BoostingProblem& problem, std::span<const HeldOut> styles) {
  // A style with less is not worth fitting again.
  constexpr double kLeastWeight = 0.1;
  const bool shifts = problem.objective.link() == Link::logistic && problem.parameters.init == Init::best;
  Judge judge(problem, styles);
  Blend blend{std::vector(styles.size(), 0.0)};
  blend.weights[0] = 1;
  blend = descend(judge, blend, shifts, 0.25, {});
  std::vector<std::size_t> out;
  const double least = std::min(kLeastWeight, std::ranges::max(blend.weights));
  bool changed = false;
  for (std::size_t style = 0; style < styles.size(); ++style) {
    if (blend.weights[style] >= least) continue;
    out.push_back(style);
    changed |= std::exchange(blend.weights[style], 0) > 0;
  }
  return changed ? descend(judge, blend, shifts, 1.0 / 16, out) : blend;
}

}  // namespace hornbeam
