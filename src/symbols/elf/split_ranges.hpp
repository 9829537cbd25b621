#pragma once

#include "symbols/elf/dwarf_cursor.hpp"
#include "symbols/elf/dwarf_file.hpp"
#include "symbols/elf/scope_index.hpp"

namespace perfmill::symbols {

/// A RangeReader for a split unit, whose addresses are in a table of the linked file.
/// libdw joins the two only if it has opened the split file itself, at the path where the compiler left it.
class SplitRanges {
 public:
  SplitRanges(const DwarfFile& linked, Dwarf_Die skeleton, const DwarfFile& split);

  void operator()(Dwarf_Die& entry, const RangeVisitor& visit) const;

 private:
  std::uint64_t indexed_address(std::uint64_t index) const;
  std::uint64_t raw_value(const Dwarf_Attribute& attribute) const;
  void read_pairs(std::uint64_t offset, const RangeVisitor& visit) const;
  void read_list(const Dwarf_Attribute& attribute, const RangeVisitor& visit) const;

  bool swapped_;
  Dwarf_Half version_ = 0;
  std::uint8_t address_size_ = 0;
  std::uint8_t offset_size_ = 0;
  Dwarf_Addr base_address_ = 0;
  Bytes entries_;
  Bytes addresses_;
  Bytes ranges_;
};

}  // namespace perfmill::symbols
