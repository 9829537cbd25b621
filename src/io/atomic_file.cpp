#include "io/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "io/cancel.hpp"

namespace perfmill::io {
namespace {

namespace fs = std::filesystem;

Error exists(const std::string& path) { return {ErrorCode::exists, path + " exists already; -f replaces it"}; }

std::string directory_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

std::string draft_stem(const std::string& target) { return directory_of(target) + "/.perfmill-file-"; }

std::string proc_path(const File& file) { return "/proc/self/fd/" + std::to_string(file.descriptor()); }

}  // namespace

File open_stream(const std::string& target) {
  if (target == kStandardOutput) {
    File stream(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "standard output");
    if (!stream.is_open()) throw_errno("write", stream.name());
    return stream;
  }
  struct stat status {};
  const bool is_stream = ::stat(target.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
  return is_stream ? File::open(target, O_WRONLY | O_NOCTTY) : File();
}

AtomicFile::AtomicFile(const std::string& target, bool replace, const std::string& temp_directory)
    : target_(target), replace_(replace), stream_(open_stream(target)) {
  if (target.empty()) throw Error(ErrorCode::invalid_argument, "the output file's name is empty");
  if (struct stat status{}; !stream_.is_open() && ::lstat(target.c_str(), &status) == 0) {
    if (!replace) throw exists(target);
    std::error_code dangling;  // A link stays, and leads to the new file.
    if (const fs::path real = fs::canonical(target, dangling); !dangling) target_ = real;
  }
  if (stream_.is_open()) {
    draft_ = File::temporary(temp_directory);
  } else {
    create_draft();
  }
}

AtomicFile::~AtomicFile() {
  if (!draft_path_.empty()) ::unlink(draft_path_.c_str());
}

/// Without a name if possible, so that not even a killed process leaves anything. Like perf's files, it is private.
void AtomicFile::create_draft() {
  draft_ = File(::open(directory_of(target_).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600), target_);
  if (draft_.is_open() && ::access(proc_path(draft_).c_str(), F_OK) == 0) return;
  std::string path = draft_stem(target_) + "XXXXXX";
  const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw_errno("create", target_);
  draft_ = File(descriptor, target_);
  draft_path_ = path;
}

void AtomicFile::publish(const std::atomic<bool>* cancel) {
  throw_if_cancelled(cancel);
  if (stream_.is_open()) return copy_draft(cancel);
  name_draft();
  draft_.close();
  rename_draft();
}

void AtomicFile::name_draft() {
  for (unsigned attempt = 0; draft_path_.empty(); ++attempt) {
    const std::string path = draft_stem(target_) + std::to_string(::getpid()) + "-" + std::to_string(attempt);
    if (::linkat(AT_FDCWD, proc_path(draft_).c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0) {
      draft_path_ = path;
    } else if (errno != EEXIST) {
      throw_errno("create", target_);
    }
  }
}

void AtomicFile::rename_draft() {
  const char* const from = draft_path_.c_str();
  if (::renameat2(AT_FDCWD, from, AT_FDCWD, target_.c_str(), replace_ ? 0 : RENAME_NOREPLACE) != 0) {
    const bool lacks_flag = errno == EINVAL || errno == ENOSYS;
    if (errno == EEXIST || (lacks_flag && !replace_ && ::access(target_.c_str(), F_OK) == 0)) throw exists(target_);
    if (!lacks_flag || ::rename(from, target_.c_str()) != 0) throw_errno("create", target_);
  }
  draft_path_.clear();
}

void AtomicFile::copy_draft(const std::atomic<bool>* cancel) {
  std::vector<std::byte> block(128 << 10);
  for (std::uint64_t offset = 0; const std::size_t size = draft_.read_at(offset, block);) {
    // One call at a time, as a signal must end the wait for a pipe that nobody reads.
    const ssize_t put = ::write(stream_.descriptor(), block.data(), size);
    throw_if_cancelled(cancel);
    if (put < 0 && errno != EINTR) throw_errno("write", stream_.name());
    if (put > 0) offset += static_cast<std::uint64_t>(put);
  }
  stream_.close();
}

}  // namespace perfmill::io
