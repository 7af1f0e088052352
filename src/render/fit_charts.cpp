// Charts of what fitting found: the size of a tree, the number of trees, importance, and a comparison.
#include <fmt/format.h>

#include <algorithm>

#include "hornbeam/render.h"
#include "hornbeam/text.h"
#include "render/charts.h"
#include "render/outline.h"
#include "render/summary.h"

namespace hornbeam {
namespace {

constexpr Colour kTraining{0x8a949e};
constexpr std::size_t kMostBars = 15;

struct PathCurves {
  std::vector<Point> training, held_out, lower, upper;
  Extent losses;

  explicit PathCurves(const ShownPath& path) {
    for (const PruningStep& step : path.steps) {
      const auto leaves = static_cast<double>(step.leaves);
      training.push_back({leaves, step.training_loss});
      held_out.push_back({leaves, step.cv_loss});
      lower.push_back({leaves, step.cv_loss - step.cv_standard_error});
      upper.push_back({leaves, step.cv_loss + step.cv_standard_error});
      for (const double loss : {step.training_loss, lower.back().y, upper.back().y}) losses.include(loss);
    }
  }
};

Heading pruning_heading(const ShownPath& path) {
  Heading heading{"Error by tree size",
                  "Training error always falls as a tree grows.",
                  {{Key::Mark::line, "training", {kTraining}}}};
  if (path.lowest && path.one_se) {
    heading.subtitle = "Small trees miss the pattern; large ones learn the noise.";
    heading.legend.push_back({Key::Mark::line, "cross-validated ± 1 standard error", {kBlue}});
    heading.legend.push_back({Key::Mark::dot, "lowest: " + path.size_at(*path.lowest), {kVermilion}});
    heading.legend.push_back({Key::Mark::ring, "1-SE choice: " + path.size_at(*path.one_se), {kInk}});
  }
  if (path.chosen)
    heading.legend.push_back({Key::Mark::dashes, "this tree: " + path.size_at(*path.chosen), {kMuted}});
  return heading;
}

// At the top of the area where there is room: left of the 1-SE choice, and right of the minimum.
void name_the_sides(Plot& plot, double one_se_x, double minimum_x) {
  const Box area = plot.area();
  const double room = text_width("← underfitting", kNoteFont) + 8;
  if (one_se_x - area.x > room)
    plot.canvas().text({one_se_x - 7, area.y + 8}, "← underfitting", kNoteFont, Anchor::end);
  if (area.right() - minimum_x > room)
    plot.canvas().text({minimum_x + 7, area.y + 8}, "overfitting →", kNoteFont);
}

// The largest values as bars, with whiskers where there are `errors`.
std::string feature_bars(Heading heading, const std::string& title, const Schema& schema,
                         std::span<const double> values, std::span<const double> errors) {
  std::vector<std::size_t> order = descending_order(values);
  if (order.size() > kMostBars) {
    heading.subtitle += fmt::format(" The first {} of {}.", kMostBars, counted(order.size(), "feature"));
    order.resize(kMostBars);
  }
  const auto error = [&](std::size_t feature) {
    return errors.empty() || std::isnan(errors[feature]) ? 0 : errors[feature];
  };
  std::vector<std::string> names;
  Extent reach{0, 0};
  for (const std::size_t feature : order) {
    names.push_back(terminal_safe(schema.features[feature].name));
    reach.include(values[feature] - error(feature));
    reach.include(values[feature] + error(feature));
  }
  // Room for the numbers at the bars' ends.
  reach.high += reach.high > reach.low ? (errors.empty() ? 0.16 : 0.3) * (reach.high - reach.low) : 1;
  Plot plot(heading, {{reach, errors.empty() ? Spacing::percent : Spacing::linear}, title},
            {Scale::of_levels(names)}, Plot::height_for(names.size()));
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    const auto y = static_cast<double>(rank);
    const double value = values[order[rank]];
    const double spread = error(order[rank]);
    plot.canvas().rect(plot.between({0, y - 0.31}, {value, y + 0.31}), {.fill = kBlue}, 1.5);
    if (spread > 0)
      plot.canvas().line(plot.at({value - spread, y}), plot.at({value + spread, y}),
                         {.stroke = kInk, .width = 1.4});
    const Point end = plot.at({std::max(0.0, value + spread), y});
    plot.canvas().text({end.x + 5, end.y}, errors.empty() ? format_percent(value) : format_amount(value),
                       kNoteFont);
  }
  return plot.finish();
}

}  // namespace

std::string pruning_chart(const ShownPath& path) {
  const PathCurves curves(path);
  const double most = path.steps.front().leaves;
  const Scale sizes =
      most > 20 ? Scale{{0.9, most * 1.1}, Spacing::logarithmic} : Scale{{0.6, most + 0.4}, Spacing::whole};
  Extent losses = curves.losses.padded(0.04);
  losses.high += 0.08 * (losses.high - losses.low);
  Plot plot(pruning_heading(path), {sizes, most > 20 ? "leaves (log scale)" : "leaves"},
            {{losses}, path.metric});
  if (path.chosen) plot.vertical(path.steps[*path.chosen].leaves);
  plot.curve(curves.training, {.stroke = kTraining, .width = 2});
  if (path.lowest && path.one_se) {
    plot.band(curves.lower, curves.upper, kBlue);
    plot.curve(curves.held_out, {.stroke = kBlue, .width = 2});
    plot.dot(curves.held_out[*path.lowest], kVermilion, 6);
    draw_ring(plot.canvas(), plot.at(curves.held_out[*path.one_se]));
    name_the_sides(plot, plot.at(curves.held_out[*path.one_se]).x, plot.at(curves.held_out[*path.lowest]).x);
  }
  return plot.finish();
}

std::string curves_chart(const Model& model) {
  const std::vector<Curve>& all = model.record.curves;
  const bool boosted = model.parameters.learner == Learner::boosting;
  const std::string metric = terminal_safe(all.front().metric);
  const auto colour = [](const Curve& curve) { return curve.sample == Sample::training ? kTraining : kBlue; };
  Heading heading{boosted ? "Loss by number of trees" : "Error by number of trees",
                  boosted ? "More rounds help until the held-out loss turns upward."
                          : "More trees steady a forest, and never make it overfit."};
  if (all.size() == 1 && all.front().sample == Sample::training)
    heading.subtitle = "Training loss keeps falling, even once the model overfits.";
  Extent losses;
  std::size_t longest = 1;
  for (const Curve& curve : all) {
    if (curve.metric != all.front().metric) continue;
    heading.legend.push_back({Key::Mark::line, std::string(name_of(curve.sample)), {colour(curve)}});
    for (const double value : curve.values) losses.include(value);
    longest = std::max(longest, curve.values.size());
  }
  const std::size_t rounds = model.trees.size() / model.trees_per_round;
  if (boosted)
    heading.legend.push_back({Key::Mark::dashes, "this model: " + counted(rounds, "round"), {kMuted}});
  Plot plot(heading,
            {{{0, 1.02 * static_cast<double>(std::max(longest, rounds))}, Spacing::whole},
             boosted ? "rounds" : "trees"},
            {{losses.padded(0.05)}, metric});
  if (boosted) plot.vertical(static_cast<double>(rounds));
  for (const Curve& curve : all) {
    if (curve.metric != all.front().metric) continue;
    std::vector<Point> points;
    points.reserve(curve.values.size());
    for (const double value : curve.values) points.push_back({static_cast<double>(points.size() + 1), value});
    plot.curve(points, {.stroke = colour(curve), .width = 2});
  }
  return plot.finish();
}

std::string importance_chart(const Model& model) {
  return feature_bars({"Importance", "How much each feature's splits improved the fit to the training rows."},
                      "share of the gain of all splits", model.schema, model.record.importances, {});
}

std::string permutation_chart(const Schema& schema, const PermutationImportance& importance, Sample sample) {
  return feature_bars(
      {"Permutation importance",
       fmt::format("What shuffling one feature costs on {} rows, ± 1 standard error.", name_of(sample))},
      "worsening of " + terminal_safe(importance.metric), schema, importance.mean, importance.standard_error);
}

// Each interval is that of the difference from the best, drawn around the contender's own loss.
std::string comparison_chart(const ModelComparison& comparison) {
  const double best = comparison.contenders[comparison.best].loss;
  std::vector<std::string> names;
  Extent losses;
  for (const Contender& contender : comparison.contenders) {
    names.push_back(contender.name);
    losses.include(best + contender.from_best.low);
    losses.include(best + contender.from_best.high);
  }
  const Heading heading{
      "Loss of each model",
      "A bar that crosses the dashed line is within noise of the best.",
      {{Key::Mark::dot, "best", {kVermilion}}, {Key::Mark::whisker, "paired 95% interval", {kBlue}}}};
  Plot plot(heading,
            {{losses.padded(0.06)}, fmt::format("cross-validated {} (lower is better)", comparison.metric)},
            {Scale::of_levels(names)}, 1.2 * Plot::height_for(names.size()));
  plot.vertical(best);
  for (std::size_t position = 0; position < names.size(); ++position) {
    const Difference& gap = comparison.contenders[position].from_best;
    const auto y = static_cast<double>(position);
    plot.canvas().line(plot.at({best + gap.low, y}), plot.at({best + gap.high, y}),
                       {.stroke = mix(kBlue, kPaper, 0.5), .width = 4});
    plot.dot({best + gap.value, y}, position == comparison.best ? kVermilion : kBlue, 5.5);
  }
  return plot.finish();
}

}  // namespace hornbeam
