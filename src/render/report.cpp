#include "hornbeam/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "assess/examples.h"
#include "base/fail.h"
#include "hornbeam/recognise.h"
#include "hornbeam/settings.h"
#include "hornbeam/text.h"
#include "loss/metrics.h"
#include "render/charts.h"
#include "render/page.h"
#include "render/summary.h"
#include "render/tree_text.h"
#include "render/verdict.h"

namespace hornbeam {
namespace {

constexpr std::size_t kDependenceRows = 200;  // each is scored once for every point of every curve

std::string features_in_words(const Schema& schema) {
  std::string text;
  for (const auto& [kind, one, many] : {std::tuple{ColumnKind::number, "number", "numbers"},
                                        {ColumnKind::category, "category", "categories"},
                                        {ColumnKind::date, "date", "dates"}}) {
    std::vector<std::string> names;
    for (const Feature& feature : schema.features) {
      if (feature.kind == kind) names.push_back(feature.name);
    }
    if (!names.empty())
      text += fmt::format("{}{} ({})", text.empty() ? "" : "; ", counted(names.size(), one, many),
                          quote_list(names, 12));
  }
  return text.empty() ? "none" : text;
}

void add_reading(Page& page, const Schema& schema, std::size_t rows, const Source& source,
                 const Notices& notices) {
  page.section("What was read");
  std::vector<std::string> facts{source.description.empty() ? counted(rows, "row")
                                                            : terminal_safe(source.description)};
  facts.push_back(fmt::format(
      "Target: {}, {}", target_name(schema),
      schema.task == Task::regression ? "a number" : "with the classes " + quote_list(schema.classes, 12)));
  facts.push_back("Features: " + features_in_words(schema));
  if (schema.exposure_column)
    facts.push_back("Exposure: " + terminal_safe(schema.columns[*schema.exposure_column]));
  if (schema.weight) facts.push_back("Weight: " + terminal_safe(*schema.weight));
  for (const Notices* some : {&source.notices, &notices}) {
    for (const std::string& notice : *some) {
      const std::string line = "Notice: " + terminal_safe(notice);
      if (std::ranges::count(facts, line) == 0) facts.push_back(line);
    }
  }
  page.list(facts);
}

std::string reason_for_size(const Model& model, const ShownPath& path) {
  std::string text = fmt::format("The full tree has {}.", path.size_at(0));
  if (path.lowest && path.one_se) {
    text += fmt::format(
        " Cut back branch by branch, it has its lowest cross-validated {} at {}, and the smallest tree "
        "within one standard error of that has {}.",
        path.metric, path.size_at(*path.lowest), path.size_at(*path.one_se));
  } else {
    text +=
        " Its size was not chosen by cross-validation, so only training error is shown, which always favours "
        "the larger tree.";
  }
  return fmt::format("{} This tree has {}. {}", text,
                     counted(model.trees.front().leaf_count(), "leaf", "leaves"), path.note);
}

void add_tree(Page& page, const Model& model) {
  const Outline outline(model, {}, kMostTipsInPicture);
  page.section("The tree");
  page.paragraph(
      "Start at the left and follow the conditions that a row meets. Its leaf gives the prediction.");
  page.wide_picture(to_svg(model));
  page.table(leaf_grid(outline, Wording(model.schema, outline.tree(), {.typeset = true, .most_levels = 30})));
  const ShownPath path(model);
  if (path.steps.size() < 2) return;
  page.section("Why this size");
  page.paragraph(reason_for_size(model, path));
  page.chart_beside_table(pruning_chart(path), path.grid());
}

std::string reason_for_count(const Model& model) {
  if (model.parameters.learner != Learner::boosting)
    return "Each row is scored by the trees that did not draw it. Once that error is level, more trees only "
           "cost time.";
  for (const Curve& curve : model.record.curves) {
    if (curve.sample != Sample::training)
      return fmt::format("The number of rounds was chosen by the {} {}.", name_of(curve.sample),
                         curve.metric);
  }
  return "The number of rounds was given, so only the training loss is known, which always favours more.";
}

void add_ensemble_size(Page& page, const Model& model) {
  if (model.record.curves.empty()) return;
  page.section("Why this many trees");
  page.paragraph(headline(model) + " " + reason_for_count(model));
  page.chart_beside_table(curves_chart(model), curve_grid(model));
}

void add_drivers(Page& page, std::string_view name, const Predictor& predictor, const Dataset& data,
                 const PredictOptions& options) {
  const Model& model = predictor.model();
  std::vector<std::uint32_t> features = leading_features(model, 4);
  std::erase_if(features, [&](std::uint32_t feature) { return !(model.record.importances.at(feature) > 0); });
  page.section("What drives the prediction");
  if (features.empty()) {
    page.paragraph("Nothing: the model has no split, so it predicts the same for every row.");
    return;
  }
  page.paragraph(fmt::format("These charts show what {} does, which need not be cause and effect.", name));
  std::vector<std::string> charts{importance_chart(model)};
  if (model.record.oob_importance)
    charts.push_back(permutation_chart(model.schema, *model.record.oob_importance, Sample::out_of_bag));
  charts.push_back(boundary_chart(predictor, Examples(data, model.schema),
                                  features.size() == 1 ? features : features_to_map(model)));
  const Examples few(data, model.schema, kDependenceRows);
  for (const std::uint32_t& feature : features)
    charts.push_back(dependence_chart(predictor, few, {&feature, 1}, options));
  page.charts(charts);
}

// `predictions` are those of the examples. A count says too little by itself to be drawn against them.
std::vector<std::string> score_charts(const Schema& schema, const Evaluation& evaluation,
                                      const Examples& examples, std::span<const double> predictions) {
  std::vector<std::string> charts;
  if (!evaluation.roc.empty()) charts.push_back(roc_chart(schema, evaluation));
  if (schema.task == Task::regression && !schema.exposure_column)
    charts.push_back(actual_chart(schema, examples, predictions, evaluation.sample));
  charts.push_back(calibration_chart(schema, evaluation));
  if (!evaluation.lift.empty()) charts.push_back(lift_chart(schema, evaluation));
  if (schema.task == Task::classification) charts.push_back(confusion_chart(schema, evaluation));
  return charts;
}

std::string settings_in_words(const Parameters& parameters) {
  std::string text;
  for (const Setting* setting : changed_settings(parameters)) {
    text += spell_setting(setting->name, setting->get(parameters), Spelling::keyword) + ", ";
  }
  return fmt::format("{}: {}", name_of(parameters.learner),
                     text.empty() ? "the defaults" : terminal_safe(text) + "and otherwise the defaults");
}

std::string finish(Page& page, std::vector<std::string> settings) {
  page.section("Settings and version");
  settings.emplace_back("Made by Hornbeam " HORNBEAM_VERSION);
  page.list(settings);
  return page.finish();
}

// Those of these rows and those that fitting recorded, in the same terms.
Grid all_figures(const Record& record, const Evaluation& evaluation) {
  std::vector<Figure> figures = evaluation.figures;
  for (const Figure& figure : record.figures) {
    const bool errors = figure.metric == metric::kErrorRate;
    figures.push_back(errors ? Figure{std::string(metric::kAccuracy), figure.sample, 1 - figure.value}
                             : figure);
  }
  return figure_grid(figures);
}

// What fitting measured on rows that it held out.
std::string fairer_figure(const Record& record, std::string_view metric) {
  for (const Sample sample : {Sample::out_of_bag, Sample::cross_validated, Sample::validation}) {
    if (const auto value = record.figure(metric, sample))
      return fmt::format(": its {} {} is {}", name_of(sample), metric, format_figure(*value));
  }
  return {};
}

// The yardstick is the best constant for these very rows, which if anything flatters it.
std::string model_verdict(const Model& model, const Scored& scored, const Evaluation& evaluation) {
  const std::vector<double> constant =
      constant_of(scored.targets, model.schema, weighted_rows(scored.targets));
  std::vector<double> flat;
  for (std::size_t row = 0; row < scored.targets.rows(); ++row) {
    for (const double value : constant) flat.push_back(value * scored.targets.exposure(row));
  }
  const std::string_view metric = main_metric(scored.parameters);
  const double own = measure(metric, scored).value_or(std::nan(""));
  const double yardstick = measure(metric, {scored.parameters, scored.targets, flat}).value_or(std::nan(""));
  std::string text =
      fmt::format("On {}, the model's {} is {}", rows_in_words(evaluation), metric, format_figure(own));
  if (yardstick > 0 && std::isfinite(own / yardstick)) {
    text += fmt::format(": {} {} than that of predicting their average ({})",
                        format_percent(std::abs(own / yardstick - 1)), own <= yardstick ? "lower" : "higher",
                        format_figure(yardstick));
  }
  if (evaluation.sample == Sample::training) {
    text += ". The model has seen these rows, so expect it to do worse on new ones" +
            fairer_figure(model.record, metric);
  }
  return text + ".";
}

}  // namespace

std::string report(const Predictor& predictor, const Dataset& data, std::optional<Sample> sample,
                   const Source& source, const PredictOptions& options) {
  const Model& model = predictor.model();
  if (data.features.rows() == 0) fail(ErrorKind::data, "The table has no rows to report on.");
  Notices noticed;
  const PredictOptions noticing{options.n_jobs, options.monitor, &noticed};
  const std::vector<double> predictions = predictor.predict(data.features, noticing);
  if (!sample) sample = recognise_rows(predictor, data, noticing);
  if (options.notices != nullptr)
    options.notices->insert(options.notices->end(), noticed.begin(), noticed.end());
  noticed.insert(noticed.begin(), model.record.notices.begin(), model.record.notices.end());
  const PredictOptions quietly{options.n_jobs, options.monitor};
  const Targets targets = read_targets(data, model.schema);
  const Scored scored{model.parameters, targets, predictions};
  const Evaluation evaluation = evaluation_of(scored, *sample);

  Page page(title_of_model(model), size_of_model(model), model_verdict(model, scored, evaluation));
  add_reading(page, model.schema, targets.rows(), source, noticed);
  if (is_single_tree(model)) add_tree(page, model);
  add_ensemble_size(page, model);
  add_drivers(page, "the model", predictor, data, quietly);
  page.section("How well it predicts");
  page.table(all_figures(model.record, evaluation));
  const Examples examples(data, model.schema);
  page.charts(
      score_charts(model.schema, evaluation, examples, predictor.predict(examples.data.features, quietly)));
  return finish(page, {settings_in_words(model.parameters)});
}

std::string report(const ModelComparison& comparison, const Source& source, const PredictOptions& options) {
  const Schema& schema = comparison.linear.schema;
  const Predictor learner(comparison.models.at(comparison.best_learner));
  Page page("Which model predicts " + target_name(schema) + "?", comparison_headline(comparison),
            verdict(comparison));
  add_reading(page, schema, comparison.rows, source, comparison.notices);
  page.section("The comparison");
  page.paragraph(
      "Each model was fitted and tuned on part of the rows and judged on the rest, fold by fold. "
      "A model whose interval includes zero cannot be told apart from the best.");
  page.chart_beside_table(comparison_chart(comparison), comparison_grid(comparison));
  add_tree(page, *comparison.models.at(ModelComparison::kTree));
  add_ensemble_size(page, learner.model());
  add_drivers(page, contender_in_words(comparison.best_learner), learner, comparison.examples,
              {options.n_jobs, options.monitor});
  page.section(fmt::format("How well {} predicts", contender_in_words(comparison.best)));
  Examples examples(comparison.examples, schema);
  examples.sampled = examples.targets.rows() < comparison.rows;
  page.charts(score_charts(schema, comparison.contenders[comparison.best].evaluation, examples,
                           comparison.example_predictions));
  std::vector<std::string> settings{
      fmt::format("{}, random_state={}", counted(comparison.folds, "fold"), comparison.random_state),
      "linear: " + comparison.contenders[ModelComparison::kLinear].description +
          ", with a light ridge penalty"};
  for (const Parameters& parameters : comparison.settings) settings.push_back(settings_in_words(parameters));
  return finish(page, settings);
}

}  // namespace hornbeam
