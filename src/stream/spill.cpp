#include "stream/spill.hpp"

#include <utility>

namespace perfmill::stream {
namespace {

/// Few sizes of slots, so that free ones are soon used again.
std::uint64_t slot_size(std::uint64_t block_size) {
  constexpr std::uint64_t kUnit = 4096;
  return (block_size + kUnit - 1) / kUnit * kUnit;
}

}  // namespace

// A block is the records' frames, then their bytes. Only this process reads it, so pointers to layouts stay good.

format::Extent Spill::put(std::span<const Record> records) {
  if (!file_.is_open()) file_ = io::File::temporary(directory_);
  const Bytes frames = std::as_bytes(records);
  block_.assign(frames.begin(), frames.end());
  for (const Record& record : records) block_.insert(block_.end(), record.bytes().begin(), record.bytes().end());
  const std::uint64_t offset = take_slot(slot_size(block_.size()));
  file_.write_at(offset, block_);
  return {.offset = offset,
          .size = block_.size() - frames.size(),
          .piece_count = static_cast<std::uint32_t>(records.size())};
}

std::uint64_t Spill::take_slot(std::uint64_t size) {
  std::vector<std::uint64_t>& free = free_slots_[size];
  if (free.empty()) return std::exchange(end_, end_ + size);
  const std::uint64_t offset = free.back();
  free.pop_back();
  return offset;
}

void Spill::take(const format::Extent& extent, format::Chunk& chunk) {
  chunk.records.resize(extent.piece_count);
  const std::span<std::byte> frames = std::as_writable_bytes(std::span(chunk.records));
  const io::Buffer buffer = buffers_.get(extent.size);
  if (file_.read_at(extent.offset, frames) != frames.size() ||
      file_.read_at(extent.offset + frames.size(), buffer.bytes.first(extent.size)) != extent.size) {
    throw Error(ErrorCode::io, "cannot read back " + file_.name());
  }
  chunk.owner = buffer.owner;
  const std::byte* data = buffer.bytes.data();
  for (Record& record : chunk.records) {
    frame_of(record).data = data;
    data += frame_of(record).size;
  }
  free_slots_[slot_size(frames.size() + extent.size)].push_back(extent.offset);
}

}  // namespace perfmill::stream
