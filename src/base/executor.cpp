#include "base/executor.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <taskflow/taskflow.hpp>
#include <utility>

#include "base/cores.h"
#include "hornbeam/error.h"

namespace hornbeam {
namespace {

constexpr std::chrono::milliseconds kReportInterval{100};

std::size_t thread_count(std::optional<std::int32_t> n_jobs) {
  if (n_jobs && *n_jobs > 0) return static_cast<std::size_t>(*n_jobs);
  const auto cores = static_cast<std::int64_t>(available_cores());
  return static_cast<std::size_t>(std::max<std::int64_t>(1, cores + 1 + n_jobs.value_or(-1)));
}

}  // namespace

// One parallel loop. The caller takes part, and waits only for tasks, not for helpers that wake too late to
// find one; so helpers share ownership of the loop.
class Executor::Loop {
 public:
  Loop(Executor& executor, std::size_t count, const std::function<void(std::size_t, std::size_t)>& task)
      : executor_(executor), task_(task), count_(count), unfinished_(count) {}

  void work(std::size_t thread) {
    for (std::size_t index = next_++; index < count_; index = next_++) {
      guarded([&] {
        executor_.checkpoint();
        task_(index, thread);
      });
      if (--unfinished_ == 0) {
        const std::scoped_lock lock(mutex_);
        finished_.notify_one();
      }
    }
  }

  void wait() {
    // The last tasks often end within microseconds of each other, and sleeping would cost more than that.
    constexpr int kYields = 200;
    for (int i = 0; i < kYields && unfinished_ > 0; ++i) std::this_thread::yield();
    while (!sleep_until_finished()) guarded([&] { executor_.checkpoint(); });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  bool sleep_until_finished() {
    std::unique_lock lock(mutex_);
    return finished_.wait_for(lock, kReportInterval, [&] { return unfinished_ == 0; });
  }

  template <class Work>
  void guarded(const Work& work) {
    try {
      work();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      executor_.stopping_ = true;
    }
  }

  Executor& executor_;
  const std::function<void(std::size_t, std::size_t)>& task_;
  std::size_t count_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> unfinished_;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::exception_ptr failure_;
};

Executor::Executor(std::optional<std::int32_t> n_jobs, Monitor monitor)
    : threads_(thread_count(n_jobs)),
      monitor_(std::move(monitor)),
      next_report_(std::chrono::steady_clock::now() + kReportInterval) {}

Executor::~Executor() = default;

void Executor::for_each(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task) {
  if (threads_ == 1 || count < 2 || in_loop_) {
    for (std::size_t index = 0; index < count; ++index) {
      checkpoint();
      task(index, 0);
    }
    return;
  }
  if (!pool_) pool_ = std::make_unique<tf::Executor>(threads_ - 1);
  const auto loop = std::make_shared<Loop>(*this, count, task);
  in_loop_ = true;
  for (std::size_t thread = 1; thread < std::min(threads_, count); ++thread) {
    pool_->silent_async([loop, thread] { loop->work(thread); });
  }
  loop->work(0);
  loop->wait();
  in_loop_ = false;
}

void Executor::begin_stage(std::string stage, std::size_t total) {
  const std::scoped_lock lock(progress_mutex_);
  progress_ = {std::move(stage), 0, total, {}};
}

void Executor::advance(std::size_t steps) {
  const std::scoped_lock lock(progress_mutex_);
  progress_.done += steps;
}

void Executor::set_detail(std::string detail) {
  const std::scoped_lock lock(progress_mutex_);
  progress_.detail = std::move(detail);
}

void Executor::checkpoint() {
  if (stopping_) throw Error(ErrorKind::interrupted, "interrupted");
  if (monitor_ && std::this_thread::get_id() == caller_) report_if_due();
}

void Executor::report_if_due() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_report_) return;
  next_report_ = now + kReportInterval;
  std::unique_lock lock(progress_mutex_);
  const Progress progress = progress_;
  lock.unlock();
  if (!monitor_(progress)) throw Error(ErrorKind::interrupted, "interrupted");
}

}  // namespace hornbeam
