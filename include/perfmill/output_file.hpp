#pragma once

#include <memory>
#include <string>

#include "perfmill/output.hpp"
#include "perfmill/recording.hpp"

namespace perfmill {

/// A file for an exporter's output, which appears whole or not at all. Standard output (`-`), a pipe or a device is
/// written directly.
class OutputFile {
 public:
  /// Throws Error (exists) for a file that may not be replaced, and (invalid_argument) for one that is part of
  /// a source.
  OutputFile(const std::string& path, bool replace, const Recording& source, const Recording* second_source = nullptr);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// It lives as long as this does, and does not buffer.
  Output output() const;
  /// Without this, no file appears.
  void finish();

 private:
  struct Target;
  std::unique_ptr<Target> target_;
};

}  // namespace perfmill
