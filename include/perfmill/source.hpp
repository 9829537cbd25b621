#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace perfmill {

/// A user's own supply of bytes. It is never called by two threads at once, and what it throws reaches the caller.
class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  /// Fills the start of `into` and says how many bytes that were: at least one, or 0 at the end.
  /// A source without a size() is read once from start to end, and may ignore `offset`.
  virtual std::size_t read(std::uint64_t offset, std::span<std::byte> into) = 0;

  /// A source that gives its size can be read at any offset, and more than once.
  virtual std::optional<std::uint64_t> size() const { return std::nullopt; }
};

}  // namespace perfmill
