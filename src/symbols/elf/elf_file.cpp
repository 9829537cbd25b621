#include "symbols/elf/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <system_error>
#include <utility>

#include "perfmill/error.hpp"

namespace perfmill::symbols {
namespace {

constexpr std::byte kCanary{0xca};

bool start_libelf() {
  static const bool is_ready = elf_version(EV_CURRENT) != EV_NONE;
  return is_ready;
}

}  // namespace

io::File open_regular(const std::string& path) {
  // Merely opening a device can have effects, so look first; and look again, as the path may have changed since.
  struct stat status {};
  errno = 0;
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  io::File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY), path);
  if (!file.is_open() || ::fstat(file.descriptor(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return file;
}

bool same_build_id(Bytes recorded, Bytes found) {
  constexpr std::size_t kMostRecorded = 20;  // A longer id is cut to this.
  if (recorded.size() == kMostRecorded && found.size() > kMostRecorded) found = found.first(kMostRecorded);
  if (found.empty() || found.size() > recorded.size()) return false;
  return std::ranges::equal(recorded.first(found.size()), found) &&
         std::ranges::all_of(recorded.subspan(found.size()), [](std::byte pad) { return pad == std::byte{0}; });
}

Bytes ElfSection::bytes() const {
  const Elf_Data* data = elf_rawdata(handle, nullptr);
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const std::byte*>(data->d_buf), data->d_size};
}

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path, OpenFailure* failure) {
  using enum OpenFailure::Kind;
  const auto fail = [&](OpenFailure::Kind kind, std::string predicate) {
    if (failure != nullptr) *failure = {kind, std::move(predicate)};
    return nullptr;
  };
  const auto fail_by_errno = [&] {
    return fail(unreadable, "cannot be read: " + std::generic_category().message(errno));
  };
  const io::File file = open_regular(path);
  struct stat status {};
  if (!file.is_open() || ::fstat(file.descriptor(), &status) != 0) {
    return errno == 0 || errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG ? fail(absent, "")
                                                                                      : fail_by_errno();
  }
  std::string magic(SELFMAG, ' ');
  if (::pread(file.descriptor(), magic.data(), magic.size(), 0) < 0) return fail_by_errno();
  if (status.st_size == 0) return fail(unreadable, "is empty");
  if (magic != ELFMAG || !start_libelf()) return fail(not_elf, "is not an ELF file");

  std::unique_ptr<ElfFile> result(new ElfFile);
  result->path_ = path;
  result->inode_ = status.st_ino;
  result->device_ = status.st_dev;
  result->modified_at_ = status.st_mtim.tv_sec;
  result->modified_nanoseconds_ = status.st_mtim.tv_nsec;
  const auto size = static_cast<std::size_t>(status.st_size);
  result->mapped_ = MappedFile::map(file.descriptor(), size);
  if (result->mapped_) result->canary_ = MappedFile::map(file.descriptor(), 1);
  if (result->canary_) result->canary_->bytes()[0] = kCanary;
  if (!result->mapped_) {
    if (errno != ENODEV) return fail_by_errno();
    // Some file systems cannot map.
    result->memory_.resize(size);
    try {
      result->memory_.resize(file.read_at(0, result->memory_));
    } catch (const Error& error) {
      return fail(unreadable, std::string("cannot be read: ") + error.what());
    }
  }
  const std::span<std::byte> bytes = result->mapped_ ? result->mapped_->bytes() : result->memory_;
  result->elf_ = elf_memory(reinterpret_cast<char*>(bytes.data()), bytes.size());
  const bool has_headers = result->read_headers();
  if (result->has_changed()) return fail(unreadable, "was changed while it was read");
  if (result->is_cut()) return fail(unreadable, "is cut short, after " + std::to_string(size) + " bytes");
  if (!has_headers) return fail(unreadable, "has a damaged ELF header");
  return result;
}

std::unique_ptr<ElfFile> ElfFile::from_memory(std::vector<std::byte> bytes) {
  if (!start_libelf()) return nullptr;
  std::unique_ptr<ElfFile> result(new ElfFile);
  result->memory_ = std::move(bytes);
  result->elf_ = elf_memory(reinterpret_cast<char*>(result->memory_.data()), result->memory_.size());
  return result->read_headers() ? std::move(result) : nullptr;
}

std::unique_ptr<ElfFile> ElfFile::reopen() const {
  if (path_.empty()) return from_memory(memory_);
  std::unique_ptr<ElfFile> file = open(path_);
  if (has_changed() || !file || file->inode_ != inode_ || file->device_ != device_) return nullptr;
  file->was_found_changed_ = was_found_changed_;
  return file;
}

bool ElfFile::has_changed() const {
  if (path_.empty() || was_found_changed()) return was_found_changed();
  // Truncation, with which `cp` and the shell begin, takes even the private copies of a file's pages away.
  if (canary_ && *static_cast<const volatile std::byte*>(canary_->bytes().data()) != kCanary)
    return *was_found_changed_ = true;
  // Only stat() sees any other write. That is slow, and a file's time is no finer than this clock.
  timespec tick{};
  ::clock_gettime(CLOCK_MONOTONIC_COARSE, &tick);
  const std::int64_t tick_ns = std::int64_t{tick.tv_sec} * 1'000'000'000 + tick.tv_nsec;
  if (canary_ && checked_at_ns_.load(std::memory_order_relaxed) == tick_ns && !mapped_->has_turned_to_zeros())
    return false;
  checked_at_ns_.store(tick_ns, std::memory_order_relaxed);
  // Another file that took its name does no harm. A write sets the time before it changes any byte.
  struct stat now {};
  const bool is_there = ::stat(path_.c_str(), &now) == 0 && now.st_ino == inode_ && now.st_dev == device_;
  const std::size_t size = mapped_ ? mapped_->bytes().size() : memory_.size();
  const bool is_written =
      is_there && (now.st_mtim.tv_sec != modified_at_ || now.st_mtim.tv_nsec != modified_nanoseconds_ ||
                   std::cmp_not_equal(now.st_size, size));
  if (is_written || (mapped_ && mapped_->has_turned_to_zeros())) *was_found_changed_ = true;
  return was_found_changed();
}

/// The section headers nearly always come last. The segments of a debug file may be those of its binary.
bool ElfFile::is_cut() const {
  const Bytes whole = mapped_ ? mapped_->bytes() : Bytes(memory_);
  const auto is_beyond = [&](std::uint64_t offset, std::uint64_t size) {
    return size != 0 && (offset > whole.size() || size > whole.size() - offset);
  };
  GElf_Ehdr header;
  if (gelf_getehdr(elf_, &header) == nullptr) return whole.size() < sizeof header;
  if (is_beyond(header.e_shoff, std::uint64_t{header.e_shnum} * header.e_shentsize)) return true;
  if (sections_.empty()) {
    return std::ranges::any_of(segments_,
                               [&](const ElfSegment& each) { return is_beyond(each.file_offset, each.file_size); });
  }
  return std::ranges::any_of(sections_, [&](const ElfSection& each) {
    return each.type != SHT_NOBITS && each.type != SHT_NULL && is_beyond(each.file_offset, each.size);
  });
}

ElfFile::~ElfFile() { elf_end(elf_); }

bool ElfFile::read_headers() {
  GElf_Ehdr header;
  if (gelf_getehdr(elf_, &header) == nullptr) return false;
  machine_ = header.e_machine;
  is_64_bit_ = header.e_ident[EI_CLASS] == ELFCLASS64;
  is_swapped_ = (header.e_ident[EI_DATA] == ELFDATA2MSB) != (std::endian::native == std::endian::big);
  read_segments();
  read_sections();

  const void* id = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf_, &id);
  if (size > 0) build_id_.assign(static_cast<const std::byte*>(id), static_cast<const std::byte*>(id) + size);
  return true;
}

void ElfFile::read_segments() {
  GElf_Phdr header;
  for (int index = 0; gelf_getphdr(elf_, index, &header) != nullptr; ++index) {
    if (header.p_type != PT_LOAD) continue;
    segments_.push_back(
        {header.p_vaddr, header.p_offset, header.p_filesz, header.p_memsz, (header.p_flags & PF_X) != 0});
  }
}

void ElfFile::read_sections() {
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf_, &names) != 0) return;
  GElf_Shdr header;
  while (Elf_Scn* handle = elf_getscn(elf_, sections_.size())) {
    if (gelf_getshdr(handle, &header) == nullptr) return;
    const char* name = elf_strptr(elf_, names, header.sh_name);
    sections_.push_back({handle, name != nullptr ? name : "", header.sh_type, header.sh_link, header.sh_flags,
                         header.sh_addr, header.sh_offset, header.sh_size, header.sh_entsize});
  }
}

Bytes ElfFile::bytes() const {
  std::size_t size = 0;
  const char* start = elf_rawfile(elf_, &size);
  return {reinterpret_cast<const std::byte*>(start), size};
}

void ElfFile::release(std::uint64_t offset, std::uint64_t size) const {
  static const auto page = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  const std::uint64_t first = (offset + page - 1) / page * page;
  const std::uint64_t end = (offset + size) / page * page;
  if (mapped_ && first < end && end <= mapped_->bytes().size())
    ::madvise(mapped_->bytes().data() + first, end - first, MADV_DONTNEED);
}

std::optional<std::uint64_t> ElfFile::address_at(std::uint64_t file_offset) const {
  // The second round finds the start of .bss, which shares the last page that is mapped from the file.
  for (const auto size : {&ElfSegment::file_size, &ElfSegment::memory_size}) {
    for (const ElfSegment& segment : segments_) {
      const std::uint64_t distance = file_offset - segment.file_offset;
      if (file_offset >= segment.file_offset && distance < segment.*size) return segment.address + distance;
    }
  }
  // The rest of the last segment's last page is mapped with it.
  if (segments_.empty() || file_offset < segments_.back().file_offset) return std::nullopt;
  constexpr std::uint64_t kPageSize = 4096;
  const ElfSegment& last = segments_.back();
  if (file_offset / kPageSize != (last.file_offset + last.memory_size - 1) / kPageSize) return std::nullopt;
  return last.address + (file_offset - last.file_offset);
}

const ElfSection* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &ElfSection::name);
  return found != sections_.end() && found->type != SHT_NOBITS ? &*found : nullptr;
}

const ElfSection* ElfFile::section_of_type(std::uint32_t type) const {
  const auto found = std::ranges::find(sections_, type, &ElfSection::type);
  return found != sections_.end() ? &*found : nullptr;
}

bool ElfFile::has_dwarf() const { return section(".debug_info") != nullptr || section(".zdebug_info") != nullptr; }

bool ElfFile::is_debug_file() const {
  const auto text = std::ranges::find(sections_, ".text", &ElfSection::name);
  return text != sections_.end() && text->type == SHT_NOBITS;
}

}  // namespace perfmill::symbols
