// What a model does with one or two features: averaged over the others (partial dependence), or with the
// others held at typical values (the decision boundary, the regression surface and the step function).
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "hornbeam/text.h"
#include "render/summary.h"
#include "render/surface.h"

namespace hornbeam {
namespace {

// The weight of each value that the examples have, ascending.
std::map<double, double> tally(const Examples& examples, std::size_t feature) {
  std::map<double, double> weights;
  for (std::size_t row = 0; row < examples.targets.rows(); ++row) {
    const double value = examples.cells[feature][row];
    if (std::isfinite(value)) weights[value] += examples.targets.weight(row);
  }
  return weights;
}

// The median, or the commonest level.
double typical_value(const Schema& schema, const Examples& examples, std::size_t feature) {
  const std::map<double, double> weights = tally(examples, feature);
  if (weights.empty()) return std::nan("");
  if (schema.features[feature].kind == ColumnKind::category) {
    return std::ranges::max_element(weights, {}, [](const auto& entry) { return entry.second; })->first;
  }
  double balance = 0;
  for (const auto& [value, weight] : weights) balance += weight / 2;
  for (const auto& [value, weight] : weights) {
    balance -= weight;
    if (balance <= 0) return value;
  }
  return weights.rbegin()->first;
}

void cut_levels(const Feature& feature, const std::map<double, double>& weights, CutAxis& cut) {
  constexpr std::size_t kMostLevels = 15;
  std::vector<double> by_level(feature.levels.size(), 0);
  for (const auto& [level, weight] : weights) by_level[static_cast<std::size_t>(level)] = weight;
  std::vector<std::size_t> shown = descending_order(by_level);
  shown.resize(std::min(shown.size(), kMostLevels));
  std::ranges::sort(shown);
  std::vector<std::string> names;
  cut.edges = {-0.5};
  for (const std::size_t level : shown) {
    names.push_back(terminal_safe(feature.levels[level]));
    cut.values.push_back(static_cast<double>(level));
    cut.edges.push_back(cut.edges.back() + 1);
  }
  cut.axis.scale = Scale::of_levels(std::move(names));
}

// Nothing if there are too many, or if the model is not flat between them.
std::optional<std::vector<double>> thresholds_within(const Model& model, std::uint32_t feature, Extent extent,
                                                     std::size_t most) {
  std::vector<double> found;
  for (const Tree& tree : model.trees) {
    if (!tree.projections.empty() || !tree.equations.empty()) return std::nullopt;
    for (const Node& node : tree.nodes) {
      const bool cuts_it = node.kind() == NodeKind::threshold && node.feature() == feature;
      if (cuts_it && node.threshold() > extent.low && node.threshold() < extent.high)
        found.push_back(node.threshold());
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    if (found.size() >= most) return std::nullopt;
  }
  return found;
}

std::string names_of(const Schema& schema, std::span<const std::uint32_t> features) {
  const std::string first = terminal_safe(schema.features[features.front()].name);
  return features.size() == 1 ? first
                              : first + " and " + terminal_safe(schema.features[features.back()].name);
}

Surface empty_surface(const Model& model, const Examples& examples, std::span<const std::uint32_t> features,
                      std::size_t most_cells) {
  Surface surface{.width = prediction_width(model)};
  for (const std::uint32_t feature : features)
    surface.axes.push_back(cut_axis(model, examples, feature, most_cells));
  return surface;
}

}  // namespace

double CutAxis::place(double value) const {
  if (!has_levels()) return value;
  const auto found = std::ranges::find(values, value);
  return found == values.end() ? std::nan("") : static_cast<double>(found - values.begin());
}

CutAxis cut_axis(const Model& model, const Examples& examples, std::uint32_t feature,
                 std::size_t most_cells) {
  const Feature& known = model.schema.features[feature];
  const std::map<double, double> weights = tally(examples, feature);
  CutAxis cut{.feature = feature, .axis = {.title = terminal_safe(known.name)}};
  if (known.kind == ColumnKind::category) {
    cut_levels(known, weights, cut);
    return cut;
  }
  Extent extent;
  for (const auto& [value, weight] : weights) extent.include(value);
  const bool whole =
      std::ranges::all_of(weights, [](const auto& entry) { return entry.first == std::floor(entry.first); });
  extent = extent.padded(0.03);
  cut.axis.scale = {extent, known.kind == ColumnKind::date ? Spacing::date
                            : whole                        ? Spacing::whole
                                                           : Spacing::linear};
  const auto thresholds = thresholds_within(model, feature, extent, most_cells);
  cut.stepped = thresholds.has_value();
  cut.edges = {extent.low};
  if (thresholds) cut.edges.insert(cut.edges.end(), thresholds->begin(), thresholds->end());
  for (std::size_t i = 1; !thresholds && i < most_cells; ++i) {
    cut.edges.push_back(cut.axis.scale.value_at(static_cast<double>(i) / static_cast<double>(most_cells)));
  }
  cut.edges.push_back(extent.high);
  for (std::size_t i = 1; i < cut.edges.size(); ++i)
    cut.values.push_back(std::midpoint(cut.edges[i], cut.edges[i - 1]));
  return cut;
}

std::string boundary_chart(const Predictor& predictor, const Examples& examples,
                           std::span<const std::uint32_t> features) {
  const Model& model = predictor.model();
  const bool map = features.size() == 2;
  Surface surface = empty_surface(model, examples, features, map ? 96 : 400);
  std::vector<double> row(model.schema.features.size());
  for (std::size_t feature = 0; feature < row.size(); ++feature)
    row[feature] = typical_value(model.schema, examples, feature);
  const std::vector<double> seconds = map ? surface.axes[1].values : std::vector<double>(1);
  for (const double first : surface.axes[0].values) {
    for (const double second : seconds) {
      row[features.back()] = second;
      row[features.front()] = first;
      surface.heights.resize(surface.heights.size() + surface.width);
      predictor.predict_row(row, std::span(surface.heights).last(surface.width));
    }
  }
  const bool classes = model.schema.task == Task::classification;
  Heading heading{!map      ? "Prediction by " + names_of(model.schema, features)
                  : classes ? "Decision boundary"
                            : "Regression surface",
                  fmt::format("With {}{}.", examples.sampled ? "a sample of " : "",
                              counted(examples.targets.rows(), "row"))};
  if (row.size() > features.size())
    heading.subtitle += " Other features are held at their median or commonest level.";
  return draw_surface(heading, model.schema, surface, examples, true);
}

std::string dependence_chart(const Predictor& predictor, const Examples& examples,
                             std::span<const std::uint32_t> features, const PredictOptions& options) {
  const Model& model = predictor.model();
  Surface surface = empty_surface(model, examples, features, features.size() == 2 ? 24 : 48);
  const std::vector<double> weights = examples.sizes();
  DependenceOptions how{.weights = weights};
  for (const CutAxis& axis : surface.axes) how.grids.push_back(axis.values);
  const PartialDependence dependence =
      partial_dependence(predictor, examples.data.features, features, how, options);
  for (const double average : dependence.average) {
    if (surface.width > dependence.width) surface.heights.push_back(1 - average);
    surface.heights.push_back(average);
  }
  const Heading heading{
      "Effect of " + names_of(model.schema, features),
      fmt::format("Partial dependence: the mean prediction of {}{}.", examples.sampled ? "a sample of " : "",
                  counted(examples.targets.rows(), "row"))};
  return draw_surface(heading, model.schema, surface, examples, false);
}

}  // namespace hornbeam
