#include "io/window.hpp"

#include <algorithm>

namespace perfmill::io {

Block Block::read(ByteSource& source, BufferPool& pool, std::uint64_t offset, std::uint64_t end) {
  Buffer buffer = pool.get(2 * Window::kBlockSize);
  const auto room = buffer.bytes.last(std::min<std::uint64_t>(Window::kBlockSize, end - offset));
  return {offset, room.first(source.read(offset, room)), std::move(buffer)};
}

bool Window::fill(std::size_t size) {
  std::span<std::byte> room;
  while (bytes_.size() < size && !at_last_bytes()) {
    if (move_to_offered()) {
      room = {};
      continue;
    }
    // Growing by steps keeps a size that a damaged pipe made up from reserving memory.
    if (room.empty()) room = move_to_room_for(std::min(size, 4 * bytes_.size() + kBlockSize));
    const std::uint64_t position = read_end();
    if (end_) room = room.first(std::min<std::uint64_t>(room.size(), *end_ - position));
    const std::size_t got = source_->read(position, room);
    source_ended_ = got == 0;
    bytes_ = {bytes_.data(), bytes_.size() + got};
    room = room.subspan(got);
  }
  return bytes_.size() >= size;
}

/// False unless the offered block has the next bytes, and room for bytes() before them.
bool Window::move_to_offered() {
  if (read_end() < offered_.offset || read_end() >= offered_.end()) return false;
  Block block = std::exchange(offered_, {});
  const std::span<std::byte> unread = block.bytes.subspan(read_end() - block.offset);
  if (std::cmp_less(unread.data() - block.buffer.bytes.data(), bytes_.size())) return false;
  std::byte* const start = unread.data() - bytes_.size();
  std::copy_n(bytes_.data(), bytes_.size(), start);
  bytes_ = {start, bytes_.size() + unread.size()};
  buffer_ = std::move(block.buffer);
  return true;
}

/// Gives the free space behind bytes(). Short reads share a buffer, each behind the padding of the one before, which
/// other threads may be reading.
std::span<std::byte> Window::move_to_room_for(std::size_t size) {
  constexpr std::size_t kLeastWorthwhile = 4096;
  const Bytes kept = bytes_;
  const Buffer previous = buffer_;
  std::size_t start = buffer_.owner ? kept.data() + kept.size() - buffer_.bytes.data() + BufferPool::kPadding : 0;
  if (start + std::max(size, kLeastWorthwhile) > buffer_.bytes.size()) {
    buffer_ = pool_->get(std::max(size, kBlockSize));
    start = 0;
  }
  const std::span<std::byte> region = buffer_.bytes.subspan(start);
  std::copy_n(kept.data(), kept.size(), region.data());
  bytes_ = region.first(kept.size());
  return region.subspan(kept.size());
}

}  // namespace perfmill::io
