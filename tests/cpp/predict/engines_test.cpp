// Every engine, on every SIMD target, against the routing rule.
#include <gtest/gtest.h>

#include <numeric>
#include <thread>

#include "base/executor.h"
#include "hornbeam/error.h"
#include "hornbeam/predict.h"
#include "predict/crowns.h"
#include "predict/engine.h"
#include "support/random_model.h"
#include "support/targets.h"

namespace hornbeam {
namespace {

using testing::cells_of_row;
using testing::ModelShape;
using testing::RandomModels;

std::vector<double> sums_by_rule(const Model& model, const Table& table) {
  std::vector<double> sums(table.rows() * model.outputs());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::vector<double> cells = cells_of_row(table, row);
    for (const Tree& tree : model.trees) {
      const std::uint32_t leaf = tree.find_leaf(cells);
      double* sum = &sums[row * model.outputs() + tree.first_output];
      for (std::uint32_t k = 0; k < tree.width; ++k)
        sum[k] += tree.equations.empty() ? tree.value(leaf)[k] : tree.equations[leaf].value(cells);
    }
  }
  return sums;
}

struct Case {
  const char* name;
  ModelShape shape;
  bool sweeps;
};

const std::vector<Case> kCases{
    {"numbers", {.categories = 0, .rounds = 19, .leaves = 31}, true},
    {"mixed", {.rounds = 19, .leaves = 31, .classes = 2, .link = Link::logistic}, true},
    {"full_bytes", {.levels = 70, .rounds = 3, .leaves = 256}, true},
    {"many_thresholds",
     {.numbers = 2, .categories = 0, .thresholds = 3000, .rounds = 30, .leaves = 60},
     true},
    {"many_levels", {.numbers = 1, .levels = 700, .rounds = 9}, true},
    {"softmax", {.rounds = 9, .classes = 3, .link = Link::softmax}, true},
    {"two_class_forest", {.rounds = 9, .classes = 2}, true},
    {"wide_leaves", {.rounds = 4, .classes = 15}, true},
    {"multiway", {.rounds = 9, .leaves = 30, .multiway = true}, true},
    {"lone_roots", {.rounds = 2, .leaves = 1}, true},
    {"large_trees", {.rounds = 9, .leaves = 700, .classes = 3, .multiway = true}, false},
    {"chain", {.rounds = 1, .leaves = 3000, .chain = true}, false},
    {"oblique", {.rounds = 7, .multiway = true, .oblique = true}, false},
    {"linear_leaves", {.rounds = 1, .equations = true}, false},
};

class Engines : public ::testing::TestWithParam<Case> {};

TEST_P(Engines, AddWhatTheRoutingRuleAdds) {
  std::uint64_t seed = 0;
  for (const std::size_t rows : {1, 7, 100, 385, 512}) {
    RandomModels random(GetParam().shape, ++seed);
    const auto model = random.model();
    const Table table = random.table(rows);
    const std::vector<double> expected = sums_by_rule(*model, table);
    const BoundTable bound = bind_table(table, Predictor(model), {});
    Executor executor(1);
    const Walker walker(*model, model->trees, executor);
    const std::optional<ByteSweep> sweep = ByteSweep::pack(model->schema, model->trees, model->outputs());
    const std::optional<Crowns> crowns = Crowns::pack(model->schema, walker);
    ASSERT_TRUE(crowns || model->trees.size() < 7);
    ASSERT_TRUE(sweep || !GetParam().sweeps);
    testing::on_every_target([&] {
      Buffer<std::uint64_t> memory;
      const WalkCells cells = walker.encode(cells_of(bound), 0, rows, memory);
      std::vector<double> sums(expected.size());
      walker.add(cells, rows, walker.all_trees(), sums.data());
      EXPECT_EQ(sums, expected) << "walker, rows " << rows;
      if (crowns) {
        std::ranges::fill(sums, 0);
        Buffer<std::uint8_t> reached;
        walker.add(cells, rows, crowns->start(cells_of(bound), 0, rows, reached), sums.data());
        EXPECT_EQ(sums, expected) << "crowns, rows " << rows;
      }
      if (!sweep) return;
      std::ranges::fill(sums, 0);
      sweep->add(cells_of(bound), 0, rows, sums.data());
      EXPECT_EQ(sums, expected) << "sweep, rows " << rows;
    });
  }
}

TEST_P(Engines, ARowsAnswerIsTheSameInAnyBatchOnAnyThreads) {
  RandomModels random(GetParam().shape, 9);
  const Predictor predictor(random.model());
  const Table table = random.table(20'000);
  const std::size_t width = predictor.width();
  const std::vector<std::uint32_t> some{19'999, 0, 777};
  const std::vector<double> before_packing = predictor.predict(take_rows(table, some));
  const std::vector<double> all = predictor.predict(table, {.n_jobs = 3});
  EXPECT_EQ(predictor.predict(table, {.n_jobs = 1}), all);
  std::vector<double> alone(width);
  for (std::size_t i = 0; i < some.size(); ++i) {
    predictor.predict_row(cells_of_row(table, some[i]), alone);
    for (std::size_t k = 0; k < width; ++k) {
      EXPECT_EQ(alone[k], all[some[i] * width + k]);
      EXPECT_EQ(before_packing[i * width + k], alone[k]);
    }
  }
}

TEST_P(Engines, ApplyGivesTheLeafNumbersThatUsersSee) {
  RandomModels random(GetParam().shape, 10);
  const auto model = random.model();
  // Enough rows, through the larger trees, to start them off by the crowns.
  const Table table = random.table(GetParam().sweeps || GetParam().shape.chain ? 40 : 16'500);
  std::vector<std::int32_t> leaves(table.rows() * model->trees.size());
  Predictor(model).apply(table, leaves);
  for (std::size_t t = 0; t < model->trees.size(); ++t) {
    const std::vector<std::uint32_t> numbers = model->trees[t].leaf_numbers();
    for (std::size_t row = 0; row < table.rows(); ++row)
      ASSERT_EQ(leaves[row * model->trees.size() + t],
                numbers[model->trees[t].find_leaf(cells_of_row(table, row))]);
  }
}

INSTANTIATE_TEST_SUITE_P(Shapes, Engines, ::testing::ValuesIn(kCases),
                         [](const auto& info) { return info.param.name; });

TEST(Predictor, ExtremeThresholdsAndCellsCompareAsDoubles) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::vector<double> edges{-kInfinity, -1.6e308,     -5e-324, -0.0,     0.0,
                                  5e-324,     1700000001.5, 1.6e308, kInfinity};
  const auto model = RandomModels({.numbers = 1, .categories = 0, .rounds = 18, .leaves = 2}, 1).model();
  for (std::uint32_t t = 0; t < model->trees.size(); ++t) {
    Tree& tree = model->trees[t];
    tree.nodes = {Node::threshold(0, edges[t / 2], t % 2), Node::leaf(0), Node::leaf(1)};
    tree.nodes[0].set_first_child(1);
    tree.values = {0, std::ldexp(1, static_cast<int>(t))};
  }
  model->scale = 1;
  std::vector<double> cells{std::nan(""), -std::nan("")};
  for (const double x : edges)
    cells.insert(cells.end(), {x, std::nextafter(x, kInfinity), std::nextafter(x, -kInfinity), -x});
  const Table table{{Column::numbers("x0", cells)}};
  const Predictor predictor(model);
  const std::vector<double> expected = sums_by_rule(*model, table);
  EXPECT_EQ(predictor.predict(table), expected);
  for (std::size_t row = 0; row < cells.size(); ++row) {
    double alone = 0;
    predictor.predict_row({&cells[row], 1}, {&alone, 1});
    EXPECT_EQ(alone, expected[row]) << cells[row];
  }
}

// Only so many of these get a table or bits of their own. The rest are left to the routing rule.
TEST(Predictor, AFewLevelsOutOfVeryManyTakeBoundedRoom) {
  const auto model =
      RandomModels(
          {.numbers = 0, .categories = 1, .levels = 4, .rounds = 2, .leaves = 9000, .multiway = true}, 1)
          .model();
  model->schema.features[0].levels.resize(200'000);
  Executor executor(1);
  const Walker walker(*model, model->trees, executor);
  EXPECT_LT(walker.bits.bytes(), std::size_t{34} << 20);
  for (const double level : {0.0, 1.0, 2.0, 3.0, 199'999.0, std::nan("")}) {
    Buffer<std::uint64_t> memory;
    const WalkCells cells = walker.encode_row(&level, memory);
    const Tree& tree = model->trees[1];
    std::vector<std::uint32_t> positions(tree.nodes.size());
    std::iota(positions.begin(), positions.end(), walker.roots[1]);
    walker.descend(cells, std::vector<std::uint32_t>(positions.size(), 0), positions.data());
    for (std::uint32_t start = 0; start < positions.size(); ++start)
      ASSERT_EQ(positions[start] - walker.roots[1], tree.find_leaf(&level, start));
  }
}

TEST(Predictor, SubsetsOfOneLevelTakeNoRoom) {
  const auto model = RandomModels({.numbers = 0, .categories = 1, .levels = 2, .leaves = 4000}, 1).model();
  model->schema.features[0].levels.resize(5000);
  Executor executor(1);
  const Walker walker(*model, model->trees, executor);
  EXPECT_FALSE(walker.has_detours);
  EXPECT_LT(walker.bits.bytes(), 4000);
}

TEST(Chains, AddWhatTheRoutingRuleAddsWhetherAbsentIsZeroOrMissing) {
  for (const bool absent_is_missing : {false, true}) {
    RandomModels random({.numbers = 30, .categories = 0, .rounds = 7, .leaves = 300, .classes = 3}, 6);
    const auto model = random.model();
    model->schema.absent_is_missing = absent_is_missing;
    const Table full = random.table(200);
    std::vector<std::int32_t> starts{0};
    std::vector<std::int32_t> columns;
    std::vector<double> values;
    std::vector dense(30, std::vector<double>(200, absent_is_missing ? std::nan("") : 0));
    Random listing(1);
    for (std::size_t row = 0; row < full.rows(); ++row) {
      const std::vector<double> cells = cells_of_row(full, row);
      for (std::int32_t column = 29; column >= 0; --column) {
        if (listing.below(200) >= row) continue;
        columns.push_back(column);
        values.push_back(dense[column][row] = cells[column]);
      }
      starts.push_back(static_cast<std::int32_t>(columns.size()));
    }
    Table table;
    for (const std::vector<double>& column : dense) table.columns.push_back(Column::numbers("", column));
    std::vector<double> sums(table.rows() * 3);
    const std::optional<Chains> chains = Chains::pack(*model);
    ASSERT_TRUE(chains);
    chains->add({30, starts, columns, values}, 0, table.rows(), sums.data());
    EXPECT_EQ(sums, sums_by_rule(*model, table));
  }
}

TEST(Predictor, ManyThreadsMayShareOneThatIsNotYetPacked) {
  RandomModels random({.rounds = 20, .leaves = 30}, 2);
  const auto model = random.model();
  const Predictor shared(model);
  const std::vector<Table> tables{random.table(3), random.table(300), random.table(5), random.table(200)};
  std::vector<std::vector<double>> results(tables.size());
  std::vector<std::thread> threads;
  threads.reserve(tables.size());
  for (std::size_t i = 0; i < tables.size(); ++i)
    threads.emplace_back([&, i] { results[i] = shared.predict(tables[i]); });
  for (std::thread& thread : threads) thread.join();
  for (std::size_t i = 0; i < tables.size(); ++i) EXPECT_EQ(results[i], Predictor(model).predict(tables[i]));
}

TEST(Predictor, NamesTheNearestOfThousandsOfLevelsCallAfterCall) {
  const Predictor predictor(RandomModels({.numbers = 0, .categories = 1, .levels = 3000}, 5).model());
  for (const char* slip : {"xevel002345", "levl002345", "LEVEL002345!"}) {
    Notices notices;
    const Table table{{Column::texts("x0", {slip, " LEVEL000007", "", "level000007"})}};
    const std::vector<double> scores = predictor.predict(table, {.notices = &notices});
    EXPECT_EQ(scores[0], scores[2]);
    EXPECT_EQ(scores[1], scores[3]);
    EXPECT_NE(notices.at(0).find("nearest known level is 'level002345'"), std::string::npos) << notices[0];
  }
}

TEST(Predictor, AnExposureMultipliesTheRate) {
  RandomModels random({.link = Link::exp, .exposure = true}, 3);
  const Predictor predictor(random.model());
  Table table = random.table(5);
  const std::vector<double> counts = predictor.predict(table);
  const double years = cells_of_row(table, 4).back();
  table.columns.pop_back();
  std::vector<double> rates(5);
  std::vector<double> raw(5);
  predictor.predict_rate(table, rates);
  predictor.predict_raw(table, raw);
  EXPECT_EQ(rates[4], std::exp(raw[4]));
  EXPECT_EQ(counts[4], rates[4] * years);
  EXPECT_THROW(predictor.predict(table), Error);
}

TEST(Stages, EachIsTheModelCutShort) {
  RandomModels random({.rounds = 4, .classes = 3, .link = Link::softmax}, 4);
  const auto model = random.model();
  const Table table = random.table(50);
  Stages stages(Predictor(model), table);
  std::vector<double> staged(table.rows() * 3);
  for (std::size_t round = 1; round <= 4; ++round) {
    stages.next(staged);
    auto shorter = std::make_shared<Model>(*model);
    shorter->trees.resize(3 * round);
    EXPECT_EQ(staged, Predictor(shorter).predict(table));
  }
  EXPECT_THROW(stages.next(staged), Error);
}

}  // namespace
}  // namespace hornbeam
