// The part of a tree that a view shows, and what each node of it predicts. A *tip* is a shown node without
// shown children: a leaf, or a *fold* that stands for all the leaves below it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/render.h"
#include "render/numbers.h"

namespace hornbeam {

inline constexpr std::size_t kMostTipsInPicture = 32;

// What a node's value vector holds. Boosting has one step, or one for the score of each class.
enum class ValueKind : std::uint8_t { shares, mean, median, rate, step, class_steps };

struct Entry {
  std::uint32_t node = 0;
  std::uint32_t parent = 0;  // position among the entries; the root is its own
  std::uint32_t depth = 0;
  std::uint32_t first_leaf = 0;  // the numbers of the leaves at or below the node
  std::uint32_t last_leaf = 0;
  bool last_child = true;
  bool tip = false;
  bool highlighted = false;

  std::uint32_t leaves() const { return last_leaf - first_leaf + 1; }
  bool folded() const { return tip && leaves() > 1; }
  // "3", or "4-9" for a fold.
  std::string leaf_label(std::string_view dash = "-") const;
};

// Borrows the model.
class Outline {
 public:
  // Unless the view sets a depth, a tree of more than `most_tips` leaves folds its lightest branches.
  Outline(const Model& model, const TreeView& view,
          std::size_t most_tips = std::numeric_limits<std::size_t>::max());

  const Model& model() const { return *model_; }
  const Schema& schema() const { return model_->schema; }
  const Tree& tree() const { return *tree_; }
  const std::vector<Entry>& entries() const { return entries_; }  // in preorder
  bool has_folds() const;
  // The lightest branches of a root that has far too many are not shown at all.
  std::size_t omitted_branches() const { return omitted_branches_; }

  ValueKind kind() const { return kind_; }
  std::span<const double> value(std::uint32_t node) const {
    return {values_.data() + std::size_t{node} * tree_->width, tree_->width};
  }
  bool has_classes() const { return kind_ == ValueKind::shares || kind_ == ValueKind::class_steps; }
  bool has_steps() const { return kind_ == ValueKind::step || kind_ == ValueKind::class_steps; }
  std::size_t best_class(std::uint32_t node) const;
  // The value, or the largest of several.
  double number(std::uint32_t node) const { return value(node)[best_class(node)]; }
  std::string class_name(std::size_t position) const;
  // What the predictions are: the target's name, "claims per unit of years", "step in log odds of yes".
  std::string value_title() const;
  bool predicts_dates() const { return schema().date_target && !has_steps(); }
  std::string format(double value) const;
  // The class, the number or both, leaving any equation aside.
  std::string prediction(std::uint32_t node) const;
  // Null unless the node is a leaf of a model tree.
  const Equation* equation(std::uint32_t node) const;

  // A tree of an ensemble knows its nodes' training weight, but not their rows.
  bool counts_rows() const { return !tree_->statistics.empty(); }
  bool has_exposure() const { return counts_rows() && schema().exposure_column; }
  std::string size(std::uint32_t node) const;           // "1,204"
  std::string size_in_words(std::uint32_t node) const;  // "1,204 rows", "weight 87.5"
  double share(std::uint32_t node) const;               // of the root's rows, or else of its weight

 private:
  void gather_values();
  std::vector<bool> nodes_to_unfold(std::size_t most_tips) const;
  std::vector<std::uint32_t> branches_to_show(const Node& fork, std::size_t most) const;
  void list_entries(const TreeView& view, std::size_t most_tips);

  const Model* model_;
  const Tree* tree_;
  ValueKind kind_;
  std::vector<double> values_;  // for inner nodes too
  std::vector<Entry> entries_;
  std::size_t omitted_branches_ = 0;
  CommonDecimals decimals_;
  double date_unit_ = 1;  // the seconds that a predicted date is rounded to
};

// The target's name, safe to print, or a word for a target that has none.
std::string target_name(const Schema& schema);
// The same, with "per unit of years" where there is an exposure.
std::string target_per_exposure(const Schema& schema);

}  // namespace hornbeam
