#include "base/huge_pages.h"

#include <sys/mman.h>

#include <memory>

namespace hornbeam {

void ask_for_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(kHugePageBytes, kHugePageBytes, memory, bytes) == nullptr) return;
  madvise(memory, bytes - bytes % kHugePageBytes, MADV_HUGEPAGE);
#endif
}

}  // namespace hornbeam
