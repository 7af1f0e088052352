#include "hornbeam/evaluate.h"

#include <fmt/format.h>

#include "hornbeam/grid.h"
#include "hornbeam/render.h"
#include "hornbeam/settings.h"
#include "hornbeam/text.h"
#include "inputs.h"
#include "results.h"

namespace hornbeam::cli {
namespace {

constexpr std::size_t kIndent = 2;

Options options() {
  return join({{model_argument(), data_argument("Rows with known answers")},
               labelled_options(),
               {sample_option(), json_option()},
               running_options(),
               reading_options()});
}

std::string percent(double part, double whole) {
  return whole > 0 ? fmt::format("{:.1f}%", 100 * part / whole) : "";
}

std::string confusion_table(const Schema& schema, const Evaluation& evaluation) {
  constexpr std::size_t kMostClasses = 15;
  const std::size_t classes = evaluation.confusion.size();
  if (classes > kMostClasses)
    return fmt::format("\nThe confusion matrix of {} classes is in the output of --json.\n", classes);
  Grid grid{.headings = {{"actual \\ predicted", Align::left}}};
  std::vector<double> predicted(classes);
  for (std::size_t actual = 0; actual < classes; ++actual) {
    const std::vector<double>& cells = evaluation.confusion[actual];
    grid.headings.push_back({terminal_safe(schema.classes[actual])});
    auto& row = grid.rows.emplace_back(1, grid.headings.back().text);
    double total = 0;
    for (std::size_t column = 0; column < classes; ++column) {
      row.push_back(format_figure(cells[column]));
      total += cells[column];
      predicted[column] += cells[column];
    }
    row.push_back(percent(cells[actual], total));
  }
  grid.headings.push_back({"recall"});
  auto& precision = grid.rows.emplace_back(1, "precision");
  for (std::size_t i = 0; i < classes; ++i)
    precision.push_back(percent(evaluation.confusion[i][i], predicted[i]));
  return fmt::format("\nConfusion matrix: {}{} rows\n{}", evaluation.weighted ? "weight of " : "",
                     name_of(evaluation.sample), grid.to_text(kIndent));
}

std::string lift_table(const Schema& schema, const Evaluation& evaluation) {
  if (evaluation.lift.empty()) return {};
  Grid grid{.headings = {{"tenth"}, {"predicted"}, {"observed"}}};
  std::vector<double> means;
  for (const PredictionGroup& group : evaluation.lift)
    means.insert(means.end(), {group.predicted, group.observed});
  const CommonDecimals decimals(means);
  const auto print = [&](double mean) {
    return schema.date_target ? format_prediction(schema, mean) : decimals.telling(mean);
  };
  for (const PredictionGroup& group : evaluation.lift)
    grid.rows.push_back(
        {std::to_string(grid.rows.size() + 1), print(group.predicted), print(group.observed)});
  std::string what = (schema.exposure_column ? "rate of " : "mean of ") + quote(schema.target);
  if (schema.task == Task::classification) what = "share of " + quote(schema.classes.back());
  return fmt::format("\nLift: {} in each tenth of the {} rows, by prediction\n{}", what,
                     name_of(evaluation.sample), grid.to_text(kIndent));
}

Json groups_json(const std::vector<PredictionGroup>& groups) {
  Json list = Json::array();
  for (const PredictionGroup& group : groups) {
    list.push(
        Json::object({{"share", group.share}, {"predicted", group.predicted}, {"observed", group.observed}}));
  }
  return list;
}

Json evaluation_json(const Schema& schema, const Evaluation& evaluation) {
  Json object = Json::object({{"task", name_of(schema.task)},
                              {"target", schema.target},
                              {"rows", evaluation.rows},
                              {"weighted", evaluation.weighted},
                              {"figures", figures_json(evaluation.figures)}});
  if (schema.task == Task::classification) {
    object.set("classes", schema.classes);
    object.set("confusion", evaluation.confusion);
    object.set("calibration", groups_json(evaluation.calibration));
  }
  object.set("lift", groups_json(evaluation.lift));
  return object;
}

void run(Session& session) {
  const Predictor predictor(read_model(session));
  const Schema& schema = predictor.model().schema;
  const Labelled rows = read_labelled(session, schema, *session.text("DATA"));
  session.report(fmt::format("Read {}.\n", terminal_safe(rows.description)));
  const Sample sample = sample_of(session, predictor, rows.data);
  const Evaluation evaluation = evaluate(predictor, rows.data, sample, session.predict_options());

  const std::string weights = rows.data.weight ? ", weighted by " + quote(rows.data.weight->name) : "";
  session.report(fmt::format("\nPredicting {} on {}{}\n{}", quote(rows.data.target.name),
                             counted(evaluation.rows, fmt::format("{} row", name_of(sample))), weights,
                             figure_grid(evaluation.figures).to_text(kIndent)));
  if (schema.task == Task::classification) session.report(confusion_table(schema, evaluation));
  session.report(lift_table(schema, evaluation));
  session.report_json(evaluation_json(schema, evaluation));
}

const Registration kEvaluate({
    .name = "evaluate",
    .order = 21,
    .summary = "Measure a saved model on rows with known answers",
    .details = "Classes get accuracy, log loss, Brier score, AUC and the confusion matrix. Regression gets "
               "RMSE, MAE, R², deviance and lift. All are weighted where there are weights.",
    .examples = {"evaluate tree.hb test.csv", "evaluate boost.hb test.csv --weight premium --json"},
    .options = options,
    .run = run,
});

}  // namespace
}  // namespace hornbeam::cli
