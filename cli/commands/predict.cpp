// Scores a batch at a time, so that memory does not grow with the file.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "hornbeam/quantiles.h"
#include "hornbeam/text.h"
#include "inputs.h"

namespace hornbeam::cli {
namespace {

Options options() {
  return join({{model_argument(),
                data_argument("The rows to score"),
                output_option("Where to write the scores, as CSV. [default: standard output]"),
                {.name = "--keep",
                 .value = "COLUMNS",
                 .help = "Columns to copy to the output, joined by commas; '*' copies all.",
                 .repeatable = true},
                {"--no-probabilities", "", "Write only the predicted class."},
                {"--rate", "", "Predict per unit of exposure, which then needs no exposure column."},
                {"--quantiles", "LEVELS",
                 "Add these quantiles of the target, such as 0.05,0.95, from a forest that was fitted with "
                 "--quantiles."},
                {"--leaf", "", "Add the number of the leaf that each row ends in, for each tree."},
                {"--json", "", "Print the scores as JSON; with -o, print what was written."}},
               running_options(),
               reading_options()});
}

struct Scores {
  std::vector<double> predictions;
  std::vector<double> quantiles;
  std::vector<std::int32_t> leaves;
};

// The columns that follow the kept ones: which they are, and their cells.
class Scorer {
 public:
  Scorer(const Session& session, std::shared_ptr<const Model> model)
      : predictor_(std::move(model)),
        options_{.n_jobs = session.n_jobs()},
        classes_(predictor_.model().schema.classes),
        rate_(session.is_on("--rate")),
        probabilities_(!classes_.empty() && !session.is_on("--no-probabilities")),
        levels_(session.reals("--quantiles")),
        leaves_(session.is_on("--leaf") ? predictor_.model().trees.size() : 0) {
    if (rate_ && !predictor_.model().schema.exposure_column)
      usage_error("--rate applies only to a model that was fitted with --exposure.");
    if (classes_.empty() && session.is_on("--no-probabilities"))
      usage_error("--no-probabilities applies only to classification.");
    if (session.has("--quantiles")) check_quantiles(predictor_.model(), levels_, Spelling::flag);
    if (std::set(levels_.begin(), levels_.end()).size() < levels_.size())
      usage_error("--quantiles lists a level twice.");
  }

  Schema schema_to_read() const {
    Schema schema = predictor_.model().schema;
    if (rate_) schema.exposure_column.reset();
    return schema;
  }

  std::vector<std::string> names() const {
    std::vector<std::string> names{rate_ ? "rate" : "prediction"};
    for (std::size_t i = 0; probabilities_ && i < classes_.size(); ++i)
      names.push_back("probability_" + classes_[i]);
    for (const double level : levels_) names.push_back("quantile_" + format_number(level));
    for (std::size_t i = 0; i < leaves_; ++i)
      names.push_back(leaves_ == 1 ? "leaf" : fmt::format("leaf_{}", i));
    return names;
  }

  Scores score(const Table& table) const {
    Scores scores{std::vector<double>(table.rows() * predictor_.width()),
                  std::vector<double>(table.rows() * levels_.size()),
                  std::vector<std::int32_t>(table.rows() * leaves_)};
    if (rate_) {
      predictor_.predict_rate(table, scores.predictions, options_);
    } else {
      predictor_.predict(table, scores.predictions, options_);
    }
    if (!levels_.empty()) predict_quantiles(predictor_, table, levels_, scores.quantiles, options_);
    if (leaves_ > 0) predictor_.apply(table, scores.leaves, options_);
    return scores;
  }

  template <class Writer>
  void write_cells(const Scores& scores, std::size_t row, Writer& writer) const {
    const std::size_t width = std::max<std::size_t>(classes_.size(), 1);
    const auto prediction = std::span(scores.predictions).subspan(row * width, width);
    if (!classes_.empty()) writer.text(classes_[static_cast<std::size_t>(most_probable(prediction))]);
    if (classes_.empty() || probabilities_) {
      for (const double number : prediction) write_number(number, writer);
    }
    for (const double quantile : std::span(scores.quantiles).subspan(row * levels_.size(), levels_.size()))
      write_number(quantile, writer);
    for (const std::int32_t leaf : std::span(scores.leaves).subspan(row * leaves_, leaves_))
      writer.number(leaf);
  }

 private:
  template <class Writer>
  void write_number(double number, Writer& writer) const {
    if (predictor_.model().schema.date_target) return writer.text(format_date(std::round(number)));
    writer.number(number);
  }

  Predictor predictor_;
  PredictOptions options_;
  std::vector<std::string> classes_;  // empty for regression
  bool rate_;
  bool probabilities_;
  std::vector<double> levels_;  // of quantiles
  std::size_t leaves_;          // in a row
};

// Takes cells as `CsvWriter` does, and builds the items of a JSON list, one object to a line.
class JsonWriter {
 public:
  JsonWriter(std::vector<std::string> names, bool ascii) : names_(std::move(names)), ascii_(ascii) {}

  void text(std::string_view cell) { row_.set(names_[column_++], cell); }
  void number(double cell) { row_.set(names_[column_++], cell); }
  void end_row() {
    buffer_ += std::exchange(separator_, ",\n    ") + row_.dump_line(ascii_);
    column_ = 0;
  }

  const std::string& buffer() const { return buffer_; }
  void clear() { buffer_.clear(); }

 private:
  std::vector<std::string> names_;
  bool ascii_;
  Json row_ = Json::object();
  std::size_t column_ = 0;
  std::string separator_ = "\n    ";
  std::string buffer_;
};

// Nothing is written before the first batch has been scored, so that most bad files leave no output at all.
template <class Writer>
std::size_t write_rows(Session& session, CsvBatches& batches, const Scorer& scorer, Writer& writer) {
  constexpr std::size_t kBlockBytes = 1 << 18;
  std::size_t rows = 0;
  while (const std::optional<CsvBatch> batch = batches.next()) {
    const Scores scores = scorer.score(batch->table);
    for (std::size_t row = 0; row < batch->table.rows(); ++row) {
      for (const auto& column : batch->kept) writer.text(column[row]);
      scorer.write_cells(scores, row, writer);
      writer.end_row();
      if (writer.buffer().size() < kBlockBytes) continue;
      session.write(writer.buffer());
      writer.clear();
    }
    rows += batch->table.rows();
  }
  session.write(writer.buffer());
  session.notices() = batches.notices();
  return rows;
}

std::vector<std::string> header_of(const CsvBatches& batches, const Scorer& scorer) {
  std::vector<std::string> names = batches.kept_names();
  for (const std::string& name : scorer.names()) {
    if (std::ranges::count(batches.kept_names(), name) > 0) {
      usage_error(
          fmt::format("--keep cannot take {}, because the scores have a column of that name.", quote(name)));
    }
    names.push_back(name);
  }
  return names;
}

void print_json(Session& session, CsvBatches& batches, const Scorer& scorer) {
  const bool ascii = session.writes_to_terminal();
  JsonWriter writer(header_of(batches, scorer), ascii);
  session.write("{\n  \"predictions\": [");
  write_rows(session, batches, scorer, writer);
  session.write(fmt::format("\n  ],\n  \"notices\": {}\n}}\n", Json(session.notices()).dump_line(ascii)));
}

void write_csv(Session& session, CsvBatches& batches, const Scorer& scorer) {
  const std::vector<std::string> header = header_of(batches, scorer);
  CsvWriter writer(session.writes_to_terminal());
  for (const std::string& name : header) writer.text(name);
  writer.end_row();
  const std::size_t rows = write_rows(session, batches, scorer, writer);
  session.commit();
  const auto& path = session.output_path();
  if (!path) return;
  session.report(fmt::format("Read {}.\nWrote {} to {}, with {}.\n", terminal_safe(batches.description()),
                             counted(rows, "row"), terminal_safe(*path), quote_list(header)));
  session.report_json(Json::object({{"rows", rows}, {"columns", header}, {"output", path}}));
}

void run(Session& session) {
  session.check_output_ending(".csv");
  const CsvOptions reading = csv_options(session);
  const Scorer scorer(session, read_model(session));
  const Schema schema = scorer.schema_to_read();
  CsvBatches batches(*session.text("DATA"), schema, session.texts("--keep"), reading);
  if (session.wants_json() && !session.output_path()) {
    print_json(session, batches, scorer);
  } else {
    write_csv(session, batches, scorer);
  }
}

const Registration kPredict({
    .name = "predict",
    .order = 20,
    .summary = "Score new rows with a saved model",
    .details = "Columns are matched by name, and others are ignored. The output has one row for each row "
               "read, in order: the prediction and, for classes, the probability of each. The file is "
               "streamed, so it may be larger than memory.",
    .examples = {"predict tree.hb new.csv --keep id -o scored.csv",
                 "predict tree.hb new.csv --keep '*' --leaf", "predict claims.hb quotes.csv --rate",
                 "predict forest.hb new.csv --quantiles 0.05,0.95"},
    .options = options,
    .run = run,
});

}  // namespace
}  // namespace hornbeam::cli
