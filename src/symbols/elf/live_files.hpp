#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "symbols/image.hpp"

namespace perfmill::symbols {

/// The kernel adds ` (deleted)` to the path of a file that is no longer there.
std::string_view without_deleted_mark(std::string_view path);

/// The code that this machine's processes have mapped. /proc has those files, even if they are deleted or in a
/// container. Several threads ask at once.
class LiveFiles {
 public:
  /// The paths in /proc of the files with the binary's inode; or, if none was recorded, with its path.
  std::vector<std::string> paths_of(const Binary& binary, const Environment& environment);

 private:
  struct Code {
    std::int32_t pid = 0;
    std::string range;  ///< As in `map_files`.
    FileIdentity identity;
    std::string path;
  };

  static void add_code_of(std::int32_t pid, std::vector<Code>& code);
  const std::vector<Code>& all_code();

  std::once_flag listing_;
  std::vector<Code> all_code_;
};

}  // namespace perfmill::symbols
