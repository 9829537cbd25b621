#pragma once

#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "perfmill/kernel_records.hpp"
#include "perfmill/recording.hpp"

namespace perfmill::symbols {

/// Devices are of no account: each container of one image has the same inodes on an overlay device of its own.
bool same_inode(const FileIdentity& one, const FileIdentity& other);

/// Whether the file at `path` has that inode. A file that replaces another often gets its number, but not its
/// generation.
bool has_inode(const std::string& path, const FileIdentity& identity);

/// One of the files that were mapped under a path.
struct RecordedFile {
  FileIdentity identity;
  bool is_on_recorders_device = false;  ///< That of the recording's first file, which is hardly a container's.
  std::uint64_t first_mapped_at = ~std::uint64_t{0};  ///< By the recording's clock.
  std::uint64_t last_mapped_at = 0;
  std::set<std::uint64_t> code_ends;  ///< The file offsets at which its executable mappings end.
};

/// Which files a recording has under each path. perf lists build ids by path alone, from the files that it finds when
/// it ends, so this tells whether a listed id can be trusted. Several threads ask at once.
class RecordedFiles {
 public:
  explicit RecordedFiles(const Recording& recording);

  /// The first call takes a pass over the recording.
  std::span<const RecordedFile> at(const std::string& path);
  /// Whether the file got its place or contents while the recording was being written.
  bool changed_meanwhile(const std::string& path) const;
  /// Whether the file, which has that inode, was certainly written to between its first mapping and the recording's
  /// end.
  bool overwritten_meanwhile(const std::string& path, const FileIdentity& identity);

 private:
  void read(const Recording& recording);
  void add(const Mmap& mmap, const FileIdentity& identity);

  std::vector<std::string> paths_;  ///< Of its pieces; none if the recording cannot be opened again.
  std::int64_t created_ns_ = 0;
  std::int64_t finished_ns_ = 0;
  std::once_flag reading_;
  std::uint64_t first_time_ = ~std::uint64_t{0};
  std::uint64_t last_time_ = 0;
  std::optional<FileIdentity> first_;
  std::map<std::string, std::vector<RecordedFile>, std::less<>> by_path_;
};

}  // namespace perfmill::symbols
