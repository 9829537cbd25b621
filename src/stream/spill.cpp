#include "stream/spill.hpp"

namespace perfmill::stream {

// A block is the records' frames, then their bytes. Only this process reads it, so pointers to layouts stay good.

format::Extent Spill::put(std::span<const Record> records) {
  if (!file_.is_open()) file_ = io::File::temporary(directory_);
  const Bytes frames = std::as_bytes(records);
  block_.assign(frames.begin(), frames.end());
  for (const Record& record : records) block_.insert(block_.end(), record.bytes().begin(), record.bytes().end());
  file_.write_at(end_, block_);
  const format::Extent extent{
      .offset = end_, .size = block_.size() - frames.size(), .piece_count = static_cast<std::uint32_t>(records.size())};
  end_ += block_.size();
  ++extents_held_;
  return extent;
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
    record.frame().data = data;
    data += record.frame().size;
  }
  if (--extents_held_ == 0) end_ = 0;  // So that an endless stream does not fill the disk.
}

}  // namespace perfmill::stream
