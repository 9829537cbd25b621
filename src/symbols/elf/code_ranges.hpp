#pragma once

#include <cstdint>
#include <functional>

#include "symbols/elf/abbreviations.hpp"

namespace perfmill::symbols {

/// Tells live code from what the linker discarded, whose DWARF stays behind at address 0 or near it.
struct CodeBounds {
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  bool contains(std::uint64_t address) const { return address >= start && address < end; }
};

/// Where the code of an entry is: in one range, or in a list that is not read yet.
struct CodePlace {
  static constexpr std::uint64_t kList = ~std::uint64_t{0};

  std::uint64_t start = 0;  ///< Or the offset of the list.
  std::uint64_t end = 0;    ///< Or kList.
};

/// Reads the addresses of a unit's code. It does not need the unit's own bytes.
struct CodeRanges {
  using Visitor = std::function<void(std::uint64_t start, std::uint64_t end)>;

  DwarfFormat format;
  std::uint64_t base_address = 0;
  Bytes addresses;               ///< The unit's part of .debug_addr.
  Bytes lists;                   ///< .debug_rnglists, or before DWARF 5 .debug_ranges.
  std::uint64_t list_table = 0;  ///< Where in `lists` the offsets of the unit's lists are.

  std::uint64_t address_of(DwarfValue value) const;
  CodePlace place_of(const DwarfEntry& entry) const;
  /// Leaves out the ranges that are empty or discarded. Entries may share a list, so a small file could ask for
  /// quadratic work: `bytes_read` sums the lists read, and once it is far above their section's size, this is false.
  bool visit(CodePlace place, CodeBounds code, std::uint64_t& bytes_read, const Visitor& visitor) const;
};

}  // namespace perfmill::symbols
