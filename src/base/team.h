// Threads that run the same steps side by side, and meet to pass each other results. A *member* writes into
// its outbox and calls `exchange`; then it may read every member's box until the next exchange. Totals also
// take in the other processes of a cluster, through member 0.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "base/collective.h"
#include "base/executor.h"

namespace hornbeam {

struct IndexRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

// Cuts the items into so many adjacent ranges of about equal cost. None is empty while there are enough
// items.
template <class Cost>
std::vector<IndexRange> divide_evenly(std::size_t items, std::size_t parts, const Cost& cost) {
  std::vector<IndexRange> ranges;
  std::uint64_t left = 0;
  for (std::size_t i = 0; i < items && parts > 1; ++i) left += cost(i);
  std::size_t at = 0;
  for (; parts > 1; --parts) {
    const std::size_t begin = at;
    const std::uint64_t keep = left - left / parts;
    while (at + parts <= items && (at == begin || left >= keep + cost(at) / 2 + 1)) left -= cost(at++);
    ranges.push_back({begin, at});
  }
  ranges.push_back({at, items});
  return ranges;
}

class Team;

class alignas(64) Member {
 public:
  std::size_t index() const { return index_; }
  std::size_t team_size() const;
  Collective* cluster() const;

  template <class T>
  T* outbox(std::size_t count) {
    return reinterpret_cast<T*>(boxes_[exchanges_ % 2].room_for(count * sizeof(T)));
  }
  // Waits for the other members. Throws once the job is interrupted or one of them has failed.
  void exchange();
  template <class T>
  const T* inbox(std::size_t from) const;

  // Adds up the `count` integers that each member has put in its outbox. Returns arrays whose sum is the
  // total, so that each member can add just the part that it needs.
  template <class T>
  std::vector<const T*> exchange_terms(std::size_t count);
  void sum(std::span<std::int64_t> values);
  // `T` is plain data whose `+=` gives the same result in any order.
  template <class T>
  T total(const T& mine);

 private:
  friend class Team;
  template <class T>
  T total_over_cluster(const T& of_process);
  bool all_have_arrived() const;
  bool awaits_own_core() const;
  bool spin() const;

  Team* team_ = nullptr;
  std::size_t index_ = 0;
  // Two, so that a member may fill one while slower members still read the other.
  std::array<Buffer<std::byte>, 2> boxes_;
  alignas(64) std::atomic<std::uint64_t> arrivals_ = 0;
  std::atomic<int> core_ = -1;  // on which it last arrived
  alignas(64) std::uint64_t exchanges_ = 0;
};

class Team {
 public:
  // Each member needs a running thread of its own, as `Executor::for_each` gives for `size <= threads()`.
  Team(std::size_t size, Executor& executor, Collective* cluster);

  std::size_t size() const { return members_.size(); }
  Member& member(std::size_t index) { return members_[index]; }

 private:
  friend class Member;

  std::vector<Member> members_;
  Executor& executor_;
  Collective* cluster_;
  std::atomic<std::size_t> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable arrived_;
};

inline std::size_t Member::team_size() const { return team_->size(); }
inline Collective* Member::cluster() const { return team_->cluster_; }

template <class T>
const T* Member::inbox(std::size_t from) const {
  return reinterpret_cast<const T*>(team_->members_[from].boxes_[(exchanges_ - 1) % 2].data());
}

template <class T>
std::vector<const T*> Member::exchange_terms(std::size_t count) {
  exchange();
  std::vector<const T*> terms(team_size());
  for (std::size_t from = 0; from < terms.size(); ++from) terms[from] = inbox<T>(from);
  if (cluster() == nullptr) return terms;
  if (index_ == 0) {
    T* sums = outbox<T>(count);
    std::copy_n(terms[0], count, sums);
    for (const T* term : std::span(terms).subspan(1)) {
      for (std::size_t i = 0; i < count; ++i) sums[i] += term[i];
    }
    cluster()->sum(std::span(sums, count));
  }
  exchange();
  return {inbox<T>(0)};
}

template <class T>
T Member::total(const T& mine) {
  *outbox<T>(1) = mine;
  exchange();
  T sum = *inbox<T>(0);
  for (std::size_t from = 1; from < team_size(); ++from) sum += *inbox<T>(from);
  if (cluster() == nullptr) return sum;
  if (index_ == 0) *outbox<T>(1) = total_over_cluster(sum);
  exchange();
  return *inbox<T>(0);
}

// Each process writes its own place among zeros, so the sum hands all of them to everyone.
template <class T>
T Member::total_over_cluster(const T& of_process) {
  constexpr std::size_t kWords = (sizeof(T) + 7) / 8;
  std::vector<std::int64_t> places(cluster()->size() * kWords, 0);
  std::memcpy(&places[cluster()->rank() * kWords], &of_process, sizeof(T));
  cluster()->sum(places);
  T sum{};
  for (std::size_t at = 0; at < places.size(); at += kWords) {
    T term;
    std::memcpy(static_cast<void*>(&term), &places[at], sizeof(T));
    sum += term;
  }
  return sum;
}

}  // namespace hornbeam
