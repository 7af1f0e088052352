// The way from a tree's root to a node, and what its branches require of each feature. A trail moves from one
// node to the next by the branches in which their ways differ, so visiting every node in preorder takes time
// in proportion to the tree, however deep it is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "hornbeam/tree.h"
#include "render/numbers.h"

namespace hornbeam {

using Levels = std::vector<std::uint32_t>;  // ascending

Levels without(const Levels& levels, const Levels& unwanted);

// What some branches require of one *subject*: a feature, or an oblique split's sum.
struct Constraint {
  const Node* split = nullptr;  // one that tests the subject
  bool missing = true;          // missing values pass
  std::optional<Bound> above;
  std::optional<Bound> at_most;
  // Unlisted levels always travel with missing values. So while those pass, these are the levels that fail;
  // afterwards, the levels that pass.
  Levels levels;
};

// Borrows the tree.
class Trail {
 public:
  explicit Trail(const Tree& tree);

  // The nodes below the root, down to this one.
  std::vector<std::uint32_t> path(std::uint32_t node) const;
  // On the subject of the branch into a node other than the root. Of the bounds it has that branch's alone.
  Constraint of_branch(std::uint32_t node);
  // One for each subject on the way to the node, from the top. They last until the trail next moves.
  std::vector<const Constraint*> of_path(std::uint32_t node);

 private:
  struct Step {
    std::uint32_t node = 0;
    std::size_t subject = 0;             // position in `latest_steps_`
    std::optional<std::size_t> earlier;  // the last step before it on that subject
    Constraint constraint;               // by this step and the earlier ones
    std::optional<Bound> bound;          // by this step
  };
  void go_to(std::uint32_t node);
  void step_down(std::uint32_t node);
  void step_up();
  Bound bound_at(std::uint32_t fork, const Constraint& so_far) const;

  const Tree* tree_;
  std::vector<std::uint32_t> parents_;
  std::vector<bool> on_trail_;
  std::vector<Step> steps_;
  std::vector<std::size_t> latest_steps_;  // for each subject on the trail
  std::unordered_map<std::uint32_t, std::size_t> subject_of_feature_;
};

}  // namespace hornbeam
