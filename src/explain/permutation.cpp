#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/executor.h"
#include "base/fail.h"
#include "base/random.h"
#include "data/targets.h"
#include "hornbeam/explain.h"
#include "loss/metrics.h"
#include "predict/engine.h"
#include "predict/link.h"

namespace hornbeam {
namespace {

class Trial {
 public:
  Trial(const Predictor& predictor, const Dataset& data, std::string_view metric,
        const PredictOptions& options)
      : predictor_(predictor),
        table_(bind_table(data.features, predictor, options)),
        targets_(read_targets(data, predictor.model().schema)),
        metric_(metric) {}

  double loss_as_given(Executor& executor) const { return loss(cells_of(table_), executor); }

  double loss_shuffled(std::size_t feature, Random random, Executor& executor) const {
    std::vector<double> shuffled(table_.rows());
    table_.read(feature, 0, shuffled);
    random.shuffle(std::span(shuffled));
    const auto read = [&](std::size_t wanted, std::size_t begin, std::span<double> out) {
      if (wanted != feature) return table_.read(wanted, begin, out);
      std::copy_n(shuffled.data() + begin, out.size(), out.begin());
    };
    return loss(read, executor);
  }

 private:
  // The metric, with its sign turned where that makes lower better.
  double loss(const ReadCells& read, Executor& executor) const {
    const Model& model = predictor_.model();
    const std::size_t width = predictor_.width();
    std::vector<double> predictions(table_.rows() * width);
    predictor_.engine().score(
        table_.rows(), read, {.n_jobs = 1}, [&](std::size_t begin, std::span<double> raw) {
          apply_link(model, raw,
                     std::span(predictions).subspan(begin * width, raw.size() / model.outputs() * width));
          executor.checkpoint();
        });
    for (std::size_t row = 0; row < targets_.exposures.size(); ++row)
      predictions[row] *= targets_.exposures[row];
    const std::optional<double> value = measure(metric_, {model.parameters, targets_, predictions});
    if (!value || !std::isfinite(*value))
      fail(ErrorKind::data, "the {} of these rows is not defined; choose another metric", metric_);
    return higher_is_better(metric_) ? -*value : *value;
  }

  const Predictor& predictor_;
  BoundTable table_;
  Targets targets_;
  std::string_view metric_;
};

void add_mean_and_error(std::span<const double> rises, PermutationImportance& importance) {
  const auto count = static_cast<double>(rises.size());
  const double mean = std::accumulate(rises.begin(), rises.end(), 0.0) / count;
  double squares = 0;
  for (const double rise : rises) squares += (rise - mean) * (rise - mean);
  importance.mean.push_back(mean);
  importance.standard_error.push_back(std::sqrt(squares / (count - 1) / count));
}

}  // namespace

PermutationImportance permutation_importance(const Predictor& predictor, const Dataset& data,
                                             const PermutationOptions& how, const PredictOptions& options) {
  if (how.repeats < 2)
    fail(ErrorKind::usage, "a standard error needs at least 2 repeats, not {}", how.repeats);
  const Model& model = predictor.model();
  const std::string_view metric =
      how.metric.empty() ? main_metric(model.parameters) : metric_named(how.metric, model.schema.task);
  const Trial trial(predictor, data, metric, options);
  const std::vector<bool> used = features_used(model.schema, model.trees);
  std::vector<double> rises(used.size() * how.repeats);

  Executor executor(options.n_jobs, options.monitor);
  executor.begin_stage("Shuffling features", rises.size());
  const double as_given = trial.loss_as_given(executor);
  executor.for_each(rises.size(), [&](std::size_t i, std::size_t) {
    const std::size_t feature = i / how.repeats;
    const Random random(subkey(subkey(how.random_state, feature), i % how.repeats));
    if (used[feature]) rises[i] = trial.loss_shuffled(feature, random, executor) - as_given;
    executor.advance();
  });

  PermutationImportance importance{std::string(metric)};
  for (std::size_t i = 0; i < rises.size(); i += how.repeats)
    add_mean_and_error(std::span(rises).subspan(i, how.repeats), importance);
  return importance;
}

}  // namespace hornbeam
