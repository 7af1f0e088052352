// The words of a tree's conditions. A branch is worded in the light of the branches above it: it lists only
// levels that can still arrive, and speaks of missing values only where they can.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "hornbeam/schema.h"
#include "hornbeam/tree.h"
#include "render/numbers.h"
#include "render/trail.h"

namespace hornbeam {

struct Condition {
  std::string subject;      // "income", or a sum of features
  std::string test;         // "<= 41250", "in {north, east}", "is missing"
  bool or_missing = false;  // missing values and unknown levels pass too

  std::string text() const { return subject + " " + test + (or_missing ? " or missing" : ""); }
};

struct WordingStyle {
  Rounding rounding = Rounding::readable;
  bool typeset = false;                                               // ≤ and ×, in place of <= and *
  std::size_t most_levels = std::numeric_limits<std::size_t>::max();  // the rest are counted
};

// Borrows the schema and the tree. It is quickest when asked for nodes in preorder, and serves one thread.
class Wording {
 public:
  Wording(const Schema& schema, const Tree& tree, WordingStyle style = {});

  // The condition on the branch into a node other than the root.
  Condition branch(std::uint32_t node) const;
  // What a row must meet to reach the node: one condition for each feature or sum on the way, from the top.
  std::vector<Condition> rule(std::uint32_t node) const;
  // The nodes below the root, down to this one.
  std::vector<std::uint32_t> path(std::uint32_t node) const { return trail_.path(node); }
  std::string equation(const Equation& equation) const;

 private:
  Condition word(const Constraint& constraint) const;
  std::string range_test(const Constraint& constraint, bool is_date) const;
  std::string level_test(const Constraint& constraint, const Feature& feature) const;
  std::string level_list(const std::vector<std::uint32_t>& levels, const Feature& feature) const;
  std::string subject(const Node& split) const;
  void add_term(std::string& sum, double factor, const std::string& size, std::uint32_t feature) const;

  const Schema* schema_;
  const Tree* tree_;
  WordingStyle style_;
  mutable Trail trail_;
};

}  // namespace hornbeam
