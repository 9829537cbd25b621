#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace perfmill::stream {

/// Finds the recordings that were met before. Only files of equal sizes are read.
class Duplicates {
 public:
  /// The earlier path of the same file, if there is one. It opens nothing, so a FIFO is not waited for twice.
  std::optional<std::string> by_identity(const std::string& path);
  /// The earlier path whose `files` have the same bytes. Those with another `kind` are known to differ.
  std::optional<std::string> by_content(const std::string& path, std::span<const std::string> files,
                                        const std::string& kind);

 private:
  struct Known {
    std::string path;
    std::vector<std::string> files;
  };
  struct Alike {
    std::optional<Known> unread;  ///< The first, as long as it is the only one.
    std::multimap<std::size_t, Known> by_hash;
  };

  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> by_inode_;
  std::map<std::pair<std::vector<std::uintmax_t>, std::string>, Alike> by_sizes_and_kind_;
};

}  // namespace perfmill::stream
