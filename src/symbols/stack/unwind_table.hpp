#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "symbols/elf/elf_file.hpp"
#include "symbols/stack/frame_rules.hpp"

namespace perfmill::symbols {

/// All that one binary says of how to unwind its code. It is for one thread, as libdw is.
class UnwindTable {
 public:
  /// The binary itself, which must be there, and then its debug file.
  explicit UnwindTable(std::vector<std::unique_ptr<ElfFile>> files);

  CodeSite describe(std::uint64_t file_offset);

 private:
  std::optional<FrameRules> rules_at(std::uint64_t address);
  Dwarf_CFI* debug_frame();

  std::vector<std::unique_ptr<ElfFile>> files_;
  const Architecture* architecture_ = nullptr;
  std::uint64_t entry_point_ = 0;
  std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> eh_frame_{nullptr, dwarf_cfi_end};
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, dwarf_end};
  bool has_sought_dwarf_ = false;
};

}  // namespace perfmill::symbols
