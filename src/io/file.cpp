#include "io/file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "perfmill/error.hpp"

namespace perfmill::io {

void throw_errno(std::string_view action, std::string_view name) {
  const std::string reason = std::generic_category().message(errno);
  throw Error(ErrorCode::io, "cannot " + std::string(action) + " " + std::string(name) + ": " + reason);
}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (is_open()) ::close(descriptor_);
}

File File::open(const std::string& path, int flags) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) throw_errno((flags & O_CREAT) != 0 ? "create" : "open", path);
  return {descriptor, path};
}

File File::temporary(const std::string& directory) {
  const std::string name = "a temporary file in " + directory;
  int descriptor = ::open(directory.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0) {  // Not every file system has O_TMPFILE.
    std::string path = directory + "/perfmill-XXXXXX";
    descriptor = ::mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) throw_errno("create", name);
    ::unlink(path.c_str());
  }
  return {descriptor, name};
}

std::optional<std::uint64_t> File::size() const {
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0) throw_errno("examine", name_);
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

std::size_t File::read_at(std::uint64_t offset, std::span<std::byte> into) const {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t got = ::pread(descriptor_, &into[done], into.size() - done, static_cast<off_t>(offset + done));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw_errno("read", name_);
    if (got > 0) done += static_cast<std::size_t>(got);
  }
  return done;
}

void File::write_at(std::uint64_t offset, Bytes bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t put = ::pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (put < 0 && errno != EINTR) throw_errno("write", name_);
    if (put > 0) done += static_cast<std::size_t>(put);
  }
}

void File::write_at(std::uint64_t offset, Bytes first, Bytes second) const {
  const std::array<iovec, 2> parts{iovec{const_cast<std::byte*>(first.data()), first.size()},
                                   iovec{const_cast<std::byte*>(second.data()), second.size()}};
  // After a short write or a failure, plain writes go on or tell the cause.
  const ssize_t result = ::pwritev(descriptor_, parts.data(), parts.size(), static_cast<off_t>(offset));
  const auto done = static_cast<std::size_t>(std::max<ssize_t>(result, 0));
  const std::size_t of_first = std::min(done, first.size());
  write_at(offset + of_first, first.subspan(of_first));
  write_at(offset + first.size() + (done - of_first), second.subspan(done - of_first));
}

void File::write(Bytes bytes) const {
  while (!bytes.empty()) {
    const ssize_t put = ::write(descriptor_, bytes.data(), bytes.size());
    if (put < 0 && errno != EINTR) throw_errno("write", name_);
    if (put > 0) bytes = bytes.subspan(static_cast<std::size_t>(put));
  }
}

void File::reserve(std::uint64_t offset, std::uint64_t size) const {
  // ext4 otherwise accounts for each block as it is written. Others gain nothing, and Btrfs would stop compressing.
  struct statfs system {};
  if (::fstatfs(descriptor_, &system) != 0 || system.f_type != EXT4_SUPER_MAGIC) return;
  // On a disk that is nearly full, room that one file does not use could be missed by another.
  constexpr std::uint64_t kLeastFree = std::uint64_t{4} << 30;
  if (system.f_bavail * static_cast<std::uint64_t>(system.f_bsize) < kLeastFree) return;
  ::fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset), static_cast<off_t>(size));
}

void File::truncate(std::uint64_t size) const {
  if (::ftruncate(descriptor_, static_cast<off_t>(size)) != 0) throw_errno("write", name_);
}

void File::close() {
  if (is_open() && ::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) throw_errno("write", name_);
}

}  // namespace perfmill::io
