#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/file.hpp"

namespace perfmill::io {

/// Keeps few of many files open, as there can be more CPUs than a process may have descriptors.
class FileCache {
 public:
  /// `flags` are open(2)'s, for each time that a file is opened again.
  explicit FileCache(int flags);

  /// Gives the number by which get() knows the file.
  std::size_t add(std::string path);
  /// Valid until the next call.
  const File& get(std::size_t number);
  void close_all();

 private:
  struct Entry {
    std::string path;
    File file;
  };

  int flags_;
  std::size_t capacity_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> open_;
  std::size_t next_victim_ = 0;
};

}  // namespace perfmill::io
