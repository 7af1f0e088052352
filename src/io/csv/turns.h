// Lets threads that work on numbered items take one step each in the items' order.
#pragma once

#include <atomic>
#include <cstddef>
#include <thread>

namespace hornbeam::csv {

class Turns {
 public:
  // Returns false if a thread has given up, after which no turn comes.
  bool wait_for(std::size_t turn) const {
    // A wait is usually far shorter than the time that waking a thread takes.
    constexpr int kYields = 1000;
    for (int i = 0; i < kYields && next_ < turn; ++i) std::this_thread::yield();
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
