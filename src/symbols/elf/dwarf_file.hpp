#pragma once

#include <elfutils/libdw.h>

#include <deque>
#include <memory>
#include <string_view>
#include <vector>

#include "symbols/elf/elf_file.hpp"

namespace perfmill::symbols {

using DwarfHandle = std::unique_ptr<Dwarf, int (*)(Dwarf*)>;

/// An ELF file made ready for libdw: the sections that are needed are unpacked, and the others are hidden.
class DwarfFile {
 public:
  explicit DwarfFile(std::unique_ptr<ElfFile> file);
  /// Unpacks just that section, for section() alone.
  DwarfFile(std::unique_ptr<ElfFile> file, std::string_view only_section);

  /// Null if it has no DWARF that can be read. It must not outlive this.
  DwarfHandle begin() const;

  const ElfFile& elf() const { return *file_; }
  /// As libdw sees it; empty if there is no such section.
  Bytes section(std::string_view name) const;
  /// Makes libdw take `contents` for the section.
  void substitute(std::string_view name, Bytes contents);

 private:
  void unpack(const ElfSection& section);

  std::unique_ptr<ElfFile> file_;
  std::deque<std::vector<std::byte>> unpacked_;
};

}  // namespace perfmill::symbols
