#include "hornbeam/compare.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "assess/examples.h"
#include "assess/linear_fit.h"
#include "assess/paired.h"
#include "base/fail.h"
#include "data/levels.h"
#include "hornbeam/infer_schema.h"
#include "hornbeam/predict.h"
#include "hornbeam/settings.h"
#include "hornbeam/text.h"
#include "learn/folds.h"

namespace hornbeam {
namespace {

constexpr std::array kNames{"constant", "linear", "tree", "bagging", "forest", "boosting"};
constexpr std::size_t kContenders = kNames.size();
constexpr std::size_t kConstant = ModelComparison::kConstant;
constexpr std::size_t kLinear = ModelComparison::kLinear;
constexpr std::size_t kTree = ModelComparison::kTree;
constexpr std::array kLearners{Learner::tree, Learner::bagging, Learner::forest, Learner::boosting};
// Beyond so many rows, the ensembles get fewer trees and longer steps. That costs each of them about 1% in
// loss, and more than halves the time.
constexpr std::size_t kMostRowsForFullEffort = 2000;

void check_settings(const Parameters& settings) {
  constexpr std::array<std::string_view, 5> kShared{"exposure", "criterion", "categorical_features",
                                                    "random_state", "cv"};
  settings.validate();
  for (const Setting* setting : changed_settings(settings)) {
    const bool other_criterion = setting->name == "criterion" && settings.criterion != Criterion::poisson;
    if (other_criterion || std::ranges::count(kShared, setting->name) == 0) {
      fail(ErrorKind::usage, "{} cannot apply to a comparison, which chooses each learner's settings.",
           spell_setting(setting->name, setting->get(settings), Spelling::keyword));
    }
  }
}

Parameters parameters_of(std::size_t contender, const Parameters& settings, std::size_t rows) {
  const bool quick = rows > kMostRowsForFullEffort;
  const bool counts = settings.criterion == Criterion::poisson;
  Parameters parameters(kLearners[contender - kTree], settings.task);
  parameters.exposure = settings.exposure;
  parameters.categorical_features = settings.categorical_features;
  parameters.random_state = settings.random_state;
  if (parameters.learner == Learner::boosting) {
    if (counts) parameters.loss = Loss::poisson;
    if (quick) parameters.learning_rate = 0.12;
  } else {
    if (counts) parameters.criterion = Criterion::poisson;
    if (parameters.learner != Learner::tree) parameters.n_estimators.count = quick ? 40 : 100;
  }
  return parameters;
}

std::vector<Fold> choose_folds(const Targets& targets, const Parameters& settings,
                               const CompareOptions& options) {
  if (options.folds.empty()) {
    if (weighted_rows(targets).size() < 4) fail(ErrorKind::data, "A comparison needs at least 4 rows.");
    return make_folds(targets, settings.task, settings.cv, settings.random_state);
  }
  check_folds(options.folds, targets);
  std::vector<bool> tested(targets.rows(), false);
  for (const Fold& fold : options.folds) {
    for (const std::uint32_t row : fold.test) {
      if (tested[row])
        fail(ErrorKind::usage, "The folds test row {} twice, which would make the intervals too narrow.",
             row);
      tested[row] = true;
    }
  }
  return options.folds;
}

// Prediction refuses a column that is mostly unknown, as a sign of the wrong file. In a fold it is only a
// sign of rare levels or grouped folds, so those levels are made missing beforehand.
Table without_new_levels(Table table, const Schema& schema) {
  for (const Feature& feature : schema.features) {
    if (feature.kind != ColumnKind::category) continue;
    Column& column = table.columns[feature.column];
    if (column.kind != ColumnKind::category) column = as_categories(column);
    LevelMatcher matcher(feature.levels);
    const Strided<std::int32_t> own = codes_of(column);
    std::vector<std::int32_t> codes(column.rows, kMissingCode);
    for (std::size_t row = 0; row < codes.size(); ++row) {
      if (own[row] >= 0)
        codes[row] = matcher.find(column.levels[static_cast<std::size_t>(own[row])]).value_or(kMissingCode);
    }
    column = Column::categories(column.name, std::move(codes), feature.levels);
  }
  return table;
}

// The cross-validated predictions of every contender, and the models that are fitted on all rows.
class Contest {
 public:
  Contest(const Dataset& data, const Parameters& settings, const CompareOptions& options, Notices& notices)
      : data_(&data),
        options_(&options),
        settings_(settings),
        schema_(infer_schema(data, settings_, notices)),
        targets_(read_targets(data, schema_)),
        folds_(choose_folds(targets_, settings, options)),
        width_(std::max<std::size_t>(schema_.classes.size(), 1)),
        executor_(settings.n_jobs, options.monitor) {
    if (schema_.classes.size() == 1) {
      fail(ErrorKind::data, "The target is {} in every row, so there is nothing to compare.",
           quote(schema_.classes.front()));
    }
    if (counts()) check_counts(targets_, data);
    predictions_.fill(std::vector<double>(targets_.rows() * width_, std::nan("")));
  }

  void cross_validate();
  void refit(ModelComparison& comparison);
  void keep_examples(ModelComparison& comparison) const;
  Scored scored(std::size_t contender) const { return {settings_, targets_, predictions_[contender]}; }
  std::size_t folds() const { return folds_.size(); }

 private:
  bool counts() const { return settings_.effective_criterion() == Criterion::poisson; }
  void run(const char* stage, std::size_t count, const std::function<void(std::size_t)>& task);
  std::shared_ptr<const Model> fit_learner(std::size_t contender, const Dataset& data);
  std::vector<double> predict_fold(std::size_t contender, const Fold& fold);
  std::vector<double> predict_with(const std::shared_ptr<const Model>& model, const Table& table) const;

  const Dataset* data_;
  const CompareOptions* options_;
  Parameters settings_;
  Schema schema_;
  Targets targets_;
  std::vector<Fold> folds_;
  std::size_t width_;
  Executor executor_;
  std::int32_t threads_per_fit_ = 1;
  std::array<std::vector<double>, kContenders> predictions_;  // rows × width; NaN where no fold tests the row
};

// Small fits run side by side, as they cannot keep every thread busy. Large ones take turns, to bound memory.
void Contest::run(const char* stage, std::size_t count, const std::function<void(std::size_t)>& task) {
  constexpr std::size_t kMostCellsSideBySide = 2'000'000;
  const bool side_by_side = targets_.rows() * schema_.features.size() <= kMostCellsSideBySide;
  const std::size_t lanes = side_by_side ? std::min(count, executor_.threads()) : 1;
  threads_per_fit_ = static_cast<std::int32_t>(executor_.threads() / lanes);
  executor_.begin_stage(stage, count);
  std::atomic<std::size_t> next = 0;
  executor_.for_each(lanes, [&](std::size_t, std::size_t) {
    for (std::size_t index = next++; index < count; index = next++) {
      task(index);
      executor_.advance();
      executor_.checkpoint();
    }
  });
}

std::shared_ptr<const Model> Contest::fit_learner(std::size_t contender, const Dataset& data) {
  Parameters parameters = parameters_of(contender, settings_, targets_.rows());
  parameters.n_jobs = threads_per_fit_;
  std::exception_ptr stop;
  const Monitor relay = [&](const Progress&) {
    try {
      executor_.checkpoint();
    } catch (...) {
      stop = std::current_exception();
    }
    return !stop;
  };
  Model model = fit(data, parameters, {.monitor = relay}).model;
  if (stop) std::rethrow_exception(stop);
  model.parameters.n_jobs = settings_.n_jobs;
  return std::make_shared<const Model>(std::move(model));
}

// A fold's model knows only the classes of its training rows; the others get no probability.
std::vector<double> Contest::predict_with(const std::shared_ptr<const Model>& model,
                                          const Table& table) const {
  std::vector<double> own =
      Predictor(model).predict(without_new_levels(table, model->schema), {.n_jobs = threads_per_fit_});
  const std::vector<std::string>& classes = model->schema.classes;
  if (classes == schema_.classes) return own;
  std::vector<double> all(table.rows() * width_, 0);
  for (std::size_t k = 0; k < classes.size(); ++k) {
    const auto place =
        static_cast<std::size_t>(std::ranges::find(schema_.classes, classes[k]) - schema_.classes.begin());
    for (std::size_t row = 0; row < table.rows(); ++row)
      all[row * width_ + place] = own[row * classes.size() + k];
  }
  return all;
}

std::vector<double> Contest::predict_fold(std::size_t contender, const Fold& fold) {
  const std::vector<double> constant = constant_of(targets_, schema_, fold.train);
  // Of a single class there is nothing more to learn.
  const bool one_class =
      width_ > 1 && std::ranges::count_if(constant, [](double share) { return share > 0; }) == 1;
  if (contender == kConstant || one_class) {
    std::vector<double> predicted;
    for (const std::uint32_t row : fold.test) {
      for (const double value : constant) predicted.push_back(value * targets_.exposure(row));
    }
    return predicted;
  }
  const Dataset train = take_rows(*data_, fold.train);
  const Table test = take_rows(data_->features, fold.test);
  if (contender != kLinear) return predict_with(fit_learner(contender, train), test);
  Notices unused;
  return fit_linear(train, schema_, counts(), executor_).predict(without_new_levels(test, schema_), unused);
}

void Contest::cross_validate() {
  run("Comparing models", kContenders * folds_.size(), [&](std::size_t index) {
    const std::size_t contender = kContenders - 1 - index / folds_.size();  // the slow ones first
    const Fold& fold = folds_[index % folds_.size()];
    if (fold.test.empty()) return;
    const std::vector<double> predicted = predict_fold(contender, fold);
    for (std::size_t i = 0; i < fold.test.size(); ++i) {
      std::copy_n(&predicted[i * width_], width_, &predictions_[contender][fold.test[i] * width_]);
    }
  });
}

void Contest::refit(ModelComparison& comparison) {
  comparison.linear = fit_linear(*data_, schema_, counts(), executor_);
  for (std::size_t contender = kTree; contender < kContenders; ++contender) {
    if (contender != kTree && contender != comparison.best_learner && !options_->keep_models) continue;
    run("Fitting on all rows", 1,
        [&](std::size_t) { comparison.models[contender] = fit_learner(contender, *data_); });
  }
}

void Contest::keep_examples(ModelComparison& comparison) const {
  const Scored best = scored(comparison.best);
  std::vector<std::uint32_t> rows;
  best.for_each_row([&](std::size_t row, double) { rows.push_back(static_cast<std::uint32_t>(row)); });
  if (rows.empty()) fail(ErrorKind::usage, "The folds test no row that has any weight.");
  rows = draw_examples(std::move(rows));
  comparison.examples = take_rows(*data_, rows);
  for (const std::uint32_t row : rows) {
    comparison.example_predictions.insert(comparison.example_predictions.end(), best.row(row).begin(),
                                          best.row(row).end());
  }
}

std::string describe(std::size_t contender, const ModelComparison& comparison) {
  constexpr std::array kLinearNames{"least squares", "logistic regression", "multinomial regression",
                                    "Poisson regression"};
  const Schema& schema = comparison.linear.schema;
  if (contender == kConstant) {
    return schema.task == Task::classification ? "class shares"
           : schema.exposure_column            ? "overall rate"
                                               : "mean";
  }
  if (contender == kLinear) return kLinearNames[static_cast<std::size_t>(comparison.linear.link)];
  if (contender == kTree)
    return counted(comparison.models.at(kTree)->trees.front().leaf_count(), "leaf", "leaves");
  const Parameters& parameters = comparison.settings[contender - kTree];
  return parameters.learner == Learner::boosting ? "early stopping"
                                                 : counted(parameters.n_estimators.count, "tree");
}

}  // namespace

ModelComparison compare(const Dataset& data, const Parameters& settings, const CompareOptions& options) {
  check_settings(settings);
  ModelComparison comparison{.rows = data.features.rows(), .random_state = settings.random_state};
  Contest contest(data, settings, options, comparison.notices);
  contest.cross_validate();
  comparison.folds = contest.folds();
  comparison.metric = main_metric(contest.scored(kConstant).parameters);
  PairedLosses losses(contest.folds());
  for (std::size_t contender = 0; contender < kContenders; ++contender) {
    losses.add(contest.scored(contender));
    if (losses.loss(contender) < losses.loss(comparison.best)) comparison.best = contender;
    if (contender > kTree && losses.loss(contender) < losses.loss(comparison.best_learner)) {
      comparison.best_learner = contender;
    }
  }
  contest.keep_examples(comparison);
  contest.refit(comparison);
  for (std::size_t contender = 0; contender < kContenders; ++contender) {
    if (contender >= kTree)
      comparison.settings.push_back(parameters_of(contender, settings, comparison.rows));
    comparison.contenders.push_back({kNames[contender], describe(contender, comparison),
                                     losses.loss(contender), losses.standard_error(contender),
                                     losses.difference(contender, comparison.best),
                                     losses.difference(contender, kLinear),
                                     evaluation_of(contest.scored(contender), Sample::cross_validated)});
  }
  comparison.trees_win = comparison.best >= kTree &&
                         comparison.contenders[kLinear].from_best.beyond_noise() &&
                         comparison.contenders[kConstant].from_best.beyond_noise();
  return comparison;
}

}  // namespace hornbeam
