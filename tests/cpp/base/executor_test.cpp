#include "base/executor.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <vector>

#include "base/cores.h"
#include "hornbeam/error.h"

namespace hornbeam {
namespace {

TEST(Executor, RunsEveryTaskOnceEvenWhenLoopsNest) {
  Executor executor(7);
  std::vector<int> runs(100, 0);
  executor.for_each(10, [&](std::size_t outer, std::size_t) {
    executor.for_each(10, [&](std::size_t inner, std::size_t) { ++runs[outer * 10 + inner]; });
  });
  EXPECT_EQ(runs, std::vector<int>(100, 1));
}

TEST(Executor, RethrowsATasksError) {
  Executor executor(3);
  const auto task = [](std::size_t index, std::size_t) {
    if (index == 5) throw std::bad_alloc();
  };
  EXPECT_THROW(executor.for_each(50, task), std::bad_alloc);
}

TEST(Executor, StopsEveryThreadWhenTheMonitorAsks) {
  Executor executor(2, [](const Progress&) { return false; });
  const auto endless = [&](std::size_t, std::size_t) {
    for (;;) executor.checkpoint();
  };
  EXPECT_THROW(executor.for_each(2, endless), Error);
}

TEST(Cores, TheTightestQuotaOfAnyAncestorBinds) {
  const std::filesystem::path mount = std::filesystem::path(testing::TempDir()) / "hornbeam_cgroup";
  std::filesystem::create_directories(mount / "pod" / "job");
  std::ofstream(mount / "memberships") << "0::/pod/job\n";
  std::ofstream(mount / "pod" / "cpu.max") << "100000 100000\n";
  std::ofstream(mount / "pod" / "job" / "cpu.max") << "max 100000\n";
  EXPECT_EQ(cpu_quota(mount / "memberships", mount), 1.0);
  std::filesystem::remove_all(mount);
}

}  // namespace
}  // namespace hornbeam
