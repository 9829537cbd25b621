#include "io/buffer_pool.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <vector>

namespace perfmill::io {
namespace {

constexpr std::size_t kSmallest = 1 << 10;
constexpr std::size_t kLargestPooled = 1 << 20;
constexpr std::size_t kMostIdleBytes = 16 << 20;

using Memory = std::unique_ptr<std::byte[]>;  // NOLINT(modernize-avoid-c-arrays): a vector would zero it.

}  // namespace

class BufferPool::Shelves {
 public:
  Memory take(std::size_t size) {
    if (size <= kLargestPooled) {
      const std::lock_guard lock(mutex_);
      if (std::vector<Memory>& idle = shelf(size); !idle.empty()) {
        Memory memory = std::move(idle.back());
        idle.pop_back();
        idle_bytes_ -= size;
        return memory;
      }
    }
    return Memory(new std::byte[size + kPadding]);
  }

  void put_back(Memory memory, std::size_t size) {
    const std::lock_guard lock(mutex_);
    if (size > kLargestPooled || idle_bytes_ + size > kMostIdleBytes) return;
    shelf(size).push_back(std::move(memory));
    idle_bytes_ += size;
  }

 private:
  std::vector<Memory>& shelf(std::size_t size) { return by_size_[std::bit_width(size)]; }

  std::mutex mutex_;
  std::array<std::vector<Memory>, std::bit_width(kLargestPooled) + 1> by_size_;
  std::size_t idle_bytes_ = 0;
};

BufferPool::BufferPool() : shelves_(std::make_shared<Shelves>()) {}

Buffer BufferPool::get(std::size_t size) {
  if (size <= kLargestPooled) size = std::bit_ceil(std::max(size, kSmallest));
  std::byte* const memory = shelves_->take(size).release();
  const auto give_back = [shelves = shelves_, size](std::byte* used) { shelves->put_back(Memory(used), size); };
  return {std::shared_ptr<std::byte>(memory, give_back), {memory, size}};
}

}  // namespace perfmill::io
