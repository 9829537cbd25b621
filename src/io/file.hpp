#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "perfmill/bytes.hpp"

namespace perfmill::io {

/// Throws Error (io) for errno: "cannot `action` `name`: reason".
[[noreturn]] void throw_errno(std::string_view action, std::string_view name);

/// An owned descriptor. Every failure is an Error that names the file.
class File {
 public:
  File() = default;
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  /// `flags` are open(2)'s.
  static File open(const std::string& path, int flags);
  /// A file without a name, which goes away with its descriptor.
  static File temporary(const std::string& directory);

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  /// Empty unless it is a regular file.
  std::optional<std::uint64_t> size() const;

  /// Falls short only at the end of the file.
  std::size_t read_at(std::uint64_t offset, std::span<std::byte> into) const;
  void write_at(std::uint64_t offset, Bytes bytes) const;
  /// Writes one behind the other, with one system call if it can.
  void write_at(std::uint64_t offset, Bytes first, Bytes second) const;
  void write(Bytes bytes) const;
  /// Allocates disk space for later writes, if that makes them cheaper. The file's size stays.
  void reserve(std::uint64_t offset, std::uint64_t size) const;
  /// Also frees what was reserved beyond that size.
  void truncate(std::uint64_t size) const;
  /// Unlike the destructor, it reports the write errors that some file systems keep until now.
  void close();

 private:
  int descriptor_ = -1;
  std::string name_;
};

}  // namespace perfmill::io
