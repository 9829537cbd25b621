#include "symbols/elf/recorded_files.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "perfmill/metadata.hpp"
#include "stream/runs.hpp"
#include "symbols/elf/elf_file.hpp"

namespace perfmill::symbols {
namespace {

std::int64_t nanoseconds_of(const auto& time) { return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec; }

/// 0 if the file system does not tell.
std::uint32_t generation_of(const std::string& path) {
  const io::File file = open_regular(path);
  std::array<std::uint32_t, 2> generation{};  // The request is declared with a long, but file systems write an int.
  return file.is_open() && ::ioctl(file.descriptor(), FS_IOC_GETVERSION, generation.data()) == 0 ? generation[0] : 0;
}

}  // namespace

bool same_inode(const FileIdentity& one, const FileIdentity& other) {
  return one.inode == other.inode &&
         (one.generation == other.generation || one.generation == 0 || other.generation == 0);
}

bool has_inode(const std::string& path, const FileIdentity& identity) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && status.st_ino == identity.inode &&
         same_inode(identity, {.inode = status.st_ino, .generation = generation_of(path)});
}

RecordedFiles::RecordedFiles(const Recording& recording) {
  const std::string& path = recording.files().front();
  struct statx status {};
  if (::statx(AT_FDCWD, path.c_str(), 0, STATX_TYPE | STATX_BTIME | STATX_MTIME, &status) != 0 ||
      !S_ISREG(status.stx_mode)) {
    // Later, the Recording belongs to the thread that reads it.
    if (recording.can_be_reread() && !recording.metadata().build_ids.empty()) read(recording);
    return;
  }
  finished_ns_ = nanoseconds_of(status.stx_mtime);
  created_ns_ = (status.stx_mask & STATX_BTIME) != 0 ? nanoseconds_of(status.stx_btime) : finished_ns_;
  if (recording.container() == Container::directory) {
    paths_ = {path.substr(0, path.rfind('/') + 1) + '.'};
  } else if (stream::has_pieces(recording)) {
    paths_.assign(recording.files().begin(), recording.files().end());
    if (struct stat last{}; ::stat(paths_.back().c_str(), &last) == 0) finished_ns_ = nanoseconds_of(last.st_mtim);
  } else {
    paths_ = {path};
  }
}

std::span<const RecordedFile> RecordedFiles::at(const std::string& path) {
  std::call_once(reading_, [this] {
    try {
      for (const std::string& piece : paths_) read(Recording::open(piece));
    } catch (const Error&) {
      paths_.clear();  // The pass that asks meets the same fault, and reports it.
    }
  });
  const auto found = by_path_.find(path);
  return found != by_path_.end() ? found->second : std::span<const RecordedFile>();
}

bool RecordedFiles::changed_meanwhile(const std::string& path) const {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return false;
  const std::int64_t changed_ns = nanoseconds_of(status.st_ctim);
  return changed_ns > created_ns_ && changed_ns < finished_ns_;
}

bool RecordedFiles::overwritten_meanwhile(const std::string& path, const FileIdentity& identity) {
  constexpr std::int64_t kClockTickNs = 10'000'000;  // File times are that coarse.
  struct statx status {};
  if (::statx(AT_FDCWD, path.c_str(), 0, STATX_BTIME | STATX_MTIME, &status) != 0) return false;
  if (nanoseconds_of(status.stx_mtime) >= finished_ns_) return false;
  const std::int64_t written_ns = nanoseconds_of(status.stx_mtime) - kClockTickNs;
  if (written_ns <= created_ns_) return false;
  const std::span<const RecordedFile> files = at(path);
  const auto file = std::ranges::find_if(files, [&](const auto& one) { return same_inode(one.identity, identity); });
  if (file == files.end() || last_time_ == 0) return false;
  if (file->first_mapped_at == 0) return true;  // It was mapped before the recording began.

  // The recording's clock is not the files'. But its last record came before it was finished, and its first one before
  // any file that the recorded programs made.
  const auto before_end = static_cast<std::uint64_t>(finished_ns_ - written_ns);
  if (last_time_ - file->first_mapped_at > before_end) return true;
  const std::int64_t born_ns = (status.stx_mask & STATX_BTIME) != 0 ? nanoseconds_of(status.stx_btime) : 0;
  return born_ns > created_ns_ && born_ns < written_ns &&
         file->first_mapped_at - first_time_ < static_cast<std::uint64_t>(written_ns - born_ns);
}

void RecordedFiles::read(const Recording& recording) {
  for (const Record& record : recording.records(Order::file)) {
    if (const std::uint64_t time = record.time().value_or(0); time != 0 && detail::is_clock_time(time)) {
      first_time_ = std::min(first_time_, time);
      last_time_ = std::max(last_time_, time);
    }
    const auto mmap = record.as<Mmap>();
    const auto identity = mmap ? mmap->file_identity() : std::nullopt;
    if (identity && identity->inode != 0 && !mmap->is_data()) add(*mmap, *identity);
  }
}

void RecordedFiles::add(const Mmap& mmap, const FileIdentity& identity) {
  constexpr std::size_t kMostAtOnePath = 1 << 10;  // More cannot make the path more doubtful.
  if (!first_) first_ = identity;
  std::vector<RecordedFile>& files = by_path_[std::string(mmap.path())];
  auto file = std::ranges::find_if(files, [&](const RecordedFile& one) { return same_inode(one.identity, identity); });
  if (file == files.end() && files.size() == kMostAtOnePath) {
    files.erase(files.begin());
    file = files.end();
  }
  if (file == files.end()) file = files.insert(file, {identity});
  if (identity.generation != 0) file->identity.generation = identity.generation;
  if (identity.major == first_->major && identity.minor == first_->minor) file->is_on_recorders_device = true;
  const std::uint64_t time = mmap.record().time().value_or(0);
  file->first_mapped_at = std::min(file->first_mapped_at, time);
  file->last_mapped_at = std::max(file->last_mapped_at, time);
  file->code_ends.insert(mmap.file_offset() + mmap.length());
}

}  // namespace perfmill::symbols
