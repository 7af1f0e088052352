// One row in words, or every row's SHAP values. Both read the file a batch at a time.
#include <fmt/format.h>

#include <algorithm>

#include "cell_json.h"
#include "hornbeam/row_story.h"
#include "hornbeam/text.h"
#include "inputs.h"

namespace hornbeam::cli {
namespace {

constexpr std::uint32_t kDefaultTop = 10;

Options options() {
  return join(
      {{model_argument(),
        data_argument("The rows to explain"),
        {"--row", "N", "Explain this row in words. The first row below the header is 1."},
        {"--top", "N", fmt::format("How many contributions to list for the row. [default: {}]", kDefaultTop)},
        output_option("Where to write the result. [default: standard output]"),
        {.name = "--keep",
         .value = "COLUMNS",
         .help = "Without --row: columns to copy to the output, joined by commas.",
         .repeatable = true},
        {"--json", "", "With --row: write the explanation as JSON."}},
       running_options(),
       reading_options()});
}

Json story_json(const Schema& schema, const RowStory& story, std::size_t top) {
  Json object = Json::object({{"prediction", story.prediction.front()}});
  if (schema.task == Task::classification) {
    object.set("prediction", schema.classes[static_cast<std::size_t>(most_probable(story.prediction))]);
    object.set("classes", schema.classes);
    object.set("probabilities", story.prediction);
  }
  if (story.leaf) {
    object.set("leaf", story.leaf);
    object.set("path", story.path);
  }
  if (!story.explanation) return object;
  const RowExplanation& explanation = *story.explanation;
  if (schema.task == Task::classification)
    object.set("explained_class", schema.classes[explanation.explained_class]);
  object.set("scale", story.scale);
  object.set("expected_value", explanation.expected);
  object.set("score", explanation.score);
  Json parts = Json::array();
  for (const Contribution& part :
       std::span(explanation.contributions).first(std::min(top, explanation.contributions.size()))) {
    const Feature& feature = schema.features[part.feature];
    parts.push(Json::object(
        {{"feature", feature.name}, {"value", cell_json(feature, part.cell)}, {"shap", part.shap}}));
  }
  object.set("contributions", std::move(parts));
  return object;
}

RowStory find_story(Session& session, const Predictor& predictor, std::size_t number) {
  CsvBatches batches(*session.text("DATA"), predictor.model().schema, {}, csv_options(session));
  std::size_t passed = 0;
  while (const std::optional<CsvBatch> batch = batches.next()) {
    if (number <= passed + batch->table.rows()) {
      session.notices() = batches.notices();
      return tell_row(predictor, batch->table, number - 1 - passed, session.predict_options());
    }
    passed += batch->table.rows();
  }
  usage_error(fmt::format("--row is {}, but the file has only {}.", number, counted(passed, "row")));
}

void explain_one(Session& session, const Predictor& predictor, std::size_t number) {
  if (session.has("--keep")) usage_error("--keep applies only without --row.");
  const Schema& schema = predictor.model().schema;
  const std::optional<std::uint32_t> top = session.whole("--top", 1);
  const RowStory story = find_story(session, predictor, number);
  if (!session.wants_json()) {
    session.write(fmt::format("Row {}. {}", number, to_text(schema, story, top.value_or(kDefaultTop))));
    return;
  }
  Json object = story_json(schema, story, top.value_or(schema.features.size()));
  object.set("row", number);
  object.set("notices", session.notices());
  session.write(object.dump(session.writes_to_terminal()) + "\n");
}

void write_header(const Model& model, const CsvBatches& batches, CsvWriter& writer) {
  for (const std::string& name : batches.kept_names()) writer.text(name);
  const std::size_t width = explained_width(model);
  for (std::size_t k = 0; k < width; ++k) {
    const std::string of_class = width > 1 ? "_" + model.schema.classes[k] : "";
    writer.text("expected_value" + of_class);
    for (const Feature& feature : model.schema.features) writer.text("shap_" + feature.name + of_class);
  }
  writer.end_row();
}

void write_batch(Session& session, const Explainer& explainer, const CsvBatch& batch, CsvWriter& writer) {
  const Schema& schema = explainer.model().schema;
  const std::size_t width = explained_width(explainer.model());
  std::vector<double> values(batch.table.rows() * schema.columns.size() * width);
  explainer.shap_values(batch.table, values, session.predict_options());
  for (std::size_t row = 0; row < batch.table.rows(); ++row) {
    for (const auto& column : batch.kept) writer.text(column[row]);
    for (std::size_t k = 0; k < width; ++k) {
      writer.number(explainer.expected_value()[k]);
      for (const Feature& feature : schema.features)
        writer.number(values[(row * schema.columns.size() + feature.column) * width + k]);
    }
    writer.end_row();
  }
}

void explain_all(Session& session, const Predictor& predictor) {
  for (const char* flag : {"--top", "--json"}) {
    if (session.has(flag)) usage_error(fmt::format("{} applies only with --row.", flag));
  }
  const Explainer explainer(predictor);
  Schema schema = predictor.model().schema;
  schema.exposure_column.reset();
  CsvBatches batches(*session.text("DATA"), schema, session.texts("--keep"), csv_options(session));
  CsvWriter writer(session.writes_to_terminal());
  write_header(predictor.model(), batches, writer);
  std::size_t rows = 0;
  while (const std::optional<CsvBatch> batch = batches.next()) {
    write_batch(session, explainer, *batch, writer);
    session.write(writer.buffer());
    writer.clear();
    rows += batch->table.rows();
  }
  session.write(writer.buffer());
  session.notices() = batches.notices();
  session.commit();
  if (!session.output_path()) return;
  const std::string subject = schema.classes.size() == 2 ? " of " + quote(schema.classes.back()) : "";
  session.report(fmt::format("Wrote the SHAP values of {} to {}. They add up to the {}{}.\n",
                             counted(rows, "row"), terminal_safe(*session.output_path()), explainer.scale(),
                             subject));
}

void run(Session& session) {
  const std::optional<std::uint32_t> row = session.whole("--row", 1);
  session.check_output_ending(!row ? ".csv" : session.wants_json() ? ".json" : ".txt");
  const Predictor predictor(read_model(session));
  row ? explain_one(session, predictor, *row) : explain_all(session, predictor);
}

const Registration kExplain({
    .name = "explain",
    .order = 22,
    .summary = "Say why a saved model predicts what it does for a row",
    .details =
        "With --row, gives the prediction, the path through a single tree in plain words, and the features "
        "that contribute most.\nWithout it, writes every row's SHAP values as CSV. A row's values and the "
        "expected value add up to its score: the prediction, or for boosting with a link its log odds or "
        "logarithm. Of two classes, they speak of the second.",
    .examples = {"explain tree.hb new.csv --row 3", "explain boost.hb new.csv --keep id -o shap.csv"},
    .options = options,
    .run = run,
});

}  // namespace
}  // namespace hornbeam::cli
