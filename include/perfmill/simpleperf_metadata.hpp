#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "perfmill/flags.hpp"

namespace perfmill {

/// What holds the code. `dex` is Android's bytecode, and `symbol_map` a list of symbols for code made at run time.
enum class SimpleperfFileKind : std::uint32_t { kernel, module, elf, dex, symbol_map, unknown };

std::string_view name_of(SimpleperfFileKind);

/// A named range of a SimpleperfFile's code.
struct SimpleperfSymbol {
  std::uint64_t address = 0;  ///< In the binary's own addresses, not a process's.
  std::uint32_t size = 0;     ///< In bytes.
  std::string name;
};

/// A binary that was sampled, with the symbols that simpleperf found in it on the device.
struct SimpleperfFile {
  std::string path;
  SimpleperfFileKind kind{};
  std::uint64_t min_address = 0;  ///< The lowest virtual address of its code.
  /// Where that address is: in the file for ELF, in memory for a module. Empty for other kinds, and from old versions.
  std::optional<std::uint64_t> min_address_offset;
  std::vector<std::uint64_t> dex_offsets;  ///< Where each dex file starts in it; only for the kind `dex`.
  std::vector<SimpleperfSymbol> symbols;
};

/// A binary that simpleperf copied into the section Feature::simpleperf_debug_unwind_file.
struct SimpleperfUnwindFile {
  std::string path;
  std::uint64_t offset = 0;  ///< In that section, as the index claims; check it against the section's size.
  std::uint64_t size = 0;
};

}  // namespace perfmill
