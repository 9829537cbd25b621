#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/file_cache.hpp"

namespace perfmill::ctf {

/// The files of a trace. However many they are, they take few descriptors and little memory. Small appends are
/// gathered; large ones are written as they come.
class OutputFiles {
 public:
  explicit OutputFiles(std::string directory);

  /// Gives the number by which the other methods know the file.
  std::size_t create(const std::string& name);
  std::uint64_t size(std::size_t file) const { return tails_[file].offset + tails_[file].bytes.size(); }
  std::uint64_t total_size() const;

  void append(std::size_t file, Bytes bytes);
  /// Overwrites what one earlier append() of less than 16 KiB has written. A larger one may have been split.
  void patch(std::size_t file, std::uint64_t offset, Bytes bytes);
  /// Gives the bytes from `offset` on, and makes the next append() go there. At least as many must then be appended.
  std::vector<std::byte> take_back(std::size_t file, std::uint64_t offset);
  void close();

 private:
  /// The end of a file, as far as it is not written yet.
  struct Tail {
    std::uint64_t offset = 0;
    std::vector<std::byte> bytes;
    std::uint64_t reserved_end = 0;
  };

  /// Writes the tail, and `more` behind it.
  void flush(std::size_t file, Bytes more = {});
  void flush_all();

  std::string directory_;
  io::FileCache files_;
  std::vector<Tail> tails_;
  std::size_t gathered_ = 0;
};

}  // namespace perfmill::ctf
