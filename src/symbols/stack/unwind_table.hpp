#pragma once

#include <memory>
#include <mutex>

#include "symbols/elf/elf_file.hpp"
#include "symbols/stack/call_frames.hpp"
#include "symbols/stack/frame_rules.hpp"

namespace perfmill::symbols {

class DwarfFile;

/// All that one binary says of how to unwind its code. Several threads may ask at once, by link-time addresses.
class UnwindTable {
 public:
  /// The files must outlive it. `debug` may be null.
  UnwindTable(const ElfFile& binary, const ElfFile* debug);
  ~UnwindTable();

  const ElfFile& binary() const { return binary_; }
  const Architecture* architecture() const { return architecture_; }
  bool has_go_code() const { return has_go_code_; }
  CodeSite describe(std::uint64_t file_offset) const;
  /// Where the last unwind entry at or before the address starts; 0 if there is none.
  std::uint64_t last_function_start(std::uint64_t address) const;
  /// The unwind entry that covers the address.
  std::optional<FrameEntry> entry_at(std::uint64_t address) const;
  /// Whether a call instruction ends with this byte. Empty for an architecture whose calls are not known.
  std::optional<bool> ends_call(std::uint64_t address) const;

 private:
  bool find_rules(std::uint64_t address, CodeSite& site) const;
  const CallFrames* debug_frame() const;

  const ElfFile& binary_;
  const ElfFile* debug_;
  const Architecture* architecture_;
  bool has_go_code_ = binary_.section(".go.buildinfo") != nullptr;
  std::uint64_t entry_point_ = 0;
  CallFrames eh_frame_;
  mutable std::once_flag opening_;
  mutable std::unique_ptr<DwarfFile> unpacked_;
  mutable std::optional<CallFrames> debug_frame_;
};

}  // namespace perfmill::symbols
