// Working memory for the hot loops: aligned, not initialised, and followed by slack, so that a vector load
// or store may run past the last element. Large buffers ask for huge pages, which spares random accesses
// most of their TLB misses.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

namespace hornbeam {

inline constexpr std::size_t kBufferSlackBytes = 256;

struct FreeBuffer {
  void operator()(void* memory) const;
};
void* allocate_buffer(std::size_t bytes);

template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size)
      : data_(static_cast<T*>(allocate_buffer(size * sizeof(T)))), size_(size) {}

  // Makes room for at least `size` elements. Growing loses the contents.
  T* room_for(std::size_t size) {
    if (size > size_ || !data_) [[unlikely]]
      *this = Buffer(size + size_ / 2);
    return data();
  }

  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  std::size_t size() const { return size_; }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }
  std::span<T> span() { return {data(), size_}; }
  std::span<const T> span() const { return {data(), size_}; }

 private:
  std::unique_ptr<T, FreeBuffer> data_;
  std::size_t size_ = 0;
};

}  // namespace hornbeam
