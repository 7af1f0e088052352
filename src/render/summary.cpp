#include "render/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "hornbeam/render.h"
#include "hornbeam/text.h"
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

bool is_worth_a_row(std::size_t step, std::size_t steps, const PruningChoices& choices) {
  constexpr std::size_t kWholeTable = 20;
  constexpr std::size_t kSmallestTrees = 6;
  const auto near = [&](std::optional<std::size_t> choice) {
    return choice && step + 2 >= *choice && step <= *choice + 2;
  };
  return steps <= kWholeTable || step == 0 || step + kSmallestTrees >= steps || near(choices.chosen) ||
         near(choices.lowest) || near(choices.one_se);
}

std::string remarks(std::size_t step, const PruningChoices& choices) {
  std::string text;
  const auto add = [&](std::optional<std::size_t> choice, const char* remark) {
    if (choice == step) text += (text.empty() ? "" : ", ") + std::string(remark);
  };
  add(choices.chosen, "chosen");
  add(choices.lowest, "lowest");
  add(choices.one_se, "1-SE rule");
  return text;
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
  return text;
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

PruningChoices pruning_choices(const Model& model, const Pruning& pruning) {
  const std::vector<PruningStep>& path = pruning.path;
  const std::size_t leaves = model.trees.front().leaf_count();
  // A tree that was pruned by another method may have a listed size without being the listed tree.
  const bool on_path = pruning.alpha || !pruning.full_tree;
  PruningChoices choices;
  std::size_t lowest = path.size();
  for (std::size_t step = 0; step < path.size(); ++step) {
    if (on_path && path[step].leaves == leaves) choices.chosen = step;
    if (std::isnan(path[step].cv_loss)) continue;
    if (lowest == path.size() || path[step].cv_loss <= path[lowest].cv_loss) lowest = step;
  }
  if (lowest == path.size()) return choices;
  choices.lowest = lowest;
  for (std::size_t step = lowest; step < path.size(); ++step) {
    if (path[step].cv_loss <= path[lowest].cv_loss + path[lowest].cv_standard_error) choices.one_se = step;
  }
  return choices;
}

Grid pruning_grid(const Model& model, const Pruning& pruning) {
  const PruningChoices choices = pruning_choices(model, pruning);
  std::vector<double> losses;
  for (const PruningStep& step : pruning.path)
    losses.insert(losses.end(), {step.training_loss, step.cv_loss});
  const CommonDecimals loss(losses);
  Grid grid{.headings = {{"leaves"}, {"alpha"}, {"training"}}};
  if (choices.lowest) grid.headings.insert(grid.headings.end(), {{"cross-validated"}, {"std. error"}});
  grid.headings.push_back({"", Align::left});
  for (std::size_t at = pruning.path.size(); at-- > 0;) {
    if (!is_worth_a_row(at, pruning.path.size(), choices)) {
      if (grid.rows.back().size() > 1) grid.rows.push_back({"..."});
      continue;
    }
    const PruningStep& step = pruning.path[at];
    std::vector<std::string> row{format_figure(step.leaves), format_figure(step.alpha),
                                 loss(step.training_loss)};
    if (choices.lowest) row.insert(row.end(), {loss(step.cv_loss), loss(step.cv_standard_error)});
    row.push_back(remarks(at, choices));
    if (at == choices.chosen) grid.marked_row = grid.rows.size();
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

std::string summary(const Model& model) {
  const Record& record = model.record;
  std::string text = headline(model) + "\n";
  if (is_single_tree(model)) {
    text += tree_section(model);
    if (record.pruning && record.pruning->path.size() > 1) {
      text += fmt::format("\nCost-complexity pruning: {} by size\n", terminal_safe(record.pruning->metric));
      text += pruning_grid(model, *record.pruning).to_text(kIndent);
    }
  }
  if (!record.figures.empty()) text += "\nFit\n" + figure_grid(record.figures).to_text(kIndent);
  return text + importance_section(model);
}

}  // namespace hornbeam
