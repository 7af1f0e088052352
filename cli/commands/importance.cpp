#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "hornbeam/explain.h"
#include "hornbeam/grid.h"
#include "hornbeam/text.h"
#include "inputs.h"

namespace hornbeam::cli {
namespace {

Options options() {
  return join(
      {{model_argument(), data_argument("Rows with known answers")},
       labelled_options(),
       {{"--metric", "NAME",
         "What to measure, such as accuracy, log_loss, auc or mae. [default: the Brier score, RMSE, or "
         "the model's own deviance]"},
        {"--n-repeats", "N",
         fmt::format("Shuffles of each feature. [default: {}]", PermutationOptions().repeats)},
        {"--random-state", "N", "The seed of the shuffles. [default: 0]"},
        sample_option(),
        json_option()},
       running_options(),
       reading_options()});
}

void run(Session& session) {
  PermutationOptions how{session.text("--metric").value_or("")};
  how.repeats = session.whole("--n-repeats", 2).value_or(how.repeats);
  how.random_state = session.whole("--random-state").value_or(0);
  const Predictor predictor(read_model(session));
  const Schema& schema = predictor.model().schema;
  const Labelled rows = read_labelled(session, schema, *session.text("DATA"));
  session.report(fmt::format("Read {}.\n", terminal_safe(rows.description)));
  const PermutationImportance importance =
      permutation_importance(predictor, rows.data, how, session.predict_options());

  std::vector<std::size_t> order(schema.features.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t f) { return importance.mean[f]; });
  Grid grid{.headings = {{"feature", Align::left}, {"importance"}, {"standard error"}}};
  const CommonDecimals print(importance.mean);
  Json features = Json::array();
  for (const std::size_t f : order) {
    const std::string& name = schema.features[f].name;
    grid.rows.push_back(
        {terminal_safe(name), print(importance.mean[f]), print(importance.standard_error[f])});
    features.push(Json::object({{"feature", name},
                                {"importance", importance.mean[f]},
                                {"standard_error", importance.standard_error[f]}}));
  }
  const std::string_view sample = name_of(sample_of(session, predictor, rows.data));
  session.report(
      fmt::format("\nHow much the {} on {} rows worsens when a feature is shuffled (mean of {})\n{}",
                  importance.metric, sample, counted(how.repeats, "shuffle"), grid.to_text(2)));
  session.report_json(Json::object(
      {{"metric", importance.metric}, {"rows", sample}, {"n_repeats", how.repeats}, {"features", features}}));
}

const Registration kImportance({
    .name = "importance",
    .order = 23,
    .summary = "Measure how much a saved model relies on each feature",
    .details =
        "Shuffles one feature at a time among the rows, and reports how much worse the predictions get, with "
        "the standard error over the shuffles. Use rows that the model was not fitted to.",
    .examples = {"importance forest.hb test.csv", "importance boost.hb test.csv --metric auc --n-repeats 20"},
    .options = options,
    .run = run,
});

}  // namespace
}  // namespace hornbeam::cli
