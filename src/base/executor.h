// One job's threads, and its line to the caller's monitor. Threads start at the first parallel loop and end
// with the job, so a job without one pays for none and a forked child inherits none.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "hornbeam/monitor.h"

namespace tf {
class Executor;
}

namespace hornbeam {

class Executor {
 public:
  // Without `n_jobs`, every available core; a negative count leaves that many less one unused.
  explicit Executor(std::optional<std::int32_t> n_jobs, Monitor monitor = {});
  ~Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  std::size_t threads() const { return threads_; }

  // Runs task(index, thread) for each index below `count`, starting them in order, and rethrows the first
  // exception. `thread` is below `threads()` and no two running tasks share it. With no more tasks than
  // threads, a task may wait for the others. A loop inside a task runs serially, as thread 0.
  void for_each(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task);

  // These may be called from any thread. `checkpoint` reports progress when it is due, and throws once the
  // monitor has asked to stop or another task has failed; long loops call it every few milliseconds.
  void begin_stage(std::string stage, std::size_t total);
  void advance(std::size_t steps = 1);
  void set_detail(std::string detail);
  void checkpoint();

 private:
  class Loop;
  void report_if_due();

  std::size_t threads_;
  std::unique_ptr<tf::Executor> pool_;
  std::atomic<bool> in_loop_ = false;
  std::atomic<bool> stopping_ = false;

  Monitor monitor_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_report_;
  std::mutex progress_mutex_;
  Progress progress_;
};

}  // namespace hornbeam
