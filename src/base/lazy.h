// A value that is made when it is first asked for, once, however many threads ask.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace hornbeam {

template <class T>
class Lazy {
 public:
  bool is_made() const { return made_.load(std::memory_order_acquire); }

  // If `make` throws, the next call tries again.
  template <class Make>
  const T& get(const Make& make) const {
    if (!is_made()) [[unlikely]] {
      const std::scoped_lock lock(mutex_);
      if (!value_) value_.emplace(make());
      made_.store(true, std::memory_order_release);
    }
    return *value_;
  }

 private:
  mutable std::atomic<bool> made_ = false;
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace hornbeam
