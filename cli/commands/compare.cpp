#include "hornbeam/compare.h"

#include <fmt/format.h>

#include <filesystem>

#include "hornbeam/error.h"
#include "hornbeam/model_file.h"
#include "hornbeam/report.h"
#include "hornbeam/settings.h"
#include "hornbeam/text.h"
#include "inputs.h"
#include "results.h"
#include "setting_flags.h"

namespace hornbeam::cli {
namespace {

constexpr std::uint32_t kDefaultFolds = 5;

Options options() {
  return join({{data_argument("The rows to learn from"),
                output_option("Where to write the report, as HTML."),
                {"--keep-models", "FOLDER",
                 "Save tree.hb, bagging.hb, forest.hb and boosting.hb there, fitted on all rows."},
                json_option()},
               training_options(),
               {{"--cv", "N|COLUMN", "The number of folds, or a column of fold ids. [default 5]", "Settings"},
                {"--criterion", "WORD", "poisson, for counts that have no exposure.", "Settings"}},
               setting_options(Learner::tree,
                               {"exposure", "categorical_features", "random_state", "n_jobs", "verbose"}),
               reading_options()});
}

Json difference_json(const Difference& difference) {
  return Json::object({{"value", difference.value}, {"low", difference.low}, {"high", difference.high}});
}

Json linear_json(const LinearModel& linear) {
  Json terms = Json::array();
  for (const LinearTerm& term : linear.terms) {
    terms.push(Json::object({{"term", linear.name_of(term)}, {"coefficients", term.coefficients}}));
  }
  return Json::object({{"intercepts", linear.intercepts}, {"terms", terms}});
}

Json comparison_json(const ModelComparison& comparison) {
  Json models = Json::array();
  for (const Contender& contender : comparison.contenders) {
    models.push(Json::object({{"model", contender.name},
                              {"description", contender.description},
                              {"loss", contender.loss},
                              {"standard_error", contender.standard_error},
                              {"from_best", difference_json(contender.from_best)},
                              {"from_linear", difference_json(contender.from_linear)},
                              {"figures", figures_json(contender.evaluation.figures)}}));
  }
  const Schema& schema = comparison.linear.schema;
  return Json::object({{"task", name_of(schema.task)},
                       {"target", schema.target},
                       {"classes", schema.classes},
                       {"rows", comparison.rows},
                       {"folds", comparison.folds},
                       {"metric", comparison.metric},
                       {"best", comparison.contenders[comparison.best].name},
                       {"trees_win", comparison.trees_win},
                       {"verdict", verdict(comparison)},
                       {"models", models},
                       {"linear", linear_json(comparison.linear)}});
}

std::filesystem::path model_path(const std::string& folder, std::string_view name) {
  return std::filesystem::path(folder) / fmt::format("{}.hb", name);
}

// Before the long work, so that a bad folder costs no time.
void prepare_folder(const Session& session, const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    throw Error(ErrorKind::file,
                fmt::format("Cannot make the folder {}: {}.", quote(folder), error.message()));
  for (const Learner learner : {Learner::tree, Learner::bagging, Learner::forest, Learner::boosting}) {
    const std::filesystem::path path = model_path(folder, name_of(learner));
    if (std::filesystem::equivalent(path, *session.text("DATA"), error)) {
      usage_error(fmt::format("--keep-models would overwrite the input {}.", quote(path.string())));
    }
  }
}

void run(Session& session) {
  session.check_output_ending(".html");
  session.choice("--criterion", {"poisson"});
  Training training = read_training(session, Learner::tree);
  if (!session.has("--cv")) training.parameters.cv = kDefaultFolds;
  const std::optional<std::string> folder = session.text("--keep-models");
  if (folder) prepare_folder(session, *folder);
  const Source source{training.file, session.notices()};

  const ModelComparison comparison = compare(training.data, training.parameters,
                                             {training.options.folds, folder.has_value(), session.monitor()});
  session.notices().insert(session.notices().end(), comparison.notices.begin(), comparison.notices.end());
  session.report("\n" + to_text(comparison));
  if (session.has("--output")) session.write(report(comparison, source, session.predict_options()));
  session.commit();
  if (const auto& path = session.output_path())
    session.report(fmt::format("\nWrote the report to {}.\n", terminal_safe(*path)));
  if (folder) {
    for (const auto& [position, model] : comparison.models) {
      save_model(*model, model_path(*folder, comparison.contenders[position].name), session.monitor());
    }
    session.report(fmt::format("Saved the four models in {}.\n", terminal_safe(*folder)));
  }
  session.report_json(comparison_json(comparison));
}

const Registration kCompare({
    .name = "compare",
    .order = 15,
    .summary = "Find which model predicts best, and write a report",
    .details =
        "Cross-validates a constant, a linear model, a pruned tree, bagging, a forest and boosting on the "
        "same folds, with all tuning inside them. The loss is the Brier score for classes, RMSE for "
        "numbers and Poisson deviance for counts.",
    .examples = {"compare loans.csv --target Status -o report.html",
                 "compare policies.csv --target claims --exposure years --keep-models models"},
    .options = options,
    .run = run,
});

}  // namespace
}  // namespace hornbeam::cli
