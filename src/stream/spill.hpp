#pragma once

#include <map>
#include <string>
#include <vector>

#include "format/framing/record_stream.hpp"
#include "io/file.hpp"

namespace perfmill::stream {

/// A temporary file for framed records that must wait outside memory. Its room is used again, so that an endless stream
/// does not fill the disk.
class Spill {
 public:
  Spill(std::string directory, io::BufferPool& buffers) : directory_(std::move(directory)), buffers_(buffers) {}

  format::Extent put(std::span<const Record> records);
  /// Each extent can be taken once.
  void take(const format::Extent& extent, format::Chunk& chunk);

 private:
  std::uint64_t take_slot(std::uint64_t size);

  std::string directory_;
  io::BufferPool& buffers_;
  io::File file_;
  std::uint64_t end_ = 0;
  std::map<std::uint64_t, std::vector<std::uint64_t>> free_slots_;  ///< Their offsets, by size.
  std::vector<std::byte> block_;
};

}  // namespace perfmill::stream
