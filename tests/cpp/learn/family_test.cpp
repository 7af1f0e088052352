#include <gtest/gtest.h>

#include <functional>

#include "hornbeam/fit.h"
#include "hornbeam/model_file.h"
#include "support/small_tables.h"

namespace hornbeam::testing {
namespace {

struct Kind {
  const char* name;
  Learner learner;
  std::uint32_t classes;
  std::function<void(Parameters&)> set;
};

std::vector<Kind> kinds() {
  const auto c45 = [](Parameters& it) {
    it.splits = Splits::multiway;
    it.criterion = Criterion::gain_ratio;
    it.prune = Prune::pessimistic;
  };
  const auto oblique = [](Parameters& it) { it.splits = Splits::oblique; };
  return {{"C4.5", Learner::tree, 3, c45},
          {"multiway forest", Learner::forest, 0, [](Parameters& it) { it.splits = Splits::multiway; }},
          {"oblique tree", Learner::tree, 2, oblique},
          {"oblique forest", Learner::forest, 0, oblique},
          {"model tree", Learner::tree, 0, [](Parameters& it) { it.leaves = Leaves::linear; }},
          {"reduced error", Learner::tree, 3, [](Parameters& it) { it.prune = Prune::reduced_error; }},
          {"early stop", Learner::tree, 0, [](Parameters& it) { it.prune = Prune::early_stop; }},
          {"quantiles", Learner::forest, 0, [](Parameters& it) { it.quantiles = true; }}};
}

// Saving and loading check every invariant of a model.
TEST(FamilyThreads, EachKindIsTheSameOnAnyNumberAndSurvivesSaving) {
  for (const Kind& kind : kinds()) {
    SCOPED_TRACE(kind.name);
    const SmallTable table = small_table({1500, kind.classes, true, true}, 1);
    Parameters parameters(kind.learner, kind.classes > 0 ? Task::classification : Task::regression);
    kind.set(parameters);
    if (kind.learner == Learner::forest) parameters.n_estimators.count = 3;
    if (kind.learner == Learner::tree && parameters.prune == Prune::cv) parameters.cv = 2;
    parameters.n_jobs = 1;
    const std::string bytes = to_bytes(fit(table.data, parameters).model);
    const Model loaded = from_bytes(bytes);
    EXPECT_GT(loaded.trees[0].leaf_count(), 1U);
    EXPECT_TRUE(to_bytes(loaded) == bytes);
    parameters.n_jobs = 7;
    EXPECT_TRUE(to_bytes(fit(table.data, parameters).model) == bytes);
  }
}

}  // namespace
}  // namespace hornbeam::testing
