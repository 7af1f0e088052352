#include <gtest/gtest.h>

#include "hornbeam/fit.h"
#include "hornbeam/model_file.h"
#include "support/small_tables.h"
#include "support/targets.h"

namespace hornbeam::testing {
namespace {

// More rows than one block of cells holds, and features both in and out of bundles.
TEST(Bundles, GiveOneModelOnEveryTargetAndAnyThreads) {
  const SmallTable table = with_rare_values(small_table({.rows = 5000, .weighted = true}, 3), 70, true);
  Parameters parameters(Learner::boosting, Task::regression);
  parameters.n_estimators = {TreeCount::Rule::fixed, 4};
  parameters.n_jobs = 1;
  const Model model = fit(table.data, parameters).model;
  EXPECT_GT(model.trees.back().leaf_count(), 20);
  parameters.n_jobs = 3;
  on_every_target([&] { EXPECT_TRUE(to_bytes(fit(table.data, parameters).model) == to_bytes(model)); });
}

}  // namespace
}  // namespace hornbeam::testing
