// One team member's part in adding a tree to a model: the residuals of its shard of rows, the tree's shape,
// the leaves' steps from the residuals in full precision, and the rows' new scores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "base/team.h"
#include "learn/boosting/by_leaf.h"
#include "learn/boosting/class_table.h"
#include "learn/boosting/problem.h"
#include "learn/boosting/tree_maker.h"

namespace hornbeam {

// Passes over the rows go a block at a time, so that each step finds the last one's results in cache.
inline constexpr std::size_t kRowsPerPass = 512;

// One model's predictions so far, and what it is trained on.
struct ModelState {
  TreeStyle style;
  RowRoles roles;
  std::uint64_t training_rows = 0;
  WideSum training_weight;
  TreeRules rules;
  Buffer<double> scores;              // by output, then row
  Buffer<double> normalisers;         // of the softmax, as the round began
  std::optional<ClassTable> classes;  // with vector leaves, in place of those two

  ScoredRows scored(const BoostingRows& rows, std::size_t begin, std::size_t size) const {
    return {size, rows.targets.data() + begin, scores.data() + begin, rows.size(),
            normalisers.data() != nullptr ? normalisers.data() + begin : nullptr};
  }
};

// What the members that fit a tree together keep for each row.
struct TreeWork {
  TreeWork(const BoostingProblem& problem, const ModelState& state);

  Buffer<double> residuals;
  Buffer<double> hessians;  // only where they differ from the weights
  Buffer<double> drawn;     // the weights of a subsample
  Buffer<std::uint16_t> leaf_of_row;
  PackedRows packed;
};

class TreeFitter {
 public:
  TreeFitter(const BoostingProblem& problem, ModelState& state, TreeWork& work, Member& member,
             IndexRange shard);

  // Sets the scores to the model's start, which it returns.
  std::vector<double> start();
  // The model's tree of this number.
  GrownTree fit(std::size_t index, std::uint64_t key);
  // Moves the scores as if the tree had just been fitted.
  void replay(const Tree& tree);

 private:
  struct LeafSums {
    std::vector<double> residuals;
    std::vector<double> hessians;
    std::vector<double> weights;
  };

  LeafRows leaf_rows(std::size_t leaves) const { return {member_, shard_, work_.leaf_of_row.data(), leaves}; }
  void set_scores(std::span<const double> base);
  std::vector<double> class_scores();
  double best_constant();
  void adapt_huber_delta();
  Gradients find_gradients(std::size_t output, Step step, double share, std::uint64_t key);
  void write_errors();
  std::vector<double> huber_steps(const Gradients& gradients, const LeafSums& sums);
  LeafSums sum_leaves(const Gradients& gradients, const std::vector<double>& rows);
  std::vector<double> leaf_steps(const Gradients& gradients, const LeafSums& sums, Step step, double l2);
  void add_to_scores(const Tree& tree);

  const BoostingProblem& problem_;
  ModelState& state_;
  TreeWork& work_;
  Member& member_;
  IndexRange shard_;
  Objective objective_;
  std::unique_ptr<TreeMaker> maker_;
  std::vector<double> group_;  // with vector leaves, the classes that the tree sets apart
};

}  // namespace hornbeam
