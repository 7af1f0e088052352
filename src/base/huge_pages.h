// Huge pages for large arrays. They spare random accesses most of their TLB misses, and a fresh array most of
// its page faults, which otherwise cost more than filling it.
#pragma once

#include <cstddef>
#include <vector>

namespace hornbeam {

inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

// For the whole huge pages within the range, before they are first touched. It is only advice.
void ask_for_huge_pages(void* memory, std::size_t bytes);

template <class T>
void reserve_large(std::vector<T>& items, std::size_t size) {
  items.reserve(size);
  ask_for_huge_pages(items.data(), size * sizeof(T));
}

template <class T>
std::vector<T> large_vector(std::size_t size) {
  std::vector<T> items;
  reserve_large(items, size);
  items.resize(size);
  return items;
}

}  // namespace hornbeam
