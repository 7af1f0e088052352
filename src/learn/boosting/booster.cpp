#include "learn/boosting/booster.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/fail.h"
#include "learn/boosting/routing.h"
#include "learn/boosting/row_passes.h"

namespace hornbeam {
namespace {

// A number for each row, summed with its training weight and with its test weight.
struct RoleSums {
  WideSum train;
  WideSum test;

  void add(const RowRoles& roles, std::size_t begin, std::span<const double> values) {
    std::array<double, kRowsPerPass> products;
    const auto weighted = [&](const std::vector<double>& weights) {
      multiply(values.data(), &weights[begin], values.size(), products.data());
      return std::span(products).first(values.size());
    };
    train.add(roles.train.empty() ? values : weighted(roles.train));
    if (!roles.test.empty()) test.add(weighted(roles.test));
  }

  RoleSums& operator+=(const RoleSums& other) {
    train += other.train;
    test += other.test;
    return *this;
  }
};

// `write(begin, values)` gives the numbers of a block of rows.
template <class Write>
RoleSums sum_by_role(const RowRoles& roles, IndexRange rows, Member& member, const Write& write) {
  RoleSums sums;
  std::array<double, kRowsPerPass> block;
  for (std::size_t begin = rows.begin; begin < rows.end; begin += kRowsPerPass) {
    const auto values = std::span(block).first(std::min(kRowsPerPass, rows.end - begin));
    write(begin, values);
    sums.add(roles, begin, values);
  }
  return member.total(sums);
}

std::size_t finished_rounds(const std::vector<GrownTree>& trees, std::size_t outputs) {
  const auto unfinished =
      std::ranges::find_if(trees, [](const GrownTree& grown) { return grown.tree.nodes.empty(); });
  return static_cast<std::size_t>(unfinished - trees.begin()) / outputs;
}

}  // namespace

Booster::Booster(const BoostingProblem& problem, const TreeStyle& style, RowRoles roles, std::uint64_t key,
                 std::size_t threads, std::vector<GrownTree>& trees)
    : problem_(problem),
      key_(key),
      trees_(trees),
      known_rounds_(finished_rounds(trees, problem.trees_per_step())),
      state_{.style = style, .roles = std::move(roles)} {
  const std::size_t outputs = problem.objective.outputs;
  if (problem.plan.vector_leaves) {
    state_.classes.emplace(problem.rows.targets, outputs);
  } else {
    state_.scores = Buffer<double>(outputs * problem.rows.size());
    if (outputs > 1) state_.normalisers = Buffer<double>(problem.rows.size());
  }
  weigh_rows();
  state_.rules = tree_rules(problem, style, state_.training_weight.value());
  arrange(threads);
}

void Booster::weigh_rows() {
  const BoostingRows& rows = problem_.rows;
  const RowRoles& roles = state_.roles;
  Team process(1, problem_.executor, problem_.cluster);
  Member& member = process.member(0);
  const RoleSums weights =
      sum_by_role(roles, {0, rows.size()}, member,
                  [](std::size_t, std::span<double> values) { std::ranges::fill(values, 1); });
  if (weights.train.value() == 0) fail(ErrorKind::data, "no rows with any weight are left to train on");
  state_.training_weight = weights.train;
  test_weight_ = weights.test.value();
  state_.training_rows = member.total<std::uint64_t>(rows.size() - std::ranges::count(roles.train, 0.0));
  if (problem_.objective.link() != Link::exp) return;
  const RoleSums constants =
      sum_by_role(roles, {0, rows.size()}, member, [&](std::size_t begin, std::span<double> values) {
        for (std::size_t i = 0; i < values.size(); ++i)
          values[i] = constant_loss(problem_.objective, rows.targets[begin + i]);
      });
  constant_losses_ = {constants.train.value(), constants.test.value()};
}

// None of this changes the model. Costs are in additions to a histogram, for one tree.
void Booster::arrange(std::size_t threads) {
  constexpr std::size_t kWorkPerThread = 50'000;
  constexpr std::size_t kMostRowsForTreeEach = 250'000;
  constexpr std::size_t kClusterBatch = 16;
  const std::size_t rows = problem_.rows.size();
  const std::size_t outputs = problem_.trees_per_step();
  HistogramSettings& search = state_.rules.search;
  const bool clustered = problem_.cluster != nullptr;
  std::size_t size = 1;
  bool tree_each = false;
  if (const auto& table = problem_.binned) {
    const std::size_t leaves = std::min<std::size_t>(search.max_leaves, 1 + rows / search.min_rows_to_split);
    const std::size_t depth = std::bit_width(leaves - 1);
    const std::size_t scanning = leaves * table->histogram_width();
    const std::size_t work = outputs * (rows * (table->updates_per_row() + 10) * (2 + depth) / 3 + scanning);
    size = std::clamp<std::size_t>(work / kWorkPerThread, 1, threads);
    tree_each = !clustered && outputs >= 2 * size && rows <= kMostRowsForTreeEach;
    if (!tree_each) size = std::min(size, table->features().size());
    // By features, all members divide all rows; by rows, they pass each other histograms.
    search.by_rows = clustered || (!tree_each && size > 1 && rows * (1 + depth) > 2 * scanning);
    search.batch_size = clustered ? kClusterBatch : 1;
  }
  team_.emplace(size, problem_.executor, problem_.cluster);
  shards_ = divide_evenly(rows, size, [&](std::size_t row) { return row < problem_.rows.training ? 3 : 1; });
  for (std::size_t index = 0; index < size; ++index) {
    if (tree_each || index == 0) crews_.emplace_back(problem_, state_, tree_each ? 1 : size);
    Crew& crew = crews_.back();
    fitters_.emplace_back(problem_, state_, crew.work, crew.team.member(tree_each ? 0 : index),
                          tree_each ? IndexRange{0, rows} : shards_[index]);
  }
}

void Booster::advance(std::size_t rounds, bool reports) {
  const bool started = !losses_.empty();
  const std::size_t first = started ? losses_.size() - 1 : 0;
  trees_.resize(std::max(trees_.size(), (first + rounds) * problem_.trees_per_step()));
  problem_.executor.for_each(team_->size(), [&](std::size_t index, std::size_t) {
    Member& member = team_->member(index);
    if (!started) start(member);
    for (std::size_t round = first; round < first + rounds; ++round) {
      add_round(member, round);
      measure(member);
      if (reports && index == 0) report();
      problem_.executor.checkpoint();
    }
  });
}

void Booster::start(Member& member) {
  if (crews_.size() == 1 || member.index() == 0) {
    std::vector<double> base = fitters_[member.index()].start();
    if (member.index() == 0) base_ = std::move(base);
  }
  member.exchange();
  measure(member);
}

void Booster::add_round(Member& member, std::size_t round) {
  const std::size_t outputs = problem_.trees_per_step();
  const bool tree_each = crews_.size() > 1;
  TreeFitter& fitter = fitters_[member.index()];
  for (std::size_t output = tree_each ? next_output_++ : 0; output < outputs;
       output = tree_each ? next_output_++ : output + 1) {
    const std::size_t index = round * outputs + output;
    if (round < known_rounds_) {
      fitter.replay(trees_[index].tree);
    } else if (GrownTree grown = fitter.fit(index, subkey(key_, index)); tree_each || member.index() == 0) {
      trees_[index] = std::move(grown);
    }
  }
  if (!tree_each) return;
  member.exchange();
  if (member.index() == 0) next_output_ = 0;
}

// Also prepares the softmax for the next round.
void Booster::measure(Member& member) {
  const Objective objective = problem_.measured_objective();
  const RoleSums sums = sum_by_role(
      state_.roles, shards_[member.index()], member, [&](std::size_t begin, std::span<double> losses) {
        if (state_.classes) return state_.classes->losses({begin, begin + losses.size()}, losses.data());
        const ScoredRows rows = state_.scored(problem_.rows, begin, losses.size());
        if (objective.outputs > 1) softmax_normalisers(objective, rows, &state_.normalisers[begin]);
        varying_losses(objective, rows, losses.data());
      });
  if (member.index() != 0) return;
  losses_.push_back({std::max(0.0, constant_losses_.train + sums.train.value()),
                     std::max(0.0, constant_losses_.test + sums.test.value())});
}

// The scores have gone on past that round, so the later trees are taken off again.
void Booster::add_held_out(std::size_t round, HeldOut& held_out) const {
  const BoostingRows& rows = problem_.rows;
  const std::size_t per_step = problem_.trees_per_step();
  const auto later = std::span(trees_).first((losses_.size() - 1) * per_step).subspan(round * per_step);
  RowBlock block(problem_.tables[0]);
  for (const GrownTree& grown : later) block.prepare_for(grown.tree);
  for (std::size_t row = 0; row < rows.training; ++row) {
    if (row % RowBlock::kRows == 0) block.read({row, std::min(row + RowBlock::kRows, rows.training)});
    if (state_.roles.test[row] == 0) continue;
    held_out.targets.push_back(rows.targets[row]);
    held_out.weights.push_back(state_.roles.test[row]);
    for (std::size_t k = 0; k < base_.size(); ++k) {
      const double score =
          state_.classes ? std::log(state_.classes->of_row(row)[k]) : state_.scores[k * rows.size() + row];
      held_out.starts[k].push_back(base_[k] + rows.offset(row));
      held_out.moves[k].push_back(score - held_out.starts[k].back());
    }
    for (const GrownTree& grown : later) {
      const Tree& tree = grown.tree;
      const double* values = &tree.values[std::size_t{block.leaf(tree, row)} * tree.width];
      for (std::size_t k = 0; k < tree.width; ++k) held_out.moves[tree.first_output + k].back() -= values[k];
    }
  }
}

void Booster::report() const {
  const Objective objective = problem_.measured_objective();
  const std::size_t round = losses_.size() - 1;
  const LossTotal total = test_weight_ > 0 ? test_loss(round) : training_loss(round);
  problem_.executor.advance();
  problem_.executor.set_detail(fmt::format("{} {} {:.4g}", test_weight_ > 0 ? "validation" : "training",
                                           objective.metric(), objective.report(total.loss / total.weight)));
}

}  // namespace hornbeam
