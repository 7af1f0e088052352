// What only C++ can ask of boosting: every SIMD target, and rows spread over several processes.
#include "learn/boosting.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <barrier>
#include <cmath>
#include <future>
#include <limits>

#include "base/random.h"
#include "hornbeam/error.h"
#include "hornbeam/infer_schema.h"

namespace hornbeam {
namespace {

struct Shape {
  std::size_t rows = 1500;
  std::size_t classes = 0;
  double values = 1e6;  // distinct ones in a numeric column
  std::size_t levels = 300;
  std::size_t rare_columns = 0;
  bool weighted = false;
};

Dataset make_data(const Shape& shape) {
  Random random(shape.rows);
  std::vector<std::vector<double>> numbers(3 + shape.rare_columns);
  std::vector<std::string> levels;
  std::vector<double> targets;
  std::vector<double> weights;
  for (std::size_t row = 0; row < shape.rows; ++row) {
    const std::uint32_t level = random.below(shape.levels);
    double signal = level % 3 + random.uniform();
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const double x = i < 3 || random.uniform() < 0.05 ? random.uniform() : 0;
      signal += std::sin(5 * x);
      const bool missing = i % 3 == 1 && random.uniform() < 0.03;
      numbers[i].push_back(missing ? std::numeric_limits<double>::quiet_NaN() : std::floor(x * shape.values));
    }
    levels.push_back(row % 50 == 0 ? "" : "level " + std::to_string(level));
    const double count = std::floor(std::abs(signal));
    targets.push_back(shape.classes > 0 ? std::fmod(count, static_cast<double>(shape.classes))
                                        : std::abs(signal));
    weights.push_back(row % 40 == 0 ? 0 : 0.5 + random.uniform());
  }
  Dataset data{.target = Column::numbers("y", targets)};
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    data.features.columns.push_back(Column::numbers("x" + std::to_string(i), numbers[i]));
  }
  data.features.columns.push_back(Column::texts("kind", levels));
  data.features.columns.push_back(Column::numbers("tied with x0", numbers[0]));
  if (shape.weighted) data.weight = Column::numbers("w", weights);
  return data;
}

Parameters settings_for(const Shape& shape, std::uint32_t rounds) {
  Parameters parameters(Learner::boosting, shape.classes > 0 ? Task::classification : Task::regression);
  parameters.n_estimators = {TreeCount::Rule::fixed, rounds};
  parameters.max_leaf_nodes = 12;
  parameters.n_jobs = 1;
  return parameters;
}

// Everything that a fit decides, as numbers.
std::vector<double> contents(const Model& model) {
  std::vector<double> all = model.base;
  const auto append = [&](const auto& more) { all.insert(all.end(), more.begin(), more.end()); };
  for (const Tree& tree : model.trees) {
    for (const Node& node : tree.nodes) {
      append(std::array{node.feature(), node.first_child(), node.missing_child()});
      if (node.kind() == NodeKind::threshold) all.push_back(node.threshold());
    }
    append(tree.values);
    append(tree.cover);
    append(tree.levels);
  }
  for (const Curve& curve : model.record.curves) append(curve.values);
  append(model.record.importances);
  return all;
}

// Stands in for one process of a cluster; the others are threads.
class LocalProcess final : public Collective {
 public:
  struct Network {
    explicit Network(std::size_t size) : barrier(static_cast<std::ptrdiff_t>(size)), offers(size) {}
    std::barrier<> barrier;
    std::vector<std::vector<std::int64_t>> offers;
    std::size_t round_trips = 0;
  };

  LocalProcess(Network& network, std::size_t rank) : network_(network), rank_(rank) {}
  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return network_.offers.size(); }
  void sum(std::span<std::int32_t> values) override { add_up(values); }
  void sum(std::span<std::int64_t> values) override { add_up(values); }

 private:
  template <class T>
  void add_up(std::span<T> values) {
    network_.offers[rank_].assign(values.begin(), values.end());
    network_.barrier.arrive_and_wait();
    for (std::size_t other = 0; other < size(); ++other) {
      if (other == rank_) continue;
      const std::int64_t* offer = network_.offers[other].data();
      for (T& value : values) value += static_cast<T>(*offer++);
    }
    if (rank_ == 0) ++network_.round_trips;
    network_.barrier.arrive_and_wait();
  }

  Network& network_;
  std::size_t rank_;
};

Schema schema_of(const Dataset& data, const Parameters& parameters) {
  Notices notices;
  return infer_schema(data, parameters, notices);
}

// Three processes: the first has scattered rows and two threads, and the last has no rows at all.
std::vector<Model> fit_on_cluster(const Dataset& data, const Parameters& parameters,
                                  LocalProcess::Network& network) {
  const Schema schema = schema_of(data, parameters);
  std::vector<std::future<Model>> fits;
  fits.reserve(3);
  for (std::size_t rank = 0; rank < 3; ++rank) {
    fits.push_back(std::async(std::launch::async, [&, rank] {
      std::vector<std::uint32_t> numbers;
      for (std::uint32_t row = 0; row < data.features.rows(); ++row) {
        if ((row / 100 % 3 == 0 ? 1U : 0U) == rank) numbers.push_back(row);
      }
      Parameters own = parameters;
      own.n_jobs = rank == 0 ? 2 : 1;
      LocalProcess process(network, rank);
      return fit_boosting(take_rows(data, numbers), own, {}, {schema, &process, numbers});
    }));
  }
  std::vector<Model> models;
  models.reserve(fits.size());
  for (std::future<Model>& fit : fits) models.push_back(fit.get());
  return models;
}

struct Case {
  Shape shape;
  void (*adjust)(Parameters&) = [](Parameters&) {};

  Parameters parameters() const {
    Parameters parameters = settings_for(shape, 3);
    adjust(parameters);
    return parameters;
  }
};

const Case kCases[] = {
    {{.rows = 20'000, .classes = 2}, [](Parameters& p) { p.max_leaf_nodes = 4; }},
    {{.classes = 5, .rare_columns = 20}, [](Parameters& p) { p.subsample = 0.7; }},
    {{.weighted = true}, [](Parameters& p) { p.min_weight_fraction_leaf = 0.05; }},
    {{.rows = 6000, .weighted = true}, [](Parameters& p) { p.loss = Loss::huber; }},
    {{.rows = 6000}, [](Parameters& p) { p.loss = Loss::tweedie, p.validation_fraction = 0.2; }},
    {{.rows = 300, .classes = 2, .levels = 5},
     [](Parameters& p) {
       p.n_estimators = {TreeCount::Rule::automatic}, p.learning_rate = 1, p.n_iter_no_change = 2;
     }},
    // Blends: of three styles, and of vector leaves on enough rows for threads to share a tree.
    {{.rows = 200, .classes = 2, .levels = 5},
     [](Parameters& p) { p.n_estimators = {TreeCount::Rule::automatic}, p.max_leaf_nodes.reset(); }},
    {{.rows = 16'000, .classes = 9, .values = 3, .levels = 3, .weighted = true},
     [](Parameters& p) {
       p.n_estimators = {TreeCount::Rule::automatic}, p.n_iter_no_change = 1, p.min_impurity_decrease = 0.01;
     }},
};

TEST(Boosting, GivesTheSameModelOnAnyNumberOfThreads) {
  for (const Case& one : kCases) {
    const Dataset data = make_data(one.shape);
    Parameters parameters = one.parameters();
    const std::vector<double> alone = contents(fit_boosting(data, parameters, {}));
    for (const int threads : {2, 7}) {
      parameters.n_jobs = threads;
      EXPECT_TRUE(contents(fit_boosting(data, parameters, {})) == alone)
          << &one - kCases << " on " << threads;
    }
  }
}

TEST(Boosting, GivesTheSameModelOnACluster) {
  for (const Case& one : kCases) {
    const Dataset data = make_data(one.shape);
    const std::vector<double> alone = contents(fit_boosting(data, one.parameters(), {}));
    LocalProcess::Network network(3);
    for (const Model& model : fit_on_cluster(data, one.parameters(), network)) {
      EXPECT_TRUE(contents(model) == alone) << &one - kCases;
    }
  }
}

TEST(Boosting, NeedsFarFewerRoundTripsThanSplits) {
  const Shape shape{.rows = 5000, .values = 30, .levels = 5};
  Parameters parameters = settings_for(shape, 4);
  parameters.max_leaf_nodes = 63;
  LocalProcess::Network network(3);
  EXPECT_EQ(fit_on_cluster(make_data(shape), parameters, network)[0].trees.back().leaf_count(), 63);
  EXPECT_LT(network.round_trips, 4 * 22);
}

TEST(Boosting, ResumesFromAJournal) {
  for (const Case& one : kCases) {
    const Dataset data = make_data(one.shape);
    BoostingJournal journal;
    const BoostingShare share{.schema = schema_of(data, one.parameters()), .journal = &journal};
    const std::vector<double> whole = contents(fit_boosting(data, one.parameters(), {}, share));
    for (std::vector<GrownTree>& trees : journal) trees.resize(trees.size() / 2);
    EXPECT_TRUE(contents(fit_boosting(data, one.parameters(), {}, share)) == whole) << &one - kCases;
  }
}

void expect_the_same_leaves(const Model& histogram, const Model& exact) {
  ASSERT_EQ(histogram.trees.size(), exact.trees.size());
  for (std::size_t i = 0; i < exact.trees.size(); ++i) {
    std::vector<double> found = histogram.trees[i].values;
    std::vector<double> expected = exact.trees[i].values;
    std::ranges::sort(found);
    std::ranges::sort(expected);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t leaf = 0; leaf < found.size(); ++leaf) EXPECT_NEAR(found[leaf], expected[leaf], 1e-10);
  }
}

TEST(Boosting, WithABinForEachValueFindsTheExactSplitsOnEveryTarget) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const Shape& shape :
         {Shape{.values = 200, .levels = 60, .weighted = true},
          Shape{.classes = 2, .values = 40, .levels = 9, .rare_columns = 20, .weighted = true}}) {
      const Dataset data = make_data(shape);
      Parameters parameters = settings_for(shape, 4);
      const Model histogram = fit_boosting(data, parameters, {});
      parameters.max_bins.reset();
      expect_the_same_leaves(histogram, fit_boosting(data, parameters, {}));
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Boosting, GivesVectorLeavesTheSameStepsOnEveryTarget) {
  const Shape shape{.rows = 300, .classes = 5, .values = 10, .levels = 5, .weighted = true};
  const Dataset data = make_data(shape);
  Parameters parameters = settings_for(shape, 1);
  parameters.n_estimators = {TreeCount::Rule::automatic};
  parameters.validation_fraction = 0.3;
  const Model widest = fit_boosting(data, parameters, {});
  ASSERT_EQ(widest.trees.at(2).width, widest.outputs());
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect_the_same_leaves(fit_boosting(data, parameters, {}), widest);
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Boosting, StopsAllItsThreadsWhenInterrupted) {
  const Shape shape{.rows = 20'000};
  Parameters parameters = settings_for(shape, 100'000);
  parameters.n_jobs = 3;
  try {
    fit_boosting(make_data(shape), parameters,
                 {.monitor = [](const Progress& now) { return now.detail.empty(); }});
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::interrupted);
  }
}

}  // namespace
}  // namespace hornbeam
