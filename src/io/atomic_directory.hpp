#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/file.hpp"

namespace perfmill::io {

/// A directory that is built under a hidden name and then takes its place in one step. Unless that happens, the
/// destructor removes it; what a killed process has left is removed by the next one that builds beside it.
///
/// Some directories cannot be swapped: a mount point, the working directory, or one in a read-only parent. There the
/// contents are moved in instead, and readers are kept from a mixture by a keystone, which goes first and comes last.
class AtomicDirectory {
 public:
  /// Gets the path of an entry that the target already has, and throws if it may not be removed.
  using RemovalCheck = std::function<void(const std::string& entry)>;

  /// `keystone` names the file without which the contents mean nothing. It is empty if each file stands alone.
  AtomicDirectory(const std::string& target, std::string keystone, RemovalCheck check_removal);
  AtomicDirectory(const AtomicDirectory&) = delete;
  AtomicDirectory& operator=(const AtomicDirectory&) = delete;
  ~AtomicDirectory();

  /// Where to build.
  const std::string& path() const { return draft_.name(); }
  void publish();

 private:
  std::vector<std::string> removable_entries() const;
  void make_parents(const std::string& directory);
  void swap_in();
  void move_contents_in(const std::vector<std::string>& old_entries);
  void clean_up() noexcept;

  std::string target_;
  std::string keystone_;
  RemovalCheck check_removal_;
  bool in_place_ = false;
  std::vector<std::string> made_parents_;  ///< Innermost first.
  File draft_;                             ///< Locked, which tells others that its builder is alive.
};

}  // namespace perfmill::io
