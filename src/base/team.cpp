#include "base/team.h"

#include <hwy/cache_control.h>

namespace hornbeam {
namespace {

using namespace std::chrono_literals;
constexpr std::chrono::nanoseconds kShortestSpin = 2us;
constexpr std::chrono::nanoseconds kLongestSpin = 256us;

}  // namespace

Team::Team(std::size_t size, Executor& executor, Collective* cluster)
    : members_(size), executor_(executor), cluster_(cluster) {
  for (std::size_t index = 0; index < size; ++index) {
    members_[index].team_ = this;
    members_[index].index_ = index;
    members_[index].patience_ = kLongestSpin;
  }
}

bool Member::all_have_arrived() const {
  return std::ranges::all_of(team_->members_,
                             [&](const Member& other) { return other.arrivals_ >= exchanges_; });
}

// Members meet every few microseconds, and waking a sleeper takes far longer. But where cores are shared, the
// awaited member may be waiting for this very core; so spinning that fails is cut short the next time.
bool Member::spin() {
  constexpr int kTriesPerClockReading = 32;
  std::chrono::steady_clock::time_point give_up;
  for (bool first = true;; first = false) {
    for (int i = 0; i < kTriesPerClockReading; ++i) {
      if (all_have_arrived()) {
        patience_ = std::min(kLongestSpin, patience_ + patience_ / 8);
        return true;
      }
      hwy::Pause();
    }
    const auto now = std::chrono::steady_clock::now();
    if (first) give_up = now + patience_;
    if (now > give_up) break;
  }
  patience_ = std::max(kShortestSpin, patience_ / 2);
  return false;
}

void Member::exchange() {
  ++exchanges_;
  if (team_size() == 1) return;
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
