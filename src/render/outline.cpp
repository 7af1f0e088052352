#include "render/outline.h"

#include <algorithm>
#include <numeric>
#include <queue>
#include <ranges>
#include <tuple>

#include "base/fail.h"
#include "hornbeam/text.h"
#include "model/node_lists.h"

namespace hornbeam {
namespace {

const Tree& chosen_tree(const Model& model, const TreeView& view) {
  const std::size_t count = model.trees.size();
  if (count == 0) fail(ErrorKind::usage, "This model is a constant: it has no tree to show.");
  if (!view.tree && count > 1) {
    fail(ErrorKind::usage, "This model has {}. Say which tree to show, from 0 to {}.", counted(count, "tree"),
         count - 1);
  }
  if (view.tree.value_or(0) >= count) {
    fail(ErrorKind::usage, "There is no tree {}: this model has {}, numbered from 0.", view.tree.value_or(0),
         counted(count, "tree"));
  }
  return model.trees[view.tree.value_or(0)];
}

ValueKind kind_of_values(const Model& model, const Tree& tree) {
  if (model.parameters.learner == Learner::boosting)
    return tree.width > 1 ? ValueKind::class_steps : ValueKind::step;
  if (model.schema.task == Task::classification) return ValueKind::shares;
  const Criterion criterion = model.parameters.effective_criterion();
  if (criterion == Criterion::poisson) return ValueKind::rate;
  return criterion == Criterion::absolute_error ? ValueKind::median : ValueKind::mean;
}

// For each node, an entry that holds the numbers of its first and last leaf.
std::vector<Entry> leaf_ranges(const Tree& tree) {
  const std::vector<std::uint32_t> numbers = tree.leaf_numbers();
  std::vector<Entry> entries(tree.nodes.size());
  for (auto at = static_cast<std::uint32_t>(entries.size()); at-- > 0;) {
    const Node& node = tree.nodes[at];
    entries[at].node = at;
    entries[at].first_leaf = node.is_leaf() ? numbers[at] : entries[node.first_child()].first_leaf;
    entries[at].last_leaf =
        node.is_leaf() ? numbers[at] : entries[node.first_child() + node.child_count() - 1].last_leaf;
  }
  return entries;
}

}  // namespace

std::string target_name(const Schema& schema) {
  return schema.target.empty() ? "target" : terminal_safe(schema.target);
}

std::string target_per_exposure(const Schema& schema) {
  if (!schema.exposure_column) return target_name(schema);
  return target_name(schema) + " per unit of " + terminal_safe(schema.columns[*schema.exposure_column]);
}

std::string Entry::leaf_label(std::string_view dash) const {
  return leaves() == 1 ? std::to_string(first_leaf) : fmt::format("{}{}{}", first_leaf, dash, last_leaf);
}

Outline::Outline(const Model& model, const TreeView& view, std::size_t most_tips)
    : model_(&model), tree_(&chosen_tree(model, view)), kind_(kind_of_values(model, *tree_)) {
  gather_values();
  list_entries(view, most_tips);
  std::vector<double> shown;
  shown.reserve(entries_.size());
  for (const Entry& entry : entries_) shown.push_back(number(entry.node));
  decimals_ = CommonDecimals(shown);
  constexpr double kDay = 86400;
  if (std::ranges::max(shown) - std::ranges::min(shown) > 30 * kDay) date_unit_ = kDay;
}

std::string Outline::format(double value) const {
  if (!predicts_dates()) return (has_steps() && value > 0 ? "+" : "") + decimals_.telling(value);
  return format_date(std::round(value / date_unit_) * date_unit_);
}

// An ensemble's inner nodes keep no value, so they show the mean of their children by training weight.
void Outline::gather_values() {
  const Tree& tree = *tree_;
  const double scale = has_steps() ? model_->scale : 1;
  values_.assign(tree.nodes.size() * tree.width, 0);
  for (auto at = static_cast<std::uint32_t>(tree.nodes.size()); at-- > 0;) {
    const Node& node = tree.nodes[at];
    double* own = &values_[std::size_t{at} * tree.width];
    if (node.is_leaf() || counts_rows()) {
      std::ranges::transform(tree.value(at), own, [&](double number) { return scale * number; });
      continue;
    }
    for (const std::uint32_t child : Children{node}) {
      const double part = tree.cover[at] > 0 ? tree.cover[child] / tree.cover[at] : 1.0 / node.child_count();
      for (std::uint32_t i = 0; i < tree.width; ++i) own[i] += part * value(child)[i];
    }
  }
}

// The heaviest first, so that the tips go to the branches that most rows take. Depth is limited too, since a
// picture widens with it.
std::vector<bool> Outline::nodes_to_unfold(std::size_t most_tips) const {
  constexpr std::uint32_t kDeepestFold = 7;
  std::vector<bool> unfolded(tree_->nodes.size(), tree_->leaf_count() <= most_tips);
  if (unfolded[0]) return unfolded;
  std::priority_queue<std::tuple<double, std::uint32_t, std::uint32_t>> folds;  // share, node, depth
  folds.emplace(1, 0, 0);
  for (std::size_t tips = 1; !folds.empty();) {
    const auto [weight, at, depth] = folds.top();
    folds.pop();
    const Node& node = tree_->nodes[at];
    if (node.is_leaf() || depth == kDeepestFold) continue;
    if (at != 0 && tips + node.child_count() - 1 > most_tips) continue;
    unfolded[at] = true;
    tips += node.child_count() - 1;
    for (const std::uint32_t child : Children{node}) folds.emplace(share(child), child, depth + 1);
  }
  return unfolded;
}

// The heaviest, in their own order.
std::vector<std::uint32_t> Outline::branches_to_show(const Node& fork, std::size_t most) const {
  std::vector<std::uint32_t> children(fork.child_count());
  std::iota(children.begin(), children.end(), fork.first_child());
  if (children.size() <= most) return children;
  std::ranges::sort(children, {}, [&](std::uint32_t child) { return std::pair(-share(child), child); });
  children.resize(most);
  std::ranges::sort(children);
  return children;
}

void Outline::list_entries(const TreeView& view, std::size_t most_tips) {
  const std::vector<Entry> of_node = leaf_ranges(*tree_);
  const std::uint32_t marked = view.highlight_leaf.value_or(0);
  if (view.highlight_leaf && (marked == 0 || marked > of_node[0].last_leaf)) {
    fail(ErrorKind::usage, "There is no leaf {}: this tree has {}, numbered from 1.", marked,
         counted(of_node[0].last_leaf, "leaf", "leaves"));
  }
  // The way to a marked leaf could be any of a fork's branches.
  const bool abridges = !view.max_depth && !view.highlight_leaf && most_tips < of_node[0].last_leaf;
  const std::vector<bool> unfolded = view.max_depth ? std::vector<bool>() : nodes_to_unfold(most_tips);
  std::vector<Entry> pending{of_node[0]};
  while (!pending.empty()) {
    Entry entry = pending.back();
    pending.pop_back();
    const Node& node = tree_->nodes[entry.node];
    entry.highlighted = entry.first_leaf <= marked && marked <= entry.last_leaf;
    const bool open = view.max_depth ? entry.depth < *view.max_depth : unfolded[entry.node];
    entry.tip = node.is_leaf() || !(open || entry.highlighted);
    entries_.push_back(entry);
    if (entry.tip) continue;
    const auto children = branches_to_show(node, abridges ? 2 * most_tips : node.child_count());
    omitted_branches_ += node.child_count() - children.size();
    for (const std::uint32_t child : std::views::reverse(children)) {
      Entry& below = pending.emplace_back(of_node[child]);
      below.parent = static_cast<std::uint32_t>(entries_.size() - 1);
      below.depth = entry.depth + 1;
      below.last_child = child == children.back();
    }
  }
}

bool Outline::has_folds() const { return std::ranges::any_of(entries_, &Entry::folded); }

std::size_t Outline::best_class(std::uint32_t node) const {
  const auto shares = value(node);
  return static_cast<std::size_t>(std::ranges::max_element(shares) - shares.begin());
}

std::string Outline::class_name(std::size_t position) const {
  return terminal_safe(schema().classes[position]);
}

std::string Outline::value_title() const {
  std::string title = target_per_exposure(schema());
  if (!has_steps()) return title;
  if (kind_ == ValueKind::class_steps) return "largest step in score";
  if (model_->link == Link::logistic) return "step in log odds of " + class_name(1);
  if (model_->link == Link::softmax) return "step in score of " + class_name(tree_->first_output);
  return (model_->link == Link::exp ? "step in log " : "step in ") + title;
}

std::string Outline::prediction(std::uint32_t node) const {
  if (kind_ == ValueKind::shares) return class_name(best_class(node));
  const std::string amount = format(number(node));
  return kind_ == ValueKind::class_steps ? class_name(best_class(node)) + " " + amount : amount;
}

const Equation* Outline::equation(std::uint32_t node) const {
  return tree_->equations.empty() || !tree_->nodes[node].is_leaf() ? nullptr : &tree_->equations[node];
}

std::string Outline::size(std::uint32_t node) const {
  return counts_rows() ? format_figure(tree_->statistics[node].rows) : format_amount(tree_->cover[node]);
}

std::string Outline::size_in_words(std::uint32_t node) const {
  return counts_rows() ? counted(tree_->statistics[node].rows, "row") : "weight " + size(node);
}

double Outline::share(std::uint32_t node) const {
  const auto amount = [&](std::uint32_t at) {
    return counts_rows() ? tree_->statistics[at].rows : tree_->cover[at];
  };
  return amount(0) > 0 ? amount(node) / amount(0) : 0;
}

}  // namespace hornbeam
