#pragma once

#include <cstdint>
#include <optional>

#include "symbols/elf/elf_file.hpp"
#include "symbols/stack/frame_rules.hpp"

// What the instructions themselves tell, where there is no call frame information. Addresses are link-time ones.
namespace perfmill::symbols {

/// For an entry of a procedure linkage table. Only some linkers describe those, and only for some architectures.
std::optional<FrameRules> plt_rules(const ElfFile& file, const Architecture& architecture, std::uint64_t address);

/// For the two instructions to which a signal handler returns on arm64.
std::optional<FrameRules> signal_return_rules(const ElfFile& file, const Architecture& architecture,
                                              std::uint64_t address);

/// Whether the bytes up to and including this one read as a call. Only for architectures with a frame pointer.
bool ends_call(const ElfFile& file, const Architecture& architecture, std::uint64_t address);

}  // namespace perfmill::symbols
