#include "base/buffer.h"

#include <cstdlib>
#include <cstring>
#include <new>

#include "base/huge_pages.h"

namespace hornbeam {

void FreeBuffer::operator()(void* memory) const { std::free(memory); }

void* allocate_buffer(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  const bool huge = bytes >= kHugePageBytes;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? kHugePageBytes : kCacheLine, bytes + kBufferSlackBytes) != 0) {
    throw std::bad_alloc();
  }
  ask_for_huge_pages(memory, bytes);
  std::memset(static_cast<char*>(memory) + bytes, 0, kBufferSlackBytes);
  return memory;
}

}  // namespace hornbeam
