// A branch for each level of a categorical feature that occurs in the node. Missing values join the branch
// where they gain most, and two branches must reach the leaf minimums.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "split/exact/candidate.h"
#include "split/exact/node_levels.h"

namespace hornbeam {

class MultiwaySearch {
 public:
  explicit MultiwaySearch(Kernel& kernel) : levels_(kernel) {}

  // Replaces `best`, all but its feature, if this split beats it; only then is the returned cut found. Two
  // branches make a binary candidate, which is quicker to divide and to score.
  Cut improve(const PreparedNode& node, const RankView& ranks, Candidate& best);

 private:
  struct Branch {
    double rows = 0;
    double weight = 0;  // in the node's unit, like the next
    double merit = 0;   // the gain is the sum of the branches' merits, less the node's
  };

  double measure_by_tallies(const Tallies& node);
  double measure_by_medians(const PreparedNode& node);
  Branch branch_of(const Tallies& node, std::span<const std::size_t> levels);
  void join_missing(std::size_t level, const Branch& joined);
  void describe(double gain, Candidate& best) const;

  NodeLevels levels_;
  std::vector<Branch> branches_;  // by level
  bool merges_missing_ = false;   // level 0 is missing, and has no branch of its own
  std::size_t missing_level_ = 0;
  std::vector<std::int64_t> words_;
  std::vector<double> class_weights_;
};

}  // namespace hornbeam
