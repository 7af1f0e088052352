// Lets threads that work on numbered items take one step each in the items' order.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>

namespace hornbeam::csv {

class Turns {
 public:
  // Returns false if a thread has given up, after which no turn comes.
  bool wait_for(std::size_t turn) const {
    // A wait is usually shorter than waking a thread takes. It does not yield: two threads that yield to each
    // other can stay on one core, whereas one that sleeps wakes on an idle core.
    constexpr std::chrono::microseconds kSpin{100};
    const auto start = std::chrono::steady_clock::now();
    while (next_ < turn && std::chrono::steady_clock::now() - start < kSpin) {
    }
    for (std::size_t next = next_; next < turn; next = next_) next_.wait(next);
    return next_ == turn;
  }

  void pass() { advance(1); }
  void give_up() { advance(kBeyondAll); }

 private:
  static constexpr std::size_t kBeyondAll = std::size_t{1} << 48;

  void advance(std::size_t turns) {
    next_ += turns;
    next_.notify_all();
  }

  std::atomic<std::size_t> next_ = 0;
};

}  // namespace hornbeam::csv
