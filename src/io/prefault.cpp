#include "io/prefault.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <memory>

namespace perfmill::io {

void prefault([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t size) {
#ifdef MADV_POPULATE_WRITE
  static const auto page_size = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  if (std::align(page_size, 2 * page_size, memory, size) == nullptr) return;
  ::madvise(memory, size, MADV_POPULATE_WRITE);  // Linux before 5.14 refuses, and the pages then fault as usual.
#endif
}

}  // namespace perfmill::io
