// The words of a tree are read back here as a person would read them, and must lead where routing does.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "base/random.h"
#include "hornbeam/error.h"
#include "hornbeam/render.h"
#include "hornbeam/text.h"
#include "render/wording.h"
#include "support/random_model.h"

namespace hornbeam {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using testing::RandomModels;

std::vector<std::string> words_of(std::string text) {
  std::erase_if(text, [](char c) { return std::string_view("(){},").find(c) != std::string_view::npos; });
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

bool compares(double x, const std::string& sign, const std::string& number) {
  // A number that is cut short says nothing of a value that begins with the same digits.
  const std::size_t cut = number.find("…");
  if (cut != std::string::npos && format_number(x).starts_with(number.substr(0, cut))) return true;
  const double bound = std::stod(number);
  if (sign == "<=") return x <= bound;
  if (sign == "<") return x < bound;
  return sign == ">" ? x > bound : x >= bound;
}

// Features are named x0, x1, ..., and the only sum is 0.7 * xi - 0.4 * xj.
bool holds(const std::string& condition, const Schema& schema, const std::vector<double>& row) {
  std::vector<std::string> words = words_of(condition);
  const auto feature = [&](std::size_t at) { return std::stoul(words[at].substr(1)); };
  const bool sum = words[1] == "*";
  const double x =
      sum ? std::stod(words[0]) * row[feature(2)] - std::stod(words[4]) * row[feature(6)] : row[feature(0)];
  if (std::isnan(x)) return words.back() == "missing";
  const std::size_t at = sum ? 7 : 1;
  if (words[at] == "is" || words[at] == "has") return words[at + 1] == "present";
  if (!sum && schema.features[feature(0)].kind == ColumnKind::category) {
    const bool listed = std::ranges::count(words, format_value(schema.features[feature(0)], x)) > 0;
    return listed == (words[at] == "=" || words[at] == "in");
  }
  const bool range = words.size() > at + 2 && words[at + 2] == "and";
  return compares(x, words[at], words[at + 1]) && (!range || compares(x, words[at + 3], words[at + 4]));
}

std::vector<std::uint32_t> matching_rules(const std::string& rules, const Schema& schema,
                                          const std::vector<double>& row) {
  std::vector<std::uint32_t> leaves;
  std::istringstream lines(rules);
  std::uint32_t leaf = 0;
  bool matches = true;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("Leaf ")) {
      leaf = static_cast<std::uint32_t>(std::stoul(line.substr(5)));
      matches = true;
    }
    if (line.starts_with("  if ") || line.starts_with("  and "))
      matches = matches && holds(line.substr(7), schema, row);
    if (line.starts_with("  then") && matches) leaves.push_back(leaf);
  }
  return leaves;
}

// Rows within a rounding error of a threshold are the business of the tests of numbers.
std::vector<double> row_off_the_thresholds(const Table& table, std::size_t at) {
  std::vector<double> row = testing::cells_of_row(table, at);
  row[0] += 1e-6;
  row[1] += 3e-6;
  return row;
}

TEST(Rules, ExactlyOneHoldsAndItIsTheLeafThatRoutingFinds) {
  for (std::uint32_t seed = 0; seed < 24; ++seed) {
    RandomModels random({.numbers = 2,
                         .levels = seed % 2 == 0 ? 5U : 20U,
                         .rounds = 1,
                         .leaves = 25,
                         .multiway = seed % 3 == 0,
                         .oblique = seed % 4 == 0},
                        seed);
    const auto model = random.model();
    const Tree& tree = model->trees.front();
    const std::string rules = to_rules(*model);
    const Table table = random.table(60);
    for (std::size_t at = 0; at < table.rows(); ++at) {
      const std::vector<double> row = row_off_the_thresholds(table, at);
      const std::uint32_t leaf = tree.find_leaf(row);
      ASSERT_EQ(matching_rules(rules, model->schema, row), std::vector{tree.leaf_numbers()[leaf]}) << rules;
      for (const std::string& condition : describe_path(model->schema, tree, leaf)) {
        EXPECT_TRUE(holds(condition, model->schema, row)) << condition;
      }
    }
  }
}

// x <= 5 (and missing), then x <= 2 against the rest (and missing).
Model twice_on_one_feature() {
  Model model(Parameters(Learner::tree, Task::regression));
  model.schema = {.columns = {"age"}, .features = {{"age"}}, .target = "pay"};
  Tree tree{.nodes = {Node::threshold(0, 5, 0), Node::threshold(0, 2, 1), Node::leaf(2), Node::leaf(3),
                      Node::leaf(4)},
            .cover = {10, 6, 4, 2, 4},
            .values = {5.2, 2, 10, 1, 2.5}};
  tree.nodes[0].set_first_child(1);
  tree.nodes[1].set_first_child(3);
  for (const double rows : tree.cover) tree.statistics.push_back({.rows = static_cast<std::uint32_t>(rows)});
  model.trees = {tree};
  return model;
}

TEST(Rules, MergeBoundsIntoARange) {
  EXPECT_THAT(to_rules(twice_on_one_feature()),
              HasSubstr("Leaf 2 (4 rows)\n  if   (age > 2 and <= 5 or missing)\n  then pay = 2.50\n"));
}

TEST(Text, LinesUpTheNodes) {
  EXPECT_EQ(to_text(twice_on_one_feature()),
            "                          leaf  rows    pay\n"
            "all rows                          10   5.20\n"
            "├─ age <= 5 or missing             6   2.00\n"
            "│  ├─ age <= 2               1     2   1.00\n"
            "│  └─ age > 2 or missing     2     4   2.50\n"
            "└─ age > 5                   3     4  10.00\n");
}

TEST(Text, FoldsAllButTheMarkedPath) {
  EXPECT_THAT(to_text(twice_on_one_feature(), {.max_depth = 1}), HasSubstr("or missing ...   1-2"));
  EXPECT_THAT(to_text(twice_on_one_feature(), {.max_depth = 1, .highlight_leaf = 1}),
              HasSubstr("age <= 2  <--"));
}

TEST(Views, KeepUsersTextAsText) {
  Model model = twice_on_one_feature();
  model.schema.features[0].name = "<b>\x1b[2J\"\\";
  for (const auto view : {to_text, to_rules, to_svg, to_dot})
    EXPECT_THAT(view(model, {}), Not(HasSubstr("\x1b")));
  EXPECT_THAT(to_svg(model), HasSubstr("&lt;b&gt;"));
  EXPECT_THAT(to_dot(model), HasSubstr(R"(<b>\\x1b[2J\"\\ <= 2")"));
}

TEST(Views, OfAnEnsembleNeedATreeThatExists) {
  const auto model = RandomModels({.classes = 2, .link = Link::logistic}, 1).model();
  EXPECT_THROW(to_text(*model), Error);
  EXPECT_THROW(to_svg(*model, {.tree = 3}), Error);
  EXPECT_THROW(to_svg(*model, {.tree = 0, .highlight_leaf = 99}), Error);
  EXPECT_THAT(to_text(*model, {.tree = 2}), HasSubstr("step in log odds of class000001"));
}

TEST(Views, OfADeepChainStayInProportionToItsSize) {
  const auto model = RandomModels({.rounds = 1, .leaves = 600, .chain = true}, 1).model();
  ASSERT_GT(model->trees.front().depth(), 300);
  EXPECT_LT(to_text(*model).size(), 400 * model->trees.front().nodes.size());
  EXPECT_LT(std::ranges::count(summary(*model), '\n'), 70);
}

TEST(Wording, OfANodeDoesNotDependOnWhichCameBefore) {
  const auto model =
      RandomModels({.numbers = 2, .levels = 9, .rounds = 1, .leaves = 60, .oblique = true}, 3).model();
  const Tree& tree = model->trees.front();
  const auto words = [](const Wording& wording, std::uint32_t node) {
    std::string text = wording.branch(node).text();
    for (const Condition& condition : wording.rule(node)) text += "; " + condition.text();
    return text;
  };
  const Wording wandering(model->schema, tree);
  Random random(1);
  for (int visit = 0; visit < 300; ++visit) {
    const std::uint32_t node = 1 + random.below(tree.nodes.size() - 1);
    ASSERT_EQ(words(wandering, node), words(Wording(model->schema, tree), node));
  }
}

TEST(Summary, AbridgesALongPruningTableAroundItsChoices) {
  Model model = twice_on_one_feature();
  Pruning pruning{.metric = "MSE", .alpha = 0.1};
  for (std::uint32_t leaves = 100; leaves > 0; --leaves) {
    pruning.path.push_back({1.0 / leaves, leaves, 1.0 / leaves, 1 + std::abs(leaves - 50.0) / 100, 0.105});
  }
  model.record.pruning = pruning;
  const std::string text = summary(model);
  EXPECT_THAT(text, ::testing::ContainsRegex("\n +3 [^\n]*chosen\n"));
  EXPECT_THAT(text, ::testing::ContainsRegex("\n +40 [^\n]*1-SE rule\n"));
  EXPECT_THAT(text, ::testing::ContainsRegex("\n +50 [^\n]*lowest\n"));
  EXPECT_THAT(text, Not(HasSubstr(" 70 ")));
}

}  // namespace
}  // namespace hornbeam
