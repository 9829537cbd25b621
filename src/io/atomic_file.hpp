#pragma once

#include <atomic>
#include <string>

#include "io/file.hpp"

namespace perfmill::io {

inline constexpr std::string_view kStandardOutput = "-";

/// Opens the target if it is standard output, a pipe or a device.
File open_stream(const std::string& target);

/// A file that is built out of sight and then takes its name in one step. Standard output, a pipe or a device cannot
/// be replaced like that, and gets a copy of the finished file.
class AtomicFile {
 public:
  /// Throws Error (exists) if the target is a file and may not be replaced.
  AtomicFile(const std::string& target, bool replace, const std::string& temp_directory);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  const File& draft() const { return draft_; }
  void publish(const std::atomic<bool>* cancel);

 private:
  void create_draft();
  void name_draft();
  void rename_draft();
  void copy_draft(const std::atomic<bool>* cancel);

  std::string target_;
  bool replace_;
  File draft_;
  std::string draft_path_;  ///< Empty while the draft has no name.
  File stream_;             ///< The target, if it gets a copy.
};

}  // namespace perfmill::io
