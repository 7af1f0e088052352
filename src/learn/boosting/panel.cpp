#include "learn/boosting/panel.h"

#include <algorithm>
#include <mutex>

#include "base/fail.h"
#include "model/importance.h"

namespace hornbeam {

Panel::Panel(const BoostingProblem& problem, std::vector<Part> parts, std::vector<RowRoles> roles,
             std::span<std::vector<GrownTree>> trees, std::size_t first_stream)
    : problem_(problem), parts_(std::move(parts)), trees_(trees) {
  const std::size_t threads = problem.executor.threads();
  // Whole models keep threads busier than shares of a tree do, unless many threads would be left over.
  side_by_side_ = problem.cluster == nullptr && parts_.size() > 1 && 2 * parts_.size() > threads;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    boosters_.emplace_back(problem, parts_[i].style, std::move(roles[i]),
                           subkey(problem.parameters.random_state, first_stream + i),
                           side_by_side_ ? 1 : threads, trees_[i]);
  }
}

void Panel::advance(std::size_t rounds) {
  const std::size_t count = boosters_.size();
  const auto advance_one = [&](std::size_t i, std::size_t own_rounds) {
    boosters_[i].advance(own_rounds * parts_[i].steps, i == 0);
  };
  if (side_by_side_) {
    // The models take turns, or the last of five would leave one of two threads idle.
    const std::size_t threads = problem_.executor.threads();
    const std::size_t turns = count > threads ? threads : 1;
    std::vector<std::mutex> busy(count);
    problem_.executor.for_each(count * turns, [&](std::size_t task, std::size_t) {
      const std::scoped_lock lock(busy[task % count]);
      advance_one(task % count, (rounds + task / count) / turns);
    });
  } else {
    for (std::size_t i = 0; i < count; ++i) advance_one(i, rounds);
  }
  rounds_ += rounds;
}

// Each stretch is as long as patience demands in any case, so none is wasted.
std::size_t Panel::advance_to_best(std::size_t most_rounds) {
  const double tolerance = problem_.plan.tolerance;
  std::size_t best = 1;
  std::size_t last_progress = 1;
  const auto goal = [&] { return std::min(most_rounds, last_progress + parts_[0].style.patience); };
  while (rounds_ < goal()) {
    std::size_t round = rounds_;
    for (advance(goal() - rounds_); ++round <= rounds_;) {
      if (loss(round, true) < loss(best, true)) best = round;
      if (loss(round, true) < loss(last_progress, true) * (1 - tolerance)) last_progress = round;
    }
  }
  return best;
}

double Panel::loss(std::size_t round, bool held_out) const {
  LossTotal pooled;
  for (const Booster& booster : boosters_) {
    const LossTotal own = held_out ? booster.test_loss(round) : booster.training_loss(round);
    pooled = {pooled.loss + own.loss, pooled.weight + own.weight};
  }
  if (pooled.weight == 0) fail(ErrorKind::data, "none of the held-out rows has any weight");
  return problem_.measured_objective().report(pooled.loss / pooled.weight);
}

Curve Panel::curve(Sample sample) const {
  Curve curve{std::string(problem_.measured_objective().metric()), sample};
  for (std::size_t round = 1; round <= rounds_; ++round)
    curve.values.push_back(loss(round, sample != Sample::training));
  return curve;
}

HeldOut Panel::held_out(std::size_t round) const {
  HeldOut rows;
  rows.starts.resize(problem_.objective.outputs);
  rows.moves.resize(problem_.objective.outputs);
  for (const Booster& booster : boosters_) booster.add_held_out(round, rows);
  return rows;
}

void Panel::write(std::size_t rounds, bool keep_trees, Model& model) const {
  model.link = problem_.objective.link();
  // The parts have the same rows, and so the same start.
  model.base = boosters_[0].base();
  std::vector<double> importances(model.schema.features.size(), 0);
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const std::size_t count = parts_[i].steps * problem_.trees_per_step();
      for (GrownTree& grown : std::span(trees_[i]).subspan(round * count, count)) {
        std::vector<double> gains = grown.gains;
        // A split lowers the loss in proportion to the rate at which it is taken.
        const double rate = parts_[i].style.learning_rate / parts_[0].style.learning_rate;
        for (double& gain : gains) gain *= parts_[i].weight * rate;
        add_gains(grown.tree, gains, importances);
        Tree& tree = model.trees.emplace_back(keep_trees ? Tree(grown.tree) : std::move(grown.tree));
        for (double& value : tree.values) value *= parts_[i].weight;
      }
    }
  }
  model.trees_per_round = static_cast<std::uint32_t>(model.trees.size() / rounds);
  model.record.importances = as_shares(std::move(importances));
}

}  // namespace hornbeam
