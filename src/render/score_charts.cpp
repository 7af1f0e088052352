// Charts of predictions against their answers.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "hornbeam/render.h"
#include "hornbeam/text.h"
#include "render/charts.h"
#include "render/outline.h"
#include "render/summary.h"

namespace hornbeam {
namespace {

constexpr double kSquare = 290;  // the height of a chart whose diagonal matters

Axis percent_axis(std::string title, double high = 1) {
  return {{{0, high}, Spacing::percent}, std::move(title)};
}

std::vector<double> class_weights(const Evaluation& evaluation) {
  std::vector<double> weights;
  weights.reserve(evaluation.confusion.size());
  for (const auto& row : evaluation.confusion)
    weights.push_back(std::accumulate(row.begin(), row.end(), 0.0));
  return weights;
}

}  // namespace

std::string roc_chart(const Schema& schema, const Evaluation& evaluation) {
  const ClassColours colours(class_weights(evaluation));
  const auto colour = [&](const RocCurve& curve) {
    return schema.classes.size() == 2 ? kBlue : colours[curve.positive_class];
  };
  Heading heading{"ROC curve", fmt::format("Each class against the rest, on {}.", rows_in_words(evaluation))};
  if (schema.classes.size() == 2) {
    heading.subtitle =
        fmt::format("Finding {} among {}.", terminal_safe(schema.classes[1]), rows_in_words(evaluation));
  }
  for (const RocCurve& curve : evaluation.roc) {
    if (colour(curve) == kOtherClasses) continue;
    const std::string name =
        schema.classes.size() == 2 ? "" : terminal_safe(schema.classes[curve.positive_class]) + ": ";
    heading.legend.push_back(
        {Key::Mark::line, fmt::format("{}AUC {:.3f}", name, curve.auc), {colour(curve)}});
  }
  if (heading.legend.size() < evaluation.roc.size())
    heading.legend.push_back({Key::Mark::line, "other classes", {kFaint}});
  heading.legend.push_back({Key::Mark::dashes, "chance"});
  Plot plot(heading, percent_axis("false positive rate"), percent_axis("true positive rate"), kSquare);
  plot.diagonal();
  for (const bool named : {false, true}) {
    for (const RocCurve& curve : evaluation.roc) {
      if (named == (colour(curve) == kOtherClasses)) continue;
      std::vector<Point> points;
      points.reserve(curve.points.size());
      for (const RocPoint& point : curve.points)
        points.push_back({point.false_positive_rate, point.true_positive_rate});
      plot.curve(points, named ? Paint{.stroke = colour(curve), .width = 2.2} : Paint{.stroke = kFaint});
    }
  }
  return plot.finish();
}

std::string calibration_chart(const Schema& schema, const Evaluation& evaluation) {
  const bool classes = schema.task == Task::classification;
  const std::vector<PredictionGroup>& groups = classes ? evaluation.calibration : evaluation.lift;
  std::vector<Point> points;
  Extent reach;
  for (const PredictionGroup& group : groups) {
    points.push_back({group.predicted, group.observed});
    reach.include(group.predicted);
    reach.include(group.observed);
  }
  const Heading heading{
      "Calibration",
      fmt::format("Groups of like predictions among {}.", rows_in_words(evaluation)),
      {{Key::Mark::dot, "a group, sized by its share", {kBlue}}, {Key::Mark::dashes, "perfect"}}};
  const Scale scale = classes ? Scale{{-0.02, std::min(1.02, 1.15 * reach.high)}, Spacing::percent}
                              : Scale{reach.padded(0.07), target_spacing(schema)};
  const bool many = schema.classes.size() > 2;
  Plot plot(heading,
            {scale, many ? "probability of the predicted class" : "predicted " + prediction_title(schema)},
            {scale, many      ? "share predicted rightly"
                    : classes ? "observed share"
                              : "observed"},
            kSquare);
  plot.diagonal();

  for (std::size_t i = 0; i < points.size(); ++i)
    plot.dot(points[i], kBlue, std::max(2.8, 12 * std::sqrt(groups[i].share)));
  return plot.finish();
}

std::string lift_chart(const Schema& schema, const Evaluation& evaluation) {
  constexpr Colour kBar{0x9cc7e2};
  std::vector<std::string> tenths;
  std::vector<Point> predicted;
  Extent reach;
  double overall = 0;
  for (const PredictionGroup& group : evaluation.lift) {
    predicted.push_back({static_cast<double>(tenths.size()), group.predicted});
    tenths.push_back(std::to_string(tenths.size() + 1));
    reach.include(group.predicted);
    reach.include(group.observed);
    overall += group.share * group.observed;
  }
  // Dates have no zero for the bars to stand on.
  const double foot = schema.date_target ? reach.padded(0.1).low : 0;
  reach = {std::lerp(foot, std::min(foot, reach.low), 1.06),
           std::lerp(foot, std::max(foot, reach.high), 1.06)};
  const bool classes = schema.task == Task::classification;
  const Heading heading{"Lift",
                        fmt::format("{}, in ten equal groups by prediction.", rows_in_words(evaluation)),
                        {{Key::Mark::swatch, "observed", {kBar}},
                         {Key::Mark::dot, "predicted", {kInk}},
                         {Key::Mark::dashes, "all rows"}}};
  Plot plot(heading, {Scale::of_levels(tenths), "tenth, from the lowest predictions to the highest"},
            {{reach.padded(0), classes ? Spacing::percent : target_spacing(schema)},
             classes ? "share of " + terminal_safe(schema.classes.back()) : prediction_title(schema)});
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    const double x = predicted[i].x;
    plot.canvas().rect(plot.between({x - 0.38, foot}, {x + 0.38, evaluation.lift[i].observed}),
                       {.fill = kBar});
  }
  plot.horizontal(overall);
  plot.curve(predicted, {.stroke = kInk, .width = 1.4});
  for (const Point& point : predicted) plot.dot(point, kInk);
  return plot.finish();
}

std::string confusion_chart(const Schema& schema, const Evaluation& evaluation) {
  constexpr std::size_t kMostClasses = 8;
  const std::vector<double> weights = class_weights(evaluation);
  std::vector<std::size_t> shown = descending_order(weights);
  Heading heading{"Predicted against actual",
                  fmt::format("{}, shaded by share of the actual class.", rows_in_words(evaluation))};
  if (shown.size() > kMostClasses) {
    heading.subtitle += fmt::format(" The {} largest of {} classes.", kMostClasses, shown.size());
    shown.resize(kMostClasses);
  }
  std::ranges::sort(shown);
  std::vector<std::string> names;
  names.reserve(shown.size());
  for (const std::size_t position : shown) names.push_back(terminal_safe(schema.classes[position]));
  Plot plot(heading, {Scale::of_levels(names), "predicted"}, {Scale::of_levels(names), "actual"});
  for (std::size_t row = 0; row < shown.size(); ++row) {
    for (std::size_t column = 0; column < shown.size(); ++column) {
      const double weight = evaluation.confusion[shown[row]][shown[column]];
      const double share = weight > 0 ? weight / weights[shown[row]] : 0;
      const Point centre{static_cast<double>(column), static_cast<double>(row)};
      const Box cell = plot.between({centre.x - 0.5, centre.y - 0.5}, {centre.x + 0.5, centre.y + 0.5});
      plot.canvas().rect(cell, {.fill = mix(Colour{0xf3f7fa}, kBlue, share), .stroke = kPaper, .width = 2});
      const Font font{shown.size() > 4 ? 11.0 : 14.0, share > 0.7 ? kPaper : kInk, row == column};
      const std::string text = format_amount(weight);
      if (text_width(text, font) < cell.width)
        plot.canvas().text(plot.at(centre), text, font, Anchor::middle);
    }
  }
  return plot.finish();
}

std::string actual_chart(const Schema& schema, const Examples& examples, std::span<const double> predictions,
                         Sample sample) {
  Extent reach;
  for (std::size_t row = 0; row < predictions.size(); ++row) {
    reach.include(predictions[row]);
    reach.include(examples.targets.values[row]);
  }
  const Heading heading{
      "Predicted against actual",
      fmt::format("{}{}.", examples.sampled ? "A sample of " : "",
                  counted(predictions.size(), fmt::format("{} row", name_of(sample)))),
      {{Key::Mark::dot, examples.targets.weights.empty() ? "a row" : "a row, sized by its weight", {kBlue}},
       {Key::Mark::dashes, "perfect"}}};
  const Scale scale{reach.padded(0.04), target_spacing(schema)};
  Plot plot(heading, {scale, "predicted " + target_name(schema)}, {scale, "actual " + target_name(schema)},
            kSquare);
  const std::vector<double> radii = examples.radii();
  for (std::size_t row = 0; row < predictions.size(); ++row) {
    plot.canvas().circle(plot.at({predictions[row], examples.targets.values[row]}), radii[row],
                         {.fill = kBlue, .opacity = 0.45});
  }
  plot.diagonal();
  return plot.finish();
}

}  // namespace hornbeam
