#include "base/cores.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace hornbeam {
namespace {

constexpr double kNoQuota = std::numeric_limits<double>::infinity();

std::size_t cores_in_affinity() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    return static_cast<std::size_t>(CPU_COUNT(&allowed));
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

// An unlimited group has "max" (version 2) or -1 (version 1) as its quota.
double quota_of(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  std::ifstream(group / "cpu.max") >> quota >> period;
  std::ifstream(group / "cpu.cfs_quota_us") >> quota;
  std::ifstream(group / "cpu.cfs_period_us") >> period;
  return quota > 0 && period > 0 ? quota / period : kNoQuota;
}

}  // namespace

double cpu_quota(const std::filesystem::path& memberships, const std::filesystem::path& mount) {
  double quota = kNoQuota;
  std::ifstream lines(memberships);
  for (std::string line; std::getline(lines, line);) {
    // A line is "id:controllers:/path", and a quota on any ancestor binds too.
    const std::filesystem::path member = line.substr(line.rfind(':') + 1);
    for (std::filesystem::path group : {mount, mount / "cpu"}) {
      quota = std::min(quota, quota_of(group));
      for (const auto& part : member.relative_path()) quota = std::min(quota, quota_of(group /= part));
    }
  }
  return quota;
}

std::size_t available_cores() {
  static const double quota = cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
  return static_cast<std::size_t>(std::min(std::ceil(quota), static_cast<double>(cores_in_affinity())));
}

}  // namespace hornbeam
