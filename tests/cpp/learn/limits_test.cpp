#include "learn/limits.h"

#include <gtest/gtest.h>

#include "hornbeam/fit.h"
#include "support/small_tables.h"

namespace hornbeam::testing {
namespace {

TEST(Limits, ASmallFitTakesFewOfALargeMachinesCores) {
  const Parameters tree(Learner::tree, Task::regression);
  const Parameters forest(Learner::forest, Task::regression);
  EXPECT_EQ(threads_worth_starting(tree, 800), 1);
  EXPECT_GT(threads_worth_starting(forest, 800), 1);
  EXPECT_GT(threads_worth_starting(tree, 10'000'000), 100);
  // The model still scores on every core.
  EXPECT_EQ(fit(small_table({}, 0).data, tree).model.parameters.n_jobs, std::nullopt);
}

}  // namespace
}  // namespace hornbeam::testing
