#pragma once

#include <elfutils/libdw.h>

#include <deque>
#include <memory>
#include <vector>

#include "symbols/elf/elf_file.hpp"

namespace perfmill::symbols {

/// An ELF file opened in libdw, which unpacks its compressed sections in place.
class DwarfFile {
 public:
  explicit DwarfFile(std::unique_ptr<ElfFile> file);
  DwarfFile(const DwarfFile&) = delete;
  DwarfFile& operator=(const DwarfFile&) = delete;
  ~DwarfFile();

  /// Null if it has no DWARF that can be read.
  Dwarf* get() const { return dwarf_; }
  const ElfFile& elf() const { return *file_; }

 private:
  void unpack(const ElfSection& section);

  std::unique_ptr<ElfFile> file_;
  std::deque<std::vector<std::byte>> unpacked_;
  Dwarf* dwarf_ = nullptr;
};

}  // namespace perfmill::symbols
