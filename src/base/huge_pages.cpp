#include "base/huge_pages.hpp"

#include <sys/mman.h>

#include <memory>

namespace perfmill::base {

void prefer_huge_pages(void* memory, std::size_t size) {
  constexpr std::size_t kHugePage = 2 << 20;
  if (std::align(kHugePage, kHugePage, memory, size) == nullptr) return;
  ::madvise(memory, size - size % kHugePage, MADV_HUGEPAGE);  // Only advice: a refusal changes nothing.
}

}  // namespace perfmill::base
