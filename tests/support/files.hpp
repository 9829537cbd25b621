#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfmill::test {

/// The path of a file in tests/recordings, such as "x86_64-mixed.data".
std::string recording_path(std::string_view name);
/// The names of all bundled recordings, sorted. Some are directories, and some are damaged.
std::vector<std::string> all_recordings();

std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view contents);
/// The names in a directory, hidden ones too, sorted.
std::vector<std::string> list_directory(const std::string& path);

/// The tests keep bytes in strings.
inline std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

/// A new directory that goes away with all that it holds.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + '/' + std::string(name); }
  /// Makes a file in it, and gives its path.
  std::string write(std::string_view name, std::string_view contents) const;

 private:
  std::string path_;
};

}  // namespace perfmill::test
