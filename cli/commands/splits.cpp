#include <fmt/format.h>

#include <algorithm>

#include "hornbeam/split_text.h"
#include "hornbeam/text.h"
#include "inputs.h"
#include "setting_flags.h"

namespace hornbeam::cli {
namespace {

// Those that a fitted tree has already settled.
Options root_options() {
  Options settings =
      setting_options(Learner::tree, {"criterion", "splits", "min_samples_leaf", "min_weight_fraction_leaf",
                                      "class_weight", "exposure", "categorical_features"});
  for (Option& option : settings) {
    if (option.name == "--criterion") {
      option.help =
          "The measure by which splits are compared.\n"
          "[classes: entropy (default), gini, misclassification, gain_ratio]\n"
          "[regression: squared_error (default), absolute_error, poisson]";
    } else if (option.name == "--splits") {
      option.help =
          "A branch for each level of a category (multiway, the default), two branches (binary), or "
          "also a weighted sum of numeric features (oblique).";
    }
  }
  return settings;
}

Options options() {
  Options columns = training_options();
  for (Option& option : columns) option.required = false;
  return join(
      {{data_argument("The rows"),
        {.name = "--model",
         .value = "FILE",
         .help = "A saved tree, whose columns and settings are then used.",
         .path = PathUse::input},
        {"--node", "N", "The node of that tree. The output numbers its children. [default: 0, the root]"},
        json_option()},
       columns,
       root_options(),
       reading_options()});
}

SplitTable for_root(Session& session) {
  if (session.has("--node")) usage_error("--node applies only with --model.");
  if (!session.has("--target"))
    usage_error("give the column to predict with --target, or a saved tree with --model.");
  Training training = read_training(session, Learner::tree);
  Parameters& parameters = training.parameters;
  const Parameters defaults = split_table_defaults(parameters.task);
  if (!session.has("--criterion")) parameters.criterion = defaults.criterion;
  if (!session.has("--splits")) parameters.splits = defaults.splits;
  return split_table(training.data, parameters, session.notices());
}

SplitTable for_node(Session& session) {
  for (const Option& option : join({training_options(), root_options()})) {
    if (session.has(option.name) && option.name != "--target" && option.name != "--weight")
      usage_error(option.name + " cannot apply with --model, whose own settings are used.");
  }
  const std::uint32_t node = session.whole("--node").value_or(0);
  const auto saved = read_model(session, "--model");
  const Model& model = *saved;
  const Labelled rows = read_labelled(session, model.schema, *session.text("DATA"));
  SplitTable table = split_table(rows.data, model, node, session.notices());
  session.report(fmt::format("Read {}.\n\n{}", terminal_safe(rows.description), describe_node(model, node)));
  return table;
}

Json split_json(const SplitTable& table, const SplitTable::Split& split) {
  const Tree& stump = split.stump;
  Json branches = Json::array();
  std::uint32_t child = 0;
  for (const std::string& condition : branch_conditions(table, split)) {
    const NodeStatistics& statistics = stump.statistics[++child];
    branches.push(Json::object({{"condition", condition},
                                {"rows", statistics.rows},
                                {"weight", stump.cover[child]},
                                {"counts", split.counts[child - 1]},
                                {"impurity", statistics.impurity}}));
  }
  const bool has_threshold = stump.nodes[0].kind() == NodeKind::threshold;
  return Json::object({{"feature", split.feature ? Json(table.schema.features[*split.feature].name) : Json()},
                       {"threshold", has_threshold ? Json(stump.nodes[0].threshold()) : Json()},
                       {"impurity_after", split.impurity_after},
                       {"gain", split.gain},
                       {"information_gain", split.information_gain},
                       {"split_information", split.split_information},
                       {"gain_ratio", split.gain_ratio},
                       {"chosen", split.chosen},
                       {"branches", branches}});
}

void run(Session& session) {
  const SplitTable table = session.has("--model") ? for_node(session) : for_root(session);
  session.report("\n" + to_text(table));
  Json splits = Json::array();
  for (const SplitTable::Split& split : table.splits) splits.push(split_json(table, split));
  session.report_json(Json::object({{"rows", table.rows},
                                    {"weight", table.weight},
                                    {"classes", table.schema.classes},
                                    {"counts", table.counts},
                                    {"entropy", table.entropy},
                                    {"gini", table.gini},
                                    {"misclassification", table.misclassification},
                                    {"value", table.value},
                                    {"impurity", table.impurity},
                                    {"splits", splits}}));
}

const Registration kSplits({
    .name = "splits",
    .order = 32,
    .summary = "Show the working behind a split",
    .details =
        "Prints a node's class counts and impurities, and each feature's best split with its gain and gain "
        "ratio, as a hand calculation gives them. The node is the root, or with --model a node of a saved "
        "tree.",
    .examples = {"splits weather.csv --target play --criterion entropy",
                 "splits weather.csv --model tree.hb --node 3"},
    .options = options,
    .run = run,
});

}  // namespace
}  // namespace hornbeam::cli
