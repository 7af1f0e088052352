#include <fmt/format.h>

#include <algorithm>

#include "cell_json.h"
#include "hornbeam/error.h"
#include "hornbeam/explain.h"
#include "hornbeam/grid.h"
#include "hornbeam/render.h"
#include "hornbeam/text.h"
#include "inputs.h"

namespace hornbeam::cli {
namespace {

Options options() {
  return join(
      {{model_argument(),
        data_argument("The rows to average over"),
        {.name = "--feature",
         .value = "COLUMN",
         .help = "The feature to vary, or two joined by a comma.",
         .required = true,
         .repeatable = true},
        {"--grid-resolution", "N", "The most values of each feature. [default: 50, or 20 each for two]"},
        {"--weight", "COLUMN", "Weights for the average."},
        {"--individual", "", "Give each row's own curve, as CSV or in the JSON."},
        output_option("Where to write the curves, as CSV."),
        json_option()},
       running_options(),
       reading_options()});
}

// The result, with the names of its parts.
class Curves {
 public:
  Curves(const Schema& schema, PartialDependence result) : schema_(schema), result_(std::move(result)) {}

  std::string to_text() const {
    Grid grid;
    for (const std::string& name : header()) grid.headings.push_back({terminal_safe(name)});
    const CommonDecimals decimals(result_.average);
    for (std::size_t point = 0; point < points(); ++point) {
      auto& row = grid.rows.emplace_back();
      for (std::size_t axis = 0; axis < axes(); ++axis)
        row.push_back(format_value(feature(axis), cell(axis, point)));
      for (const double number : at(result_.average, point))
        row.push_back(schema_.date_target ? format_prediction(schema_, number) : decimals.telling(number));
    }
    return grid.to_text(2);
  }

  void write_csv(Session& session) const {
    const bool individual = !result_.individual.empty();
    const std::vector<double>& numbers = individual ? result_.individual : result_.average;
    CsvWriter writer(session.writes_to_terminal());
    if (individual) writer.text("row");
    for (const std::string& name : header()) writer.text(name);
    writer.end_row();
    for (std::size_t row = 0; row < numbers.size() / result_.average.size(); ++row) {
      for (std::size_t point = 0; point < points(); ++point) {
        if (individual) writer.number(static_cast<double>(row + 1));
        for (std::size_t axis = 0; axis < axes(); ++axis)
          write_cell(feature(axis), cell(axis, point), writer);
        for (const double number : at(numbers, row * points() + point)) writer.number(number);
        writer.end_row();
      }
      session.write(writer.buffer());
      writer.clear();
    }
  }

  Json to_json() const {
    const std::vector<std::string> names = header();
    Json list = Json::array();
    for (std::size_t point = 0; point < points(); ++point) {
      Json values = Json::array();
      for (std::size_t axis = 0; axis < axes(); ++axis)
        values.push(cell_json(feature(axis), cell(axis, point)));
      Json object = Json::object({{"values", values}, {"average", at(result_.average, point)}});
      Json of_rows = Json::array();
      for (std::size_t i = point; i * result_.width < result_.individual.size(); i += points())
        of_rows.push(at(result_.individual, i));
      if (!result_.individual.empty()) object.set("individual", std::move(of_rows));
      list.push(std::move(object));
    }
    const auto first_output = names.begin() + static_cast<std::ptrdiff_t>(axes());
    return Json::object({{"features", std::vector(names.begin(), first_output)},
                         {"outputs", std::vector(first_output, names.end())},
                         {"points", list}});
  }

 private:
  std::size_t axes() const { return result_.features.size(); }
  std::size_t points() const { return result_.average.size() / result_.width; }
  const Feature& feature(std::size_t axis) const { return schema_.features[result_.features[axis]]; }

  double cell(std::size_t axis, std::size_t point) const {
    const std::size_t last = result_.grids.back().size();
    return result_.grids[axis][axis + 1 == axes() ? point % last : point / last];
  }

  std::vector<double> at(const std::vector<double>& numbers, std::size_t position) const {
    const double* first = &numbers[position * result_.width];
    return {first, first + result_.width};
  }

  std::vector<std::string> header() const {
    std::vector<std::string> names;
    names.reserve(axes() + result_.width);
    for (std::size_t axis = 0; axis < axes(); ++axis) names.push_back(feature(axis).name);
    if (schema_.task == Task::regression) {
      names.emplace_back(schema_.exposure_column ? "rate" : "prediction");
    } else {
      for (const std::string& label : std::span(schema_.classes).last(result_.width))
        names.push_back("probability_" + label);
    }
    return names;
  }

  static void write_cell(const Feature& feature, double cell, CsvWriter& writer) {
    if (feature.kind == ColumnKind::number) return writer.number(cell);
    writer.text(feature.kind == ColumnKind::date ? format_date(cell)
                                                 : feature.levels[static_cast<std::size_t>(cell)]);
  }

  const Schema& schema_;
  PartialDependence result_;
};

std::vector<double> numbers_in(const Table& table, const std::string& name) {
  const Column& column = table.columns[table.find(name)];
  if (column.kind != ColumnKind::number)
    throw Error(ErrorKind::data, fmt::format("The weights in column {} are not numbers.", quote(name)));
  std::vector<double> numbers(table.rows());
  column.read(0, numbers);
  return numbers;
}

// A comma joins two names, unless it is part of a feature's own.
std::vector<std::uint32_t> chosen_features(const Session& session, const Schema& schema) {
  std::vector<std::string> names = session.texts("--feature");
  if (names.size() == 1 && std::ranges::count(schema.features, names.front(), &Feature::name) == 0)
    names = session.items("--feature");
  std::vector<std::uint32_t> features;
  features.reserve(names.size());
  for (const std::string& name : names) features.push_back(find_feature(schema, name));
  return features;
}

void run(Session& session) {
  session.check_output_ending(".csv");
  DependenceOptions how{.grid_resolution = session.whole("--grid-resolution", 2),
                        .individual = session.is_on("--individual")};
  const Predictor predictor(read_model(session));
  Schema schema = predictor.model().schema;
  schema.exposure_column.reset();
  schema.weight = session.text("--weight");
  const std::vector<std::uint32_t> features = chosen_features(session, schema);
  const CsvTable rows = read_rows(session, schema);
  const std::vector<double> weights =
      schema.weight ? numbers_in(rows.table, *schema.weight) : std::vector<double>();
  how.weights = weights;
  const Curves curves(predictor.model().schema,
                      partial_dependence(predictor, rows.table, features, how, session.predict_options()));

  const bool as_csv = session.has("--output") || (how.individual && !session.wants_json());
  if (as_csv) curves.write_csv(session);
  if (as_csv && !session.output_path()) return;
  session.commit();
  session.report(fmt::format("Read {}.\n\nMean prediction over {}{}, with each given these values\n{}",
                             terminal_safe(rows.description), counted(rows.table.rows(), "row"),
                             schema.weight ? ", weighted by " + quote(*schema.weight) : "",
                             curves.to_text()));
  if (session.wants_json()) session.report_json(curves.to_json());
}

const Registration kDependence({
    .name = "dependence",
    .order = 24,
    .summary = "Show how a saved model's predictions move with a feature",
    .details =
        "Gives every row the same value of the feature, for each value in turn, and averages the "
        "predictions: the partial dependence. The values are the feature's quantiles in these rows, or its "
        "commonest levels.",
    .examples = {"dependence boost.hb test.csv --feature Age",
                 "dependence boost.hb test.csv --feature Age,Home -o grid.csv",
                 "dependence forest.hb few.csv --feature Income --individual"},
    .options = options,
    .run = run,
});

}  // namespace
}  // namespace hornbeam::cli
