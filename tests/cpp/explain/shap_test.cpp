#include <gtest/gtest.h>

#include <bit>
#include <numeric>

#include "hornbeam/error.h"
#include "hornbeam/explain.h"
#include "support/random_model.h"
#include "support/targets.h"

namespace hornbeam {
namespace {

using testing::cells_of_row;
using testing::ModelShape;
using testing::RandomModels;

// One output's mean score when only the coalition's features are known.
double worth(const Model& model, const std::vector<double>& cells, std::uint32_t coalition,
             std::size_t output) {
  double sum = 0;
  for (const Tree& tree : model.trees) {
    if (output < tree.first_output || output >= tree.first_output + tree.width) continue;
    std::vector<double> reach(tree.nodes.size(), 1);
    for (std::uint32_t i = 0; i < tree.nodes.size(); ++i) {
      const Node& node = tree.nodes[i];
      if (node.is_leaf()) sum += reach[i] * tree.value(i)[output - tree.first_output];
      for (std::uint32_t c = 0; c < node.child_count(); ++c) {
        const bool known = (coalition >> node.feature() & 1) != 0;
        const double share = tree.cover[node.first_child() + c] / tree.cover[i];
        reach[node.first_child() + c] = reach[i] * (known ? tree.child(node, cells) == c : share);
      }
    }
  }
  return model.base[output] + model.scale * sum;
}

// Shapley's formula, over every coalition.
std::vector<double> shapley_values(const Model& model, const std::vector<double>& cells, std::size_t output) {
  const auto players = static_cast<int>(model.schema.features.size());
  std::vector<double> worths(std::size_t{1} << players);
  for (std::uint32_t coalition = 0; coalition < worths.size(); ++coalition)
    worths[coalition] = worth(model, cells, coalition, output);
  std::vector<double> values(players);
  for (std::uint32_t coalition = 0; coalition + 1 < worths.size(); ++coalition) {
    const int size = std::popcount(coalition);
    const double weight = std::tgamma(size + 1) * std::tgamma(players - size) / std::tgamma(players + 1);
    for (int i = 0; i < players; ++i) values[i] += weight * (worths[coalition | 1U << i] - worths[coalition]);
  }
  return values;
}

std::vector<double> shap_of(const Explainer& explainer, const Table& table,
                            const PredictOptions& options = {}) {
  const Model& model = explainer.model();
  std::vector<double> values(table.rows() * model.schema.columns.size() * explained_width(model));
  explainer.shap_values(table, values, options);
  return values;
}

void expect_brute_force(const std::shared_ptr<Model>& model, const Table& table) {
  const Explainer explainer{Predictor(model)};
  const std::size_t width = explained_width(*model);
  const std::vector<double> values = shap_of(explainer, table);
  for (std::size_t row = 0; row < table.rows(); row += 6) {
    for (std::size_t k = 0; k < width; ++k) {
      const std::size_t output = model->outputs() - width + k;
      const std::vector<double> cells = cells_of_row(table, row);
      const std::vector<double> expected = shapley_values(*model, cells, output);
      EXPECT_NEAR(explainer.expected_value()[k], worth(*model, cells, 0, output), 1e-13);
      for (std::size_t f = 0; f < expected.size(); ++f)
        ASSERT_NEAR(values[(row * model->schema.columns.size() + f) * width + k], expected[f], 1e-13);
    }
  }
  testing::on_every_target([&] { EXPECT_EQ(shap_of(explainer, table), values); });
}

TEST(Shap, MatchesBruteForce) {
  std::uint64_t seed = 0;
  for (const ModelShape& shape : std::vector<ModelShape>{
           {.rounds = 1, .leaves = 1},
           {.rounds = 1, .leaves = 2},
           {.rounds = 1, .leaves = 40, .chain = true},
           {.numbers = 2, .categories = 0, .leaves = 30},
           {.numbers = 1, .levels = 200, .classes = 2},
           {.rounds = 2, .classes = 3},
           {.classes = 2, .link = Link::logistic},
           {.rounds = 2, .classes = 3, .link = Link::softmax},
           {.numbers = 2, .categories = 3, .leaves = 25, .multiway = true},
           {.link = Link::exp, .exposure = true},
       }) {
    SCOPED_TRACE(++seed);
    RandomModels random(shape, seed);
    const auto model = random.model();
    expect_brute_force(model, random.table(43));
  }
}

TEST(Shap, SkipsLeavesOfZeroAndBearsLeavesOfNoWeight) {
  RandomModels random({.rounds = 4, .leaves = 25, .multiway = true}, 1);
  const auto model = random.model();
  for (Tree& tree : model->trees) {
    for (std::size_t i = 0; i < tree.values.size(); ++i) tree.values[i] *= i % 3 == 0 ? 1 : 0;
  }
  std::ranges::fill(model->trees.back().values, 0);
  Tree& tree = model->trees.front();
  const std::vector<std::uint32_t> parents = tree.parents();
  const double lost = tree.cover.back();
  for (std::size_t node = tree.nodes.size() - 1; node != 0; node = parents[node]) tree.cover[node] -= lost;
  tree.cover.front() -= lost;
  tree.values.back() = 5;
  expect_brute_force(model, random.table(100));
}

TEST(Shap, AddsUpInATreeThousandsDeepWithHundredsOfFeatures) {
  RandomModels random({.numbers = 300, .rounds = 1, .leaves = 3000, .chain = true}, 2);
  const Predictor predictor(random.model());
  const Explainer explainer(predictor);
  const Table table = random.table(5);
  const std::vector<double> values = shap_of(explainer, table);
  const std::vector<double> scores = predictor.predict(table);
  for (std::size_t row = 0; row < scores.size(); ++row) {
    const double* first = &values[row * 302];
    EXPECT_NEAR(std::accumulate(first, first + 302, explainer.expected_value()[0]), scores[row], 1e-10);
  }
}

TEST(Shap, ARowsValuesAreTheSameInAnyBatchOnAnyThreads) {
  RandomModels random({.rounds = 20, .leaves = 40, .classes = 2, .link = Link::logistic}, 3);
  const Explainer explainer{Predictor(random.model())};
  const Table table = random.table(1500);
  const std::vector<double> all = shap_of(explainer, table, {.n_jobs = 3});
  EXPECT_EQ(shap_of(explainer, table, {.n_jobs = 1}), all);
  const RowExplanation row = explainer.explain_row(table, 1234);
  EXPECT_EQ(row.explained_class, 1);
  for (const Contribution& part : row.contributions) EXPECT_EQ(part.shap, all[1234 * 6 + part.feature]);
  EXPECT_GE(std::abs(row.contributions.front().shap), std::abs(row.contributions.back().shap));
}

TEST(Shap, RefusesModelsThatHaveNoExactMethod) {
  EXPECT_THROW(Explainer(Predictor(RandomModels({.oblique = true}, 4).model())), Error);
  EXPECT_THROW(Explainer(Predictor(RandomModels({.rounds = 1, .equations = true}, 4).model())), Error);
}

}  // namespace
}  // namespace hornbeam
