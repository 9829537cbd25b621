#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "io/buffer_pool.hpp"
#include "perfmill/bytes.hpp"
#include "perfmill/source.hpp"

namespace perfmill::io {

/// Bytes of a source that were read ahead of a Window, with room in front for what the window still holds.
struct Block {
  std::uint64_t offset = 0;
  std::span<std::byte> bytes;
  Buffer buffer;

  /// Reads up to Window::kBlockSize bytes, and none from `end` on.
  static Block read(ByteSource& source, BufferPool& pool, std::uint64_t offset, std::uint64_t end);
  std::uint64_t end() const { return offset + bytes.size(); }
};

/// Slides over a range of a source. Bytes that it has shown never change, so whoever keeps owner() may keep them.
class Window {
 public:
  /// Small enough that a block and what is made from it stay in a core's own cache.
  static constexpr std::size_t kBlockSize = 128 << 10;

  Window(ByteSource& source, BufferPool& pool, std::uint64_t begin, std::optional<std::uint64_t> end)
      : source_(&source), pool_(&pool), offset_(begin), end_(end) {}

  Bytes bytes() const { return bytes_; }
  /// Of the first of bytes().
  std::uint64_t offset() const { return offset_; }
  /// Of the first byte that has not been read.
  std::uint64_t read_end() const { return offset_ + bytes_.size(); }
  const std::shared_ptr<const void>& owner() const { return buffer_.owner; }

  void consume(std::size_t size) {
    bytes_ = bytes_.subspan(size);
    offset_ += size;
  }
  /// Reads until bytes() has at least `size` bytes, and says whether there were so many. They may move to a new owner.
  bool fill(std::size_t size);
  /// Spares fill() the reading of these bytes, which must lie in the range.
  void offer(Block block) { offered_ = std::move(block); }

  /// Nothing follows bytes().
  bool at_last_bytes() const { return source_ended_ || (end_ && read_end() >= *end_); }
  /// Whether the range is long enough for `size` more bytes, as far as can be told without reading.
  bool may_have(std::uint64_t size) const { return !end_ || size <= *end_ - offset_; }
  /// The source ended before the range did.
  bool ended_early() const { return source_ended_ && end_ && read_end() < *end_; }
  /// For a source that has more again after it ran dry.
  void resume() { source_ended_ = false; }

 private:
  bool move_to_offered();
  std::span<std::byte> move_to_room_for(std::size_t size);

  ByteSource* source_;
  BufferPool* pool_;
  Buffer buffer_;
  Bytes bytes_;
  Block offered_;
  std::uint64_t offset_;
  std::optional<std::uint64_t> end_;
  bool source_ended_ = false;
};

}  // namespace perfmill::io
