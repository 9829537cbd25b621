#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.hpp"
#include "perfmill/bytes.hpp"
#include "symbols/elf/mapped_file.hpp"

struct Elf;
struct Elf_Scn;

namespace perfmill::symbols {

/// Opens a path that a recording names, which may be a FIFO or a device by now. Not open unless it is a regular file;
/// errno then tells why, or is 0 for another kind of file.
io::File open_regular(const std::string& path);

/// Whether they are one id, allowing for the zeros with which old producers pad a short one.
bool same_build_id(Bytes recorded, Bytes found);

struct ElfSection {
  Elf_Scn* handle = nullptr;
  std::string_view name;
  std::uint32_t type = 0;
  std::uint32_t link = 0;
  std::uint64_t flags = 0;
  std::uint64_t address = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t size = 0;
  std::uint64_t entry_size = 0;

  /// As they are in the file; empty if they are not there.
  Bytes bytes() const;
};

/// A loadable segment.
struct ElfSegment {
  std::uint64_t address = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t file_size = 0;
  std::uint64_t memory_size = 0;
  bool is_executable = false;
};

/// Why a file was not opened.
struct OpenFailure {
  enum class Kind : std::uint8_t { absent, not_elf, unreadable };  ///< What is no regular file counts as absent.

  Kind kind = Kind::absent;
  std::string predicate;  ///< Such as "is cut short"; empty if it is absent.
};

/// An ELF file of any class and byte order, through libelf, which allows one thread at a time. It holds no descriptor.
/// The file is mapped, so all views show whatever is written to it later: copy what must last, then ask has_changed().
class ElfFile {
 public:
  /// Null unless it is a regular file, ELF, and whole.
  static std::unique_ptr<ElfFile> open(const std::string& path, OpenFailure* failure = nullptr);
  static std::unique_ptr<ElfFile> from_memory(std::vector<std::byte> bytes);

  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  /// Another handle, for another thread. Null if the file has changed since.
  std::unique_ptr<ElfFile> reopen() const;

  /// Whether the file was written to or truncated since it was opened. If not, all that was read so far is of the file
  /// as it was then. A write without truncation may take a clock tick to show. Any thread may ask.
  bool has_changed() const;
  /// Whether has_changed() was ever true, of this handle or of one that reopen() connects it with. It costs nothing.
  bool was_found_changed() const { return *was_found_changed_; }

  Elf* get() const { return elf_; }
  /// Empty for one from memory, as are the inode and the time.
  const std::string& path() const { return path_; }
  std::uint64_t inode() const { return inode_; }
  /// In seconds since 1970.
  std::int64_t modified_at() const { return modified_at_; }
  Bytes bytes() const;

  /// Gives up the memory of bytes that were not written to. They can still be read.
  void release(std::uint64_t offset, std::uint64_t size) const;
  std::uint16_t machine() const { return machine_; }
  bool is_64_bit() const { return is_64_bit_; }
  /// Whether its byte order is not this machine's.
  bool is_swapped() const { return is_swapped_; }
  /// Empty if it has none.
  Bytes build_id() const { return build_id_; }
  /// The link-time address of a byte of the file, by its loadable segments.
  std::optional<std::uint64_t> address_at(std::uint64_t file_offset) const;
  const std::vector<ElfSegment>& segments() const { return segments_; }

  /// By their index.
  const std::vector<ElfSection>& sections() const { return sections_; }
  /// Null unless the file has its contents: a debug file keeps only the headers of most.
  const ElfSection* section(std::string_view name) const;
  const ElfSection* section_of_type(std::uint32_t type) const;
  bool has_dwarf() const;
  /// Whether its code was left out, which makes the file offsets of its segments meaningless.
  bool is_debug_file() const;

 private:
  ElfFile() = default;
  bool read_headers();
  void read_segments();
  void read_sections();
  bool is_cut() const;

  Elf* elf_ = nullptr;
  std::unique_ptr<MappedFile> mapped_;
  std::unique_ptr<MappedFile> canary_;  ///< A second mapping of the first page, with a byte changed.
  mutable std::atomic<std::int64_t> checked_at_ns_ = 0;
  std::vector<std::byte> memory_;
  std::string path_;
  std::uint64_t inode_ = 0;
  std::uint64_t device_ = 0;
  std::int64_t modified_at_ = 0;
  std::int64_t modified_nanoseconds_ = 0;
  std::shared_ptr<std::atomic<bool>> was_found_changed_ = std::make_shared<std::atomic<bool>>();
  std::uint16_t machine_ = 0;
  bool is_64_bit_ = false;
  bool is_swapped_ = false;
  std::vector<std::byte> build_id_;
  std::vector<ElfSegment> segments_;
  std::vector<ElfSection> sections_;
};

}  // namespace perfmill::symbols
