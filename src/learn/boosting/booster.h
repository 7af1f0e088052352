// One model being boosted, a number of rounds at a time. Its threads stay in step for all those rounds: they
// grow each tree together or, with many classes, a tree each.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "learn/boosting/blend.h"
#include "learn/boosting/tree_fitter.h"

namespace hornbeam {

// A weighted sum of losses, and its weight.
struct LossTotal {
  double loss = 0;
  double weight = 0;
};

class Booster {
 public:
  // Adds to `trees`, one a round for each output or for all. Those that are already there are taken as they
  // are.
  Booster(const BoostingProblem& problem, const TreeStyle& style, RowRoles roles, std::uint64_t key,
          std::size_t threads, std::vector<GrownTree>& trees);

  // With `reports`, it tells the executor of each round.
  void advance(std::size_t rounds, bool reports);

  const std::vector<double>& base() const { return base_; }
  // After so many rounds, from 1.
  LossTotal training_loss(std::size_t round) const {
    return {losses_[round].train, state_.training_weight.value()};
  }
  LossTotal test_loss(std::size_t round) const { return {losses_[round].test, test_weight_}; }
  // Appends the training table's held-out rows, as they stood after that round.
  void add_held_out(std::size_t round, HeldOut& held_out) const;

 private:
  struct Losses {
    double train = 0;
    double test = 0;
  };
  // Members that grow a tree together.
  struct Crew {
    Crew(const BoostingProblem& problem, const ModelState& state, std::size_t size)
        : team(size, problem.executor, problem.cluster), work(problem, state) {}
    Team team;
    TreeWork work;
  };

  void weigh_rows();
  void arrange(std::size_t threads);
  void start(Member& member);
  void add_round(Member& member, std::size_t round);
  void measure(Member& member);
  void report() const;

  const BoostingProblem& problem_;
  std::uint64_t key_;
  std::vector<GrownTree>& trees_;
  std::size_t known_rounds_;
  ModelState state_;
  double test_weight_ = 0;
  Losses constant_losses_;
  std::vector<double> base_;
  std::vector<Losses> losses_;  // at the start, and after each round

  std::optional<Team> team_;
  std::vector<IndexRange> shards_;
  std::deque<Crew> crews_;  // the whole team, or one for each member
  std::deque<TreeFitter> fitters_;
  std::atomic<std::size_t> next_output_ = 0;
};

}  // namespace hornbeam
