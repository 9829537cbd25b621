#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace perfmill::symbols {

/// A private, writable mapping of a whole file. Reading past the end of a file that has shrunk raises SIGBUS; here the
/// whole mapping then turns into zeros instead. Any other SIGBUS goes to the handler that the process had before.
class MappedFile {
 public:
  /// Null if the file cannot be mapped; errno tells why.
  static std::unique_ptr<MappedFile> map(int descriptor, std::size_t size);

  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::span<std::byte> bytes() const { return bytes_; }
  bool has_turned_to_zeros() const;

  struct Guard;

 private:
  explicit MappedFile(std::span<std::byte> bytes);

  std::span<std::byte> bytes_;
  Guard* guard_;
};

}  // namespace perfmill::symbols
