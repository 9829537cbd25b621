#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace perfmill::io {

/// Uninitialized memory. It goes back to its pool with the last copy of `owner`, on whichever thread that is.
struct Buffer {
  std::shared_ptr<const void> owner;
  std::span<std::byte> bytes;
};

/// Reuses buffers, because fresh pages cost more than the reading that fills them.
class BufferPool {
 public:
  /// This many readable bytes follow each buffer, so that copies of a fixed size may overshoot.
  static constexpr std::size_t kPadding = 64;

  BufferPool();

  /// Of at least `size` bytes. It may outlive the pool.
  Buffer get(std::size_t size);

 private:
  class Shelves;
  std::shared_ptr<Shelves> shelves_;
};

}  // namespace perfmill::io
