#include "symbols/elf/split_ranges.hpp"

#include <dwarf.h>

namespace perfmill::symbols {
namespace {

Bytes from(Bytes section, std::uint64_t offset) { return offset < section.size() ? section.subspan(offset) : Bytes(); }

}  // namespace

SplitRanges::SplitRanges(const DwarfFile& linked, Dwarf_Die skeleton, const DwarfFile& split)
    : swapped_(linked.elf().is_swapped()), entries_(split.section(".debug_info.dwo")) {
  dwarf_cu_info(skeleton.cu, &version_, nullptr, nullptr, nullptr, nullptr, &address_size_, &offset_size_);
  dwarf_lowpc(&skeleton, &base_address_);
  addresses_ =
      from(linked.section(".debug_addr"), number_of(skeleton, version_ >= 5 ? DW_AT_addr_base : DW_AT_GNU_addr_base));
  ranges_ = version_ >= 5 ? split.section(".debug_rnglists.dwo")
                          : from(linked.section(".debug_ranges"), number_of(skeleton, DW_AT_GNU_ranges_base));
}

void SplitRanges::operator()(Dwarf_Die& entry, const RangeVisitor& visit) const {
  Dwarf_Attribute attribute;
  if (dwarf_attr(&entry, DW_AT_low_pc, &attribute) != nullptr && dwarf_hasattr(&entry, DW_AT_high_pc) != 0) {
    const std::uint64_t start = indexed_address(raw_value(attribute));
    visit(start, start + number_of(entry, DW_AT_high_pc));
  } else if (dwarf_attr(&entry, DW_AT_ranges, &attribute) != nullptr) {
    version_ >= 5 ? read_list(attribute, visit) : read_pairs(raw_value(attribute), visit);
  }
}

std::uint64_t SplitRanges::indexed_address(std::uint64_t index) const {
  return index < addresses_.size() ? DwarfCursor(addresses_, index * address_size_, swapped_).fixed(address_size_) : 0;
}

std::uint64_t SplitRanges::raw_value(const Dwarf_Attribute& attribute) const {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(attribute.valp) - reinterpret_cast<std::uintptr_t>(entries_.data());
  DwarfCursor value(entries_, offset, swapped_);
  if (attribute.form == DW_FORM_sec_offset) return value.fixed(offset_size_);
  if (attribute.form >= DW_FORM_addrx1 && attribute.form <= DW_FORM_addrx4) {
    return value.fixed(attribute.form - DW_FORM_addrx1 + 1);
  }
  return value.leb128();
}

void SplitRanges::read_pairs(std::uint64_t offset, const RangeVisitor& visit) const {
  const std::uint64_t new_base_mark = address_size_ == 4 ? 0xffffffff : ~std::uint64_t{0};
  DwarfCursor list(ranges_, offset, swapped_);
  for (std::uint64_t base = base_address_;;) {
    const std::uint64_t start = list.fixed(address_size_);
    const std::uint64_t end = list.fixed(address_size_);
    if (list.has_failed() || (start == 0 && end == 0)) return;
    if (start == new_base_mark) {
      base = end;
    } else {
      visit(base + start, base + end);
    }
  }
}

void SplitRanges::read_list(const Dwarf_Attribute& attribute, const RangeVisitor& visit) const {
  std::uint64_t offset = raw_value(attribute);
  if (attribute.form == DW_FORM_rnglistx) {
    const std::uint64_t header_size = offset_size_ == 8 ? 20 : 12;
    offset = header_size + DwarfCursor(ranges_, header_size + offset * offset_size_, swapped_).fixed(offset_size_);
  }
  DwarfCursor list(ranges_, offset, swapped_);
  for (std::uint64_t base = base_address_;;) {
    const std::uint64_t kind = list.fixed(1);
    if (kind == DW_RLE_base_addressx) {
      base = indexed_address(list.leb128());
      continue;
    }
    // The other kinds hold addresses, which a split file cannot have.
    if (kind != DW_RLE_offset_pair && kind != DW_RLE_startx_length && kind != DW_RLE_startx_endx) return;
    const std::uint64_t first = list.leb128();
    const std::uint64_t second = list.leb128();
    if (list.has_failed()) return;
    if (kind == DW_RLE_offset_pair) {
      visit(base + first, base + second);
    } else {
      const std::uint64_t start = indexed_address(first);
      visit(start, kind == DW_RLE_startx_length ? start + second : indexed_address(second));
    }
  }
}

}  // namespace perfmill::symbols
