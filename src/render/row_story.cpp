#include "hornbeam/row_story.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "hornbeam/grid.h"
#include "hornbeam/render.h"
#include "hornbeam/text.h"
#include "render/numbers.h"
#include "render/wording.h"

namespace hornbeam {
namespace {

constexpr std::size_t kMostLevelsListed = 8;

std::string describe_step(const Schema& schema, const Tree& tree, const Node& split,
                          const Condition& condition, const std::vector<double>& cells) {
  const bool oblique = split.kind() == NodeKind::oblique;
  const double cell = oblique ? tree.projections[split.index()].value(cells) : cells[split.feature()];
  if (std::isnan(cell)) return condition.subject + " is missing";
  const std::string value =
      oblique ? format_figure(cell) : format_value(schema.features[split.feature()], cell);
  const std::string fact = condition.subject + " is " + value;
  const bool says_no_more = condition.test.starts_with("= ") || condition.test.starts_with("is ");
  return says_no_more ? fact : fact + ", which is " + condition.test;
}

void add_path(const Model& model, const std::vector<double>& cells, RowStory& story) {
  const Tree& tree = model.trees.front();
  const Wording wording(model.schema, tree, {.most_levels = kMostLevelsListed});
  const std::uint32_t leaf = tree.find_leaf(cells);
  std::uint32_t above = 0;
  for (const std::uint32_t node : wording.path(leaf)) {
    std::string step = describe_step(model.schema, tree, tree.nodes[above], wording.branch(node), cells);
    if (std::ranges::count(story.path, step) == 0) story.path.push_back(std::move(step));
    above = node;
  }
  story.leaf = tree.leaf_numbers()[leaf];
  if (!tree.statistics.empty()) story.leaf_rows = tree.statistics[leaf].rows;
  if (!tree.equations.empty()) story.equation = wording.equation(tree.equations[leaf]);
}

std::string prediction_text(const Schema& schema, const RowStory& story) {
  const std::string target = terminal_safe(schema.target);
  if (schema.task == Task::regression)
    return fmt::format("Predicted {}: {}\n", target, format_prediction(schema, story.prediction.front()));
  const auto best = static_cast<std::size_t>(most_probable(story.prediction));
  return fmt::format("Predicted {}: {}, with probability {}\n", target, terminal_safe(schema.classes[best]),
                     format_percent(story.prediction[best]));
}

std::string path_text(const RowStory& story) {
  std::string text = fmt::format("\nThe row ends in leaf {}", *story.leaf);
  if (story.leaf_rows > 0) text += fmt::format(", as did {}", counted(story.leaf_rows, "training row"));
  text += story.path.empty() ? ". The tree has no splits.\n" : ", because\n";
  for (const std::string& step : story.path) text += "  " + step + "\n";
  if (!story.equation.empty()) text += "The leaf predicts " + story.equation + "\n";
  return text;
}

std::string contribution_text(const Schema& schema, const RowStory& story, std::size_t top) {
  const RowExplanation& explanation = *story.explanation;
  const std::span<const Contribution> parts = explanation.contributions;
  std::vector<double> numbers{explanation.expected, explanation.score};
  for (const Contribution& part : parts) numbers.push_back(part.shap);
  const CommonDecimals print(numbers);
  const auto with_sign = [&](double value) { return (value > 0 ? "+" : "") + print(value); };

  Grid grid{.headings = {{"feature", Align::left}, {"value", Align::left}, {"contribution"}}};
  grid.rows.push_back({"average in training", "", print(explanation.expected)});
  std::size_t shown = 0;
  for (; shown < std::min(top, parts.size()) && parts[shown].shap != 0; ++shown) {
    const Feature& feature = schema.features[parts[shown].feature];
    grid.rows.push_back({terminal_safe(feature.name), format_value(feature, parts[shown].cell),
                         with_sign(parts[shown].shap)});
  }
  double rest = 0;
  for (const Contribution& part : parts.subspan(shown)) rest += part.shap;
  if (shown < parts.size())
    grid.rows.push_back({counted(parts.size() - shown, "other feature"), "", with_sign(rest)});
  grid.rows.push_back({"this row", "", print(explanation.score)});
  const std::string subject =
      schema.task == Task::regression ? schema.target : schema.classes[explanation.explained_class];
  return fmt::format("\nLargest contributions (SHAP) to the {} of {}\n{}", story.scale, quote(subject),
                     grid.to_text(2));
}

}  // namespace

RowStory tell_row(const Predictor& predictor, const Table& table, std::size_t row,
                  const PredictOptions& options) {
  const Model& model = predictor.model();
  const Table alone = take_row(table, row);
  RowStory story{predictor.predict(alone, options)};
  const bool single = model.trees.size() == 1;
  if (single) add_path(model, read_row(model.schema, alone, 0), story);
  if (single && !Explainer::can_explain(model)) return story;
  const Explainer explainer(predictor);
  story.explanation = explainer.explain_row(alone, 0, {options.n_jobs, options.monitor});
  story.scale = explainer.scale();
  return story;
}

std::string to_text(const Schema& schema, const RowStory& story, std::size_t top) {
  return prediction_text(schema, story) + (story.leaf ? path_text(story) : "") +
         (story.explanation ? contribution_text(schema, story, top)
                            : "\nThis kind of tree has no exact SHAP values, so none are given.\n");
}

}  // namespace hornbeam
