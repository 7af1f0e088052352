// The memory of a column that is being read. It is not initialised, so room for rows that never come costs
// nothing. Unlike a `Buffer` it asks for no huge pages: cells are written and read in order, which gains
// little from them, and on a virtual machine a fresh one can take longer to get than to fill.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

namespace hornbeam::csv {

template <class T>
class CellArray {
 public:
  CellArray() = default;
  explicit CellArray(std::size_t size) : cells_(std::make_unique_for_overwrite<T[]>(size)), size_(size) {}

  T* data() const { return cells_.get(); }
  T& operator[](std::size_t row) const { return cells_[row]; }
  std::span<T> span() const { return {data(), size_}; }

  // Says that these rows are about to be filled. Whoever enters a block has the next one mapped in one call,
  // which costs far less than a fault for each page. It is only advice.
  void expect([[maybe_unused]] std::size_t begin, [[maybe_unused]] std::size_t end) const {
#ifdef MADV_POPULATE_WRITE
    constexpr std::size_t kPageBytes = 4096;
    constexpr std::size_t kBlockRows = 16 * kPageBytes / sizeof(T);
    const std::size_t first = (begin / kBlockRows + 2) * kBlockRows;
    const std::size_t last =
        std::min((end / kBlockRows + 2) * kBlockRows, size_ - std::min(size_, kBlockRows));
    if (first >= last) return;
    void* start = data() + first;
    std::size_t room = kPageBytes;
    madvise(std::align(kPageBytes, 1, start, room), (last - first) * sizeof(T), MADV_POPULATE_WRITE);
#endif
  }

 private:
  std::unique_ptr<T[]> cells_;  // NOLINT(*-avoid-c-arrays)
  std::size_t size_ = 0;
};

}  // namespace hornbeam::csv
