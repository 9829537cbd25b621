#include "io/atomic_directory.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "perfmill/error.hpp"

namespace perfmill::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDraftPrefix = ".perfmill-draft-";

bool is_draft(const fs::path& path) { return path.filename().native().starts_with(kDraftPrefix); }

void check(const std::error_code& error, std::string_view action, const std::string& name) {
  if (!error) return;
  errno = error.value();
  throw_errno(action, name);
}

std::vector<std::string> list(const std::string& directory, std::error_code& error) {
  std::vector<std::string> entries;
  for (fs::directory_iterator entry(directory, error), end; !error && entry != end; entry.increment(error)) {
    entries.push_back(entry->path());
  }
  return entries;
}

void discard(const std::string& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

void move(const std::string& from, const std::string& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) throw_errno("replace", to);
}

/// An absolute path without links, dots or a trailing slash.
std::string resolve(const std::string& target) {
  if (target.empty()) throw Error(ErrorCode::invalid_argument, "the output directory's name is empty");
  std::error_code error;
  fs::path path = fs::absolute(target, error);
  if (!error) path = fs::weakly_canonical(path, error);
  check(error, "create", target);
  return path.has_filename() ? path : path.parent_path();
}

bool is_mount_point(const fs::path& path) {
  struct statx own {};
  struct statx parent {};
  if (::statx(AT_FDCWD, path.c_str(), 0, 0, &own) != 0) return false;
  if (::statx(AT_FDCWD, path.parent_path().c_str(), 0, 0, &parent) != 0) return false;
  return (own.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0 || own.stx_dev_major != parent.stx_dev_major ||
         own.stx_dev_minor != parent.stx_dev_minor;
}

bool must_stay_in_place(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return false;
  std::error_code ignored;
  return status.st_uid != ::geteuid() || is_mount_point(path) || fs::equivalent(path, ".", ignored) ||
         ::access(path.parent_path().c_str(), W_OK) != 0;
}

File open_directory(const std::string& path) {
  return {::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), path};
}

void sweep_dead_drafts(const std::string& directory) {
  std::error_code ignored;
  for (const std::string& entry : list(directory, ignored)) {
    if (!is_draft(entry)) continue;
    const File draft = open_directory(entry);
    struct stat status {};
    if (!draft.is_open() || ::fstat(draft.descriptor(), &status) != 0 || status.st_uid != ::geteuid()) continue;
    if (::flock(draft.descriptor(), LOCK_EX | LOCK_NB) == 0) discard(entry);
  }
}

/// False if another process has taken the new directory for a dead one. A file system without locks sweeps nothing.
bool claim(const File& draft) {
  if (::flock(draft.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
  return ::access(draft.name().c_str(), F_OK) == 0;
}

File make_draft(const std::string& directory, const std::string& target) {
  const std::string stem = directory + "/" + std::string(kDraftPrefix) + std::to_string(::getpid()) + "-";
  for (unsigned attempt = 0;; ++attempt) {
    const std::string path = stem + std::to_string(attempt);
    if (::mkdir(path.c_str(), 0777) != 0) {
      if (errno == EEXIST) continue;
      throw_errno("create", target);
    }
    File draft = open_directory(path);
    if (draft.is_open() && claim(draft)) return draft;
    if (!draft.is_open() && errno != ENOENT) {
      const std::error_code error(errno, std::generic_category());
      ::rmdir(path.c_str());
      check(error, "create", target);
    }
  }
}

}  // namespace

AtomicDirectory::AtomicDirectory(const std::string& target, std::string keystone, RemovalCheck check_removal)
    : target_(resolve(target)), keystone_(std::move(keystone)), check_removal_(std::move(check_removal)) {
  removable_entries();  // Refuse before any work is done.
  in_place_ = must_stay_in_place(target_);
  const std::string site = in_place_ ? target_ : fs::path(target_).parent_path().native();
  try {
    make_parents(site);
    sweep_dead_drafts(site);
    draft_ = make_draft(site, target_);
  } catch (...) {
    clean_up();
    throw;
  }
}

AtomicDirectory::~AtomicDirectory() { clean_up(); }

void AtomicDirectory::publish() {
  std::vector<std::string> old_entries;
  try {
    old_entries = removable_entries();
  } catch (const Error& error) {
    // Something has come in the way meanwhile. What was built may be of a pipe, and so the only copy.
    const fs::path aside = fs::path(path()).replace_filename(fs::path(target_).filename()) +=
        ".new-" + std::to_string(::getpid());
    if (::rename(path().c_str(), aside.c_str()) != 0) throw;
    draft_ = File();
    throw Error(error.code(), error.what() + ("; the whole output is in " + aside.string() + " instead"));
  }
  if (in_place_) {
    move_contents_in(old_entries);
  } else {
    swap_in();
  }
  made_parents_.clear();
}

std::vector<std::string> AtomicDirectory::removable_entries() const {
  std::error_code error;
  const fs::file_status status = fs::symlink_status(target_, error);
  if (!fs::exists(status)) return {};
  if (!fs::is_directory(status)) throw Error(ErrorCode::exists, target_ + " exists and is not a directory");
  std::vector<std::string> entries = list(target_, error);
  check(error, "read", target_);
  std::erase_if(entries, is_draft);
  for (const std::string& entry : entries) check_removal_(entry);
  return entries;
}

void AtomicDirectory::make_parents(const std::string& directory) {
  if (::access(directory.c_str(), F_OK) == 0 || errno != ENOENT) return;
  make_parents(fs::path(directory).parent_path());
  if (::mkdir(directory.c_str(), 0777) == 0) {
    made_parents_.insert(made_parents_.begin(), directory);
  } else if (errno != EEXIST) {
    throw_errno("create", directory);
  }
}

/// Leaves the old contents, if any, under the draft's name.
void AtomicDirectory::swap_in() {
  struct stat old {};
  if (::stat(target_.c_str(), &old) == 0 && ::fchmod(draft_.descriptor(), old.st_mode & 07777U) != 0) {
    if (errno != EPERM && errno != ENOTSUP) throw_errno("replace", target_);  // Not every file system has modes.
  }
  if (::rename(path().c_str(), target_.c_str()) == 0) {
    draft_ = File();
    return;
  }
  if (::renameat2(AT_FDCWD, path().c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) == 0) return;
  if (errno != EINVAL && errno != ENOSYS && errno != EXDEV) throw_errno("create", target_);
  move_contents_in(removable_entries());  // NFS cannot exchange, nor overlayfs move a directory of a lower layer.
}

void AtomicDirectory::move_contents_in(const std::vector<std::string>& old_entries) {
  std::error_code error;
  const std::vector<std::string> entries = list(path(), error);
  check(error, "read", path());
  if (!keystone_.empty()) fs::remove(target_ + "/" + keystone_, error);
  check(error, "replace", target_);
  for (const std::string& entry : old_entries) {
    fs::remove_all(entry, error);
    check(error, "remove", entry);
  }
  for (const fs::path entry : entries) {
    if (entry.filename() != keystone_) move(entry, target_ / entry.filename());
  }
  if (!keystone_.empty()) move(path() + "/" + keystone_, target_ + "/" + keystone_);
}

void AtomicDirectory::clean_up() noexcept {
  if (draft_.is_open()) discard(path());
  for (const std::string& parent : made_parents_) ::rmdir(parent.c_str());
}

}  // namespace perfmill::io
