// From a request to the facts that a chart needs, and what all charts share.
#include "hornbeam/chart.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "assess/examples.h"
#include "base/fail.h"
#include "data/bound_table.h"
#include "hornbeam/evaluate.h"
#include "hornbeam/recognise.h"
#include "hornbeam/text.h"
#include "render/charts.h"
#include "render/outline.h"
#include "render/summary.h"

namespace hornbeam {
namespace {

constexpr std::array<ChartKind, 10> kKinds{{
    {"pruning", "a tree's training and cross-validated error by its size"},
    {"trees", "a forest's out-of-bag error, or boosting's loss, by the number of trees"},
    {"importance", "each feature's share of the gain of all splits"},
    {"permutation", "what shuffling each feature costs", true},
    {"dependence", "partial dependence on one or two features", true, true},
    {"boundary", "the prediction over two features, or its steps over one, with the rows on top", true, true},
    {"roc", "the ROC curve of a classifier", true},
    {"calibration", "observed against predicted, in groups of like predictions", true},
    {"lift", "observed and predicted in each tenth of the rows", true},
    {"actual", "predicted against actual: the rows, or a confusion matrix", true},
}};

void check(const ChartRequest& request) {
  const auto kind = std::ranges::find(kKinds, request.kind, &ChartKind::name);
  if (kind == kKinds.end()) {
    std::vector<std::string> names;
    names.reserve(kKinds.size());
    for (const ChartKind& known : kKinds) names.emplace_back(known.name);
    fail(ErrorKind::usage, "There is no chart {}: the kinds are {}.{}", quote(request.kind),
         quote_list(names, names.size()), did_you_mean(request.kind, names));
  }
  if (kind->needs_rows != (request.data != nullptr)) {
    fail(
        ErrorKind::usage, "The {} chart {}.", kind->name,
        kind->needs_rows ? "needs rows with known answers" : "comes from the model alone, and takes no rows");
  }
  if (request.features.size() > (kind->takes_features ? 2 : 0)) {
    fail(ErrorKind::usage, "The {} chart takes {} features.", kind->name,
         kind->takes_features ? "one or two" : "no");
  }
}

std::string recorded_chart(const Model& model, std::string_view kind) {
  const Record& record = model.record;
  if (kind == "pruning") {
    const ShownPath path(model);
    if (path.steps.empty()) fail(ErrorKind::usage, "The pruning chart needs a single tree.");
    return pruning_chart(path);
  }
  if (kind == "trees") {
    if (record.curves.empty()) {
      fail(ErrorKind::usage,
           "The trees chart needs boosting, or a forest whose out-of-bag error was computed before it was "
           "saved.");
    }
    return curves_chart(model);
  }
  return importance_chart(model);
}

std::string feature_chart(const Predictor& predictor, const ChartRequest& request,
                          const PredictOptions& options) {
  const Model& model = predictor.model();
  const bool boundary = request.kind == "boundary";
  std::vector<std::uint32_t> features;
  features.reserve(request.features.size());
  for (const std::string& name : request.features) features.push_back(find_feature(model.schema, name));
  if (features.empty()) features = boundary ? features_to_map(model) : leading_features(model, 1);
  if (features.empty()) fail(ErrorKind::usage, "This model has no feature to draw.");
  if (features.size() == 2 && features[0] == features[1])
    fail(ErrorKind::usage, "The two features of a chart must differ.");
  if (boundary) return boundary_chart(predictor, Examples(*request.data, model.schema), features);
  return dependence_chart(predictor, Examples(*request.data, model.schema), features, options);
}

std::string scored_chart(const Predictor& predictor, const ChartRequest& request,
                         const PredictOptions& options) {
  const Schema& schema = predictor.model().schema;
  const Sample sample = request.sample ? *request.sample : recognise_rows(predictor, *request.data, options);
  if (request.kind == "permutation") {
    return permutation_chart(schema, permutation_importance(predictor, *request.data, {}, options), sample);
  }
  if (request.kind == "actual" && schema.task == Task::regression) {
    const Examples examples(*request.data, schema);
    return actual_chart(schema, examples, predictor.predict(examples.data.features, options), sample);
  }
  const Evaluation evaluation = evaluate(predictor, *request.data, sample, options);
  if (request.kind == "actual") return confusion_chart(schema, evaluation);
  if (request.kind == "calibration") return calibration_chart(schema, evaluation);
  if (request.kind == "lift") {
    if (evaluation.lift.empty())
      fail(ErrorKind::usage, "The lift chart needs a number or two classes to predict.");
    return lift_chart(schema, evaluation);
  }
  if (evaluation.roc.empty())
    fail(ErrorKind::usage, "The roc chart needs a classifier, and rows of at least two classes.");
  return roc_chart(schema, evaluation);
}

}  // namespace

std::span<const ChartKind> chart_kinds() { return kKinds; }

std::string draw_chart(const Predictor& predictor, const ChartRequest& request,
                       const PredictOptions& options) {
  check(request);
  if (request.data != nullptr && request.data->features.rows() == 0)
    fail(ErrorKind::data, "The table has no rows to draw.");
  if (request.data == nullptr) return recorded_chart(predictor.model(), request.kind);
  if (request.kind == "boundary" || request.kind == "dependence")
    return feature_chart(predictor, request, options);
  return scored_chart(predictor, request, options);
}

Examples::Examples(const Dataset& all, const Schema& schema, std::size_t most) {
  const std::vector<std::uint32_t> rows = weighted_rows(read_targets(all, schema));
  sampled = rows.size() > most;
  data = take_rows(all, draw_examples(rows, most));
  targets = read_targets(data, schema);
  Notices unused;
  const BoundTable table(data.features, schema, unused);
  cells.assign(schema.features.size(), std::vector<double>(table.rows()));
  for (std::size_t feature = 0; feature < cells.size(); ++feature) table.read(feature, 0, cells[feature]);
}

std::vector<double> Examples::sizes() const {
  std::vector<double> products(targets.rows());
  for (std::size_t row = 0; row < products.size(); ++row)
    products[row] = targets.weight(row) * targets.exposure(row);
  return products;
}

std::vector<double> Examples::radii() const {
  const auto rows = static_cast<double>(targets.rows());
  const double usual = std::clamp(11 / std::pow(rows, 0.22), 2.0, 4.5);
  std::vector<double> dots = sizes();
  const double mean = std::accumulate(dots.begin(), dots.end(), 0.0) / rows;
  for (double& dot : dots) dot = usual * std::clamp(std::sqrt(dot / mean), 0.3, 3.0);
  return dots;
}

std::vector<std::uint32_t> leading_features(const Model& model, std::size_t most) {
  std::vector<double> importances = model.record.importances;
  importances.resize(model.schema.features.size());
  const std::vector<std::size_t> order = descending_order(importances);
  return {order.begin(), order.begin() + static_cast<std::ptrdiff_t>(std::min(most, order.size()))};
}

std::vector<std::uint32_t> features_to_map(const Model& model) {
  std::vector<std::uint32_t> numbers = leading_features(model, model.record.importances.size());
  std::erase_if(numbers, [&](std::uint32_t feature) {
    return model.schema.features[feature].kind == ColumnKind::category ||
           model.record.importances[feature] <= 0;
  });
  return numbers.size() < 2 ? leading_features(model, 2) : std::vector{numbers[0], numbers[1]};
}

std::string rows_in_words(const Evaluation& evaluation) {
  return counted(evaluation.rows,
                 fmt::format("{}{} row", evaluation.weighted ? "weighted " : "", name_of(evaluation.sample)));
}

std::string prediction_title(const Schema& schema) {
  if (schema.task == Task::regression) return target_per_exposure(schema);
  return schema.classes.size() == 2 ? "probability of " + terminal_safe(schema.classes[1]) : "probability";
}

Spacing target_spacing(const Schema& schema) { return schema.date_target ? Spacing::date : Spacing::linear; }

}  // namespace hornbeam
