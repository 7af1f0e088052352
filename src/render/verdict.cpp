// A comparison in words.
#include "render/verdict.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "hornbeam/render.h"
#include "hornbeam/report.h"
#include "hornbeam/text.h"
#include "render/outline.h"

namespace hornbeam {
namespace {

std::string best_sentence(const ModelComparison& comparison) {
  const std::vector<Contender>& all = comparison.contenders;
  const auto figure = [&](std::size_t position) { return format_figure(all[position].loss); };
  if (!all[ModelComparison::kConstant].from_best.beyond_noise()) {
    return fmt::format(
        "No model, linear or made of trees, beats a constant (cross-validated {} {}) beyond noise.",
        comparison.metric, figure(ModelComparison::kConstant));
  }
  std::string opening = fmt::format("{} is best (cross-validated {} {})", contender_in_words(comparison.best),
                                    comparison.metric, figure(comparison.best));
  opening.front() = static_cast<char>(opening.front() - 'a' + 'A');
  const std::string linear = figure(ModelComparison::kLinear);
  if (comparison.trees_win)
    return fmt::format("{} and beats the linear model ({}) beyond noise.", opening, linear);
  if (comparison.best != ModelComparison::kLinear) {
    return fmt::format("{}, but its lead over the linear model ({}) is within noise.", opening, linear);
  }
  const std::size_t rival = comparison.best_learner;
  const std::string runner_up = fmt::format("{} ({})", contender_in_words(rival), figure(rival));
  if (all[rival].from_best.beyond_noise())
    return fmt::format("{}, ahead of {} by more than noise.", opening, runner_up);
  return fmt::format("{}, though {} is within noise of it.", opening, runner_up);
}

std::string tree_sentence(const ModelComparison& comparison) {
  const Contender& tree = comparison.contenders[ModelComparison::kTree];
  if (tree.from_best.value <= 0)
    return fmt::format("So a pruned tree of {} gives up no accuracy.", tree.description);
  const double ratio = tree.loss / comparison.contenders[comparison.best].loss;
  std::string cost = "far higher";
  if (ratio < 100) cost = fmt::format("{:.1f} times as high", ratio);
  if (ratio < 1.99) cost = format_percent(ratio - 1) + " higher";
  return fmt::format("For a pruned tree of {} the {} is {} ({}), which is {} noise.", tree.description,
                     comparison.metric, cost, format_figure(tree.loss),
                     tree.from_best.beyond_noise() ? "beyond" : "within");
}

}  // namespace

std::string_view contender_in_words(std::size_t position) {
  constexpr std::array kWords{"a constant", "the linear model",  "the pruned tree",
                              "bagging",    "the random forest", "boosting"};
  return kWords.at(position);
}

std::string verdict(const ModelComparison& comparison) {
  return best_sentence(comparison) + " " + tree_sentence(comparison);
}

Grid comparison_grid(const ModelComparison& comparison) {
  const Schema& schema = comparison.linear.schema;
  std::vector<std::string_view> others{metric::kMae, metric::kR2};
  if (schema.task == Task::classification) others = {metric::kAccuracy, metric::kAuc};
  if (comparison.metric == metric::kPoissonDeviance) others = {metric::kLift};
  std::vector<double> losses;
  losses.reserve(comparison.contenders.size());
  for (const Contender& contender : comparison.contenders) losses.push_back(contender.loss);
  const CommonDecimals loss(losses);
  const auto gap = [&](double value) { return (value > 0 ? "+" : "") + loss(value); };

  Grid grid{.headings = {{"model", Align::left},
                         {"", Align::left},
                         {comparison.metric},
                         {"against the best"},
                         {"95% interval"}},
            .marked_row = comparison.best};
  for (const std::string_view name : others) grid.headings.push_back({std::string(name)});
  for (const Contender& contender : comparison.contenders) {
    const Difference& behind = contender.from_best;
    const bool best = grid.rows.size() == comparison.best;
    std::vector<std::string> row{contender.name, contender.description, loss.telling(contender.loss),
                                 best ? "best" : gap(behind.value),
                                 best ? "" : gap(behind.low) + " to " + gap(behind.high)};
    for (const std::string_view name : others) {
      const auto figure = contender.evaluation.figure(name);
      row.push_back(!figure                ? "-"
                    : name == metric::kMae ? loss.telling(*figure)
                                           : fmt::format("{:.3f}", *figure));
    }
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

std::string comparison_headline(const ModelComparison& comparison) {
  return fmt::format("Predicting {} from {}, cross-validated on {} in the same {}.",
                     target_name(comparison.linear.schema),
                     counted(comparison.linear.schema.features.size(), "feature"),
                     counted(comparison.rows, "row"), counted(comparison.folds, "fold"));
}

std::string to_text(const ModelComparison& comparison) {
  return fmt::format("{}\n\n{}\n{}\n{}\n", comparison_headline(comparison),
                     comparison_grid(comparison).to_text(2), best_sentence(comparison),
                     tree_sentence(comparison));
}

}  // namespace hornbeam
