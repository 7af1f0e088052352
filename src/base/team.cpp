#include "base/team.h"

#include <hwy/cache_control.h>
#include <sched.h>

#include <chrono>

namespace hornbeam {
namespace {

using namespace std::chrono_literals;

int current_core() {
#ifdef __linux__
  return sched_getcpu();
#else
  return -1;
#endif
}

}  // namespace

Team::Team(std::size_t size, Executor& executor, Collective* cluster)
    : members_(size), executor_(executor), cluster_(cluster) {
  for (std::size_t index = 0; index < size; ++index) {
    members_[index].team_ = this;
    members_[index].index_ = index;
  }
}

bool Member::all_have_arrived() const {
  return std::ranges::all_of(team_->members_,
                             [&](const Member& other) { return other.arrivals_ >= exchanges_; });
}

bool Member::awaits_own_core() const {
  return core_ >= 0 && std::ranges::any_of(team_->members_, [&](const Member& other) {
           return other.arrivals_ < exchanges_ && other.core_ == core_;
         });
}

// Members meet every few microseconds, and waking a sleeper takes far longer. But where cores are shared, the
// awaited member may not be running at all, least of all if it needs this very core.
bool Member::spin() const {
  constexpr int kTriesPerClockReading = 64;
  if (awaits_own_core()) return false;
  std::chrono::steady_clock::time_point give_up;
  for (bool first = true;; first = false) {
    for (int i = 0; i < kTriesPerClockReading; ++i) {
      if (all_have_arrived()) return true;
      hwy::Pause();
    }
    const auto now = std::chrono::steady_clock::now();
    if (first) give_up = now + 200us;
    if (now > give_up) return false;
  }
}

void Member::exchange() {
  ++exchanges_;
  if (team_size() == 1) return;
  core_.store(current_core(), std::memory_order_relaxed);
  arrivals_ = exchanges_;
  if (team_->sleepers_ > 0 && all_have_arrived()) {
    const std::scoped_lock lock(team_->mutex_);
    team_->arrived_.notify_all();
  }
  if (spin()) return;
  for (bool met = false; !met;) {
    team_->executor_.checkpoint();
    std::unique_lock lock(team_->mutex_);
    ++team_->sleepers_;
    met = team_->arrived_.wait_for(lock, 20ms, [&] { return all_have_arrived(); });
    --team_->sleepers_;
  }
}

void Member::sum(std::span<std::int64_t> values) {
  if (team_size() == 1 && cluster() == nullptr) return;
  std::ranges::copy(values, outbox<std::int64_t>(values.size()));
  std::ranges::fill(values, 0);
  for (const std::int64_t* term : exchange_terms<std::int64_t>(values.size())) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += term[i];
  }
}

}  // namespace hornbeam
