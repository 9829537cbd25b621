#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/elf/elf_file.hpp"
#include "symbols/elf/unit_section.hpp"

namespace perfmill::symbols {

/// The debug sections of an ELF file, each unpacked when it is first needed. Several threads may ask at once.
/// A `.zdebug_` section goes by its `.debug_` name.
class DwarfFile {
 public:
  /// It needs `file` to itself; see ElfFile::reopen().
  explicit DwarfFile(std::unique_ptr<ElfFile> file);

  const ElfFile& elf() const { return *file_; }
  /// Empty if there is no such section, or it cannot be unpacked.
  Bytes section(std::string_view name) const;
  /// As section(), to change before any other use. The file stays as it is.
  std::span<std::byte> edit(std::string_view name);
  /// For a section that is too large to unpack whole.
  UnitSection::Contents units(std::string_view name) const;
  /// Whether section() could not unpack one.
  bool has_failed() const { return has_failed_; }

 private:
  enum class Packing : std::uint8_t { none, zlib, zstd, unknown };

  struct Section {
    Packing packing = Packing::none;
    Bytes stored;
    std::uint64_t unpacked_size = 0;
    mutable std::once_flag unpacking;
    mutable std::vector<std::byte> unpacked;
  };

  void read_header(const ElfSection& from, Section& section) const;
  void unpack(const Section& section) const;

  std::unique_ptr<ElfFile> file_;
  std::map<std::string, Section, std::less<>> sections_;
  bool is_edited_ = false;
  mutable std::atomic<bool> has_failed_ = false;
};

}  // namespace perfmill::symbols
