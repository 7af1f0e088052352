// Models that are boosted side by side: one style's folds, judged by their pooled losses, or the refits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "learn/boosting/booster.h"

namespace hornbeam {

class Panel {
 public:
  // Each of the `parts` has its `roles` and a list of `trees`. Their random streams count from
  // `first_stream`.
  Panel(const BoostingProblem& problem, std::vector<Part> parts, std::vector<RowRoles> roles,
        std::span<std::vector<GrownTree>> trees, std::size_t first_stream);

  void advance(std::size_t rounds);
  // Goes on while the held-out loss falls, and returns the best round.
  std::size_t advance_to_best(std::size_t most_rounds);

  Curve curve(Sample sample) const;
  HeldOut held_out(std::size_t round) const;
  // The model becomes the weighted sum of the parts' first rounds.
  void write(std::size_t rounds, bool keep_trees, Model& model) const;

 private:
  double loss(std::size_t round, bool held_out) const;

  const BoostingProblem& problem_;
  std::vector<Part> parts_;
  std::span<std::vector<GrownTree>> trees_;
  std::deque<Booster> boosters_;
  bool side_by_side_ = false;
  std::size_t rounds_ = 0;
};

}  // namespace hornbeam
