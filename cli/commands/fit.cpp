// tree, bagging, forest and boost: one command for each learner, alike but for their flags.
#include "hornbeam/fit.h"

#include <fmt/format.h>

#include "hornbeam/grid.h"
#include "inputs.h"
#include "results.h"
#include "setting_flags.h"

namespace hornbeam::cli {
namespace {

Options learner_options(Learner learner) {
  const Option validation{
      .name = "--validation",
      .value = "FILE",
      .help = learner == Learner::tree
                  ? "Held-out rows for --prune reduced_error or early_stop."
                  : "Held-out rows. Boosting stops when their loss stops falling, and keeps the best round.",
      .path = PathUse::input};
  if (learner == Learner::tree) return {validation};
  if (learner == Learner::boosting)
    return {validation, {"--curve", "", "Print the loss by number of rounds."}};
  return {
      {"--curve", "", "Print the out-of-bag error by number of trees."},
      {"--oob-importance", "", "Measure how much the out-of-bag loss rises when each feature is shuffled."},
      {"--no-oob", "", "Save time by leaving out the out-of-bag figures."}};
}

Options options_of(Learner learner) {
  return join({{data_argument("The training table")},
               training_options(),
               {output_option("Where to save the model."), json_option()},
               learner_options(learner),
               setting_options(learner),
               reading_options()});
}

// A forest's training error says nothing, so its out-of-bag figures are part of the usual report.
void add_out_of_bag(const Session& session, const OutOfBag& rows, Model& model) {
  if (!session.is_on("--no-oob")) {
    OutOfBagScore score = rows.score(model, session.monitor());
    model.record.figures.insert(model.record.figures.end(), score.figures.begin(), score.figures.end());
    model.record.curves.push_back(std::move(score.curve));
  }
  if (session.is_on("--oob-importance"))
    model.record.oob_importance = rows.importance(model, session.monitor());
}

std::string curve_table(const Model& model) {
  const Grid grid = curve_grid(model);
  if (grid.rows.empty()) return "\nThis fit measured no curve.\n";
  return fmt::format("\nBy number of {}\n{}", grid.headings.front().text, grid.to_text(2));
}

Fit read_and_fit(Session& session, Learner learner) {
  const Training training = read_training(session, learner);
  return fit(training.data, training.parameters, training.options);
}

void run(Session& session, Learner learner) {
  if (session.is_on("--no-oob") && session.is_on("--curve"))
    usage_error("--curve cannot apply with --no-oob.");
  check_model_output(session);
  Fit fitted = read_and_fit(session, learner);
  Model& model = fitted.model;
  session.notices().insert(session.notices().end(), model.record.notices.begin(), model.record.notices.end());
  // A report on the saved model should also tell what reading the file assumed.
  session.print_notices();
  model.record.notices = session.notices();
  if (fitted.out_of_bag) add_out_of_bag(session, *fitted.out_of_bag, model);
  session.report("\n");
  deliver_model(session, model, session.is_on("--curve") ? curve_table(model) : "");
}

Registration fitting(Learner learner, Command command) {
  command.options = [learner] { return options_of(learner); };
  command.run = [learner](Session& session) { run(session, learner); };
  return Registration(std::move(command));
}

const Registration kTree = fitting(
    Learner::tree,
    {.name = "tree",
     .order = 10,
     .summary = "Fit one decision tree, pruned by cross-validation",
     .details = "The tree is grown until its leaves are pure, then cut back to the size with the least "
                "cross-validated loss. Text columns, dates and missing values need no preparation.",
     .examples = {"tree loans.csv --target Status -o tree.hb",
                  "tree loans.csv --target Status --select 1se --ignore Age,Home",
                  "tree policies.csv --target claims --exposure years",
                  "tree weather.csv --target play --splits multiway --prune none"}});

const Registration kBagging = fitting(
    Learner::bagging,
    {.name = "bagging",
     .order = 11,
     .summary = "Fit trees to bootstrap samples and average them",
     .details = "Every split may choose from all features. Each row is scored by the trees that did not draw "
                "it, so the out-of-bag figures need no test file.",
     .examples = {"bagging loans.csv --target Status -o bagging.hb",
                  "bagging loans.csv --target Status --n-estimators 100 --curve"}});

const Registration kForest = fitting(
    Learner::forest,
    {.name = "forest",
     .order = 12,
     .summary = "Fit a random forest",
     .details = "As bagging, but each split chooses from a random few features. Each row is scored by the "
                "trees that did not draw it, so the out-of-bag figures need no test file.",
     .examples = {"forest loans.csv --target Status -o forest.hb",
                  "forest loans.csv --target Status --max-features 3 --oob-importance",
                  "forest houses.csv --target price --quantiles -o forest.hb"}});

const Registration kBoost = fitting(
    Learner::boosting,
    {.name = "boost",
     .order = 13,
     .summary = "Fit gradient-boosted trees, usually the most accurate model",
     .details = "Each small tree is fitted to the errors of those before it. By default the number of rounds "
                "is chosen on held-out rows.",
     .examples = {"boost loans.csv --target Status -o boost.hb",
                  "boost train.csv --target price --validation test.csv --curve",
                  "boost loans.csv --target Status --interaction-depth 2 --n-estimators cv",
                  "boost policies.csv --target claims --exposure years --monotonic-cst age=-1"}});

}  // namespace
}  // namespace hornbeam::cli
