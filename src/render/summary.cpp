#include "render/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "hornbeam/render.h"
#include "hornbeam/text.h"
#include "render/size_tables.h"
#include "render/tree_text.h"

namespace hornbeam {
namespace {

constexpr std::size_t kIndent = 2;
constexpr std::size_t kMostTips = 30;
constexpr std::size_t kMostFeatures = 15;

std::string leaves_in_words(std::size_t leaves) { return counted(leaves, "leaf", "leaves"); }

std::string kind_of_model(const Model& model) {
  const std::string task = model.schema.task == Task::classification ? "Classification" : "Regression";
  if (is_single_tree(model)) return model.trees.front().equations.empty() ? task + " tree" : "Model tree";
  if (model.parameters.learner == Learner::boosting) return "Boosted trees";
  return model.parameters.learner == Learner::bagging ? "Bagged trees" : "Random forest";
}

std::string ensemble_size(const Model& model) {
  std::size_t leaves = 0;
  for (const Tree& tree : model.trees) leaves += tree.leaf_count();
  const std::size_t trees = model.trees.size();
  if (trees == 0) return "a constant";
  const std::string rounds =
      model.trees_per_round > 1 ? " in " + counted(trees / model.trees_per_round, "round") : "";
  return fmt::format("{}{}, with {} on average", counted(trees, "tree"), rounds,
                     leaves_in_words((leaves + trees / 2) / trees));
}

std::string tree_section(const Model& model) {
  const Outline outline(model, {}, kMostTips);
  const Wording wording(model.schema, outline.tree(), {.most_levels = 6});
  std::string text = "\n" + tree_grid(outline, wording, true).to_text(kIndent);
  if (outline.counts_rows() && outline.entries().size() > 1) {
    text += "  Missing values take the branch with the most rows, unless another says so.\n";
  }
  if (outline.has_folds())
    text += "  Branches that end in ... are folded; the tree's own text shows them all.\n";
  if (const std::size_t omitted = outline.omitted_branches(); omitted > 0)
    text += fmt::format("  This leaves out the smallest {}.\n", counted(omitted, "branch", "branches"));
  return text;
}

std::string pruning_section(const Model& model) {
  const ShownPath path(model);
  if (path.steps.size() < 2) return {};
  return fmt::format("\nCost-complexity pruning: {} by size\n{}{}", path.metric, path.grid().to_text(kIndent),
                     path.note.empty() ? "" : "  " + path.note + "\n");
}

std::string importance_section(const Model& model) {
  constexpr double kLongestBar = 24;
  const Record& record = model.record;
  const std::vector<std::size_t> order = descending_order(record.importances);
  const auto used =
      static_cast<std::size_t>(std::ranges::count_if(record.importances, [](double x) { return x > 0; }));
  if (used == 0) return {};
  Grid grid{.headings = {{"", Align::left}, {""}, {"", Align::left}}};
  CommonDecimals rise;
  if (record.oob_importance) {
    grid.headings.push_back({"out-of-bag rise in " + terminal_safe(record.oob_importance->metric)});
    rise = CommonDecimals(record.oob_importance->mean);
  }
  for (const std::size_t feature : std::span(order).first(std::min(used, kMostFeatures))) {
    const double share = record.importances[feature];
    std::string bar;
    for (auto cells = std::lround(kLongestBar * share / record.importances[order[0]]); cells > 0; --cells)
      bar += "■";
    grid.rows.push_back(
        {terminal_safe(model.schema.features[feature].name), fmt::format("{:.1f}%", 100 * share), bar});
    if (record.oob_importance) grid.rows.back().push_back(rise(record.oob_importance->mean[feature]));
  }
  std::string text = "\nImportance: share of the training gain of all splits\n" + grid.to_text(kIndent);
  if (used > kMostFeatures)
    text += fmt::format("  and {}\n", counted(used - kMostFeatures, "lesser feature"));
  if (used < order.size())
    text += fmt::format("  No split uses {}.\n", counted(order.size() - used, "other feature"));
  return text;
}

}  // namespace

std::vector<std::size_t> descending_order(std::span<const double> values) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(
      order, {}, [&](std::size_t i) { return std::pair(std::isnan(values[i]) ? HUGE_VAL : -values[i], i); });
  return order;
}

bool is_single_tree(const Model& model) {
  return model.parameters.learner == Learner::tree && model.trees.size() == 1;
}

std::string title_of_model(const Model& model) {
  return kind_of_model(model) + " for " + target_name(model.schema);
}

std::string size_of_model(const Model& model) {
  const std::string size =
      is_single_tree(model) ? fmt::format("{}, depth {}", leaves_in_words(model.trees.front().leaf_count()),
                                          model.trees.front().depth())
                            : ensemble_size(model);
  const std::string rows = model.record.rows > 0 ? counted(model.record.rows, "row") + " and " : "";
  return fmt::format("{}, fitted to {}{}.", size, rows, counted(model.schema.features.size(), "feature"));
}

std::string headline(const Model& model) { return title_of_model(model) + ": " + size_of_model(model); }

std::string summary(const Model& model) {
  const Record& record = model.record;
  std::string text = headline(model) + "\n";
  if (is_single_tree(model)) text += tree_section(model) + pruning_section(model);
  if (!record.figures.empty()) text += "\nFit\n" + figure_grid(record.figures).to_text(kIndent);
  return text + importance_section(model);
}

}  // namespace hornbeam
