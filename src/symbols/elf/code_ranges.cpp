#include "symbols/elf/code_ranges.hpp"

#include <dwarf.h>

namespace perfmill::symbols {
namespace {

bool is_indexed_address(std::uint64_t form) {
  return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index || (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

template <class Add>
void read_address_pairs(const CodeRanges& unit, DwarfCursor& list, Add add) {
  const unsigned size = unit.format.address_size;
  const std::uint64_t new_base_mark = size == 4 ? 0xffffffff : ~std::uint64_t{0};
  for (std::uint64_t base = unit.base_address;;) {
    const std::uint64_t start = list.fixed(size);
    const std::uint64_t end = list.fixed(size);
    if (list.has_failed() || (start == 0 && end == 0)) return;
    if (start == new_base_mark) {
      base = end;
    } else {
      add(base + start, base + end);
    }
  }
}

template <class Add>
void read_range_list(const CodeRanges& unit, DwarfCursor& list, Add add) {
  const auto indexed = [&] { return unit.address_of({DW_FORM_addrx, list.leb128()}); };
  const auto direct = [&] { return list.fixed(unit.format.address_size); };
  for (std::uint64_t base = unit.base_address;;) {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    switch (const std::uint64_t kind = list.fixed(1)) {
      case DW_RLE_base_addressx:
        base = indexed();
        break;
      case DW_RLE_base_address:
        base = direct();
        break;
      case DW_RLE_offset_pair:
        start = base + list.leb128();
        end = base + list.leb128();
        break;
      case DW_RLE_startx_endx:
      case DW_RLE_startx_length:
        start = indexed();
        end = kind == DW_RLE_startx_endx ? indexed() : start + list.leb128();
        break;
      case DW_RLE_start_end:
      case DW_RLE_start_length:
        start = direct();
        end = kind == DW_RLE_start_end ? direct() : start + list.leb128();
        break;
      default:
        return;
    }
    if (list.has_failed()) return;
    add(start, end);
  }
}

}  // namespace

std::uint64_t CodeRanges::address_of(DwarfValue value) const {
  if (!is_indexed_address(value.form)) return value.number;
  if (value.number >= addresses.size()) return 0;
  return DwarfCursor(addresses, value.number * format.address_size, format.swapped).fixed(format.address_size);
}

CodePlace CodeRanges::place_of(const DwarfEntry& entry) const {
  if (const DwarfValue high = entry[Attribute::high_pc]; high && entry[Attribute::low_pc]) {
    const std::uint64_t start = address_of(entry[Attribute::low_pc]);
    const bool is_address = high.form == DW_FORM_addr || is_indexed_address(high.form);
    const std::uint64_t end = is_address ? address_of(high) : start + high.number;
    return end != CodePlace::kList ? CodePlace{start, end} : CodePlace();
  }
  const DwarfValue list = entry[Attribute::ranges];
  if (!list) return {};
  if (list.form != DW_FORM_rnglistx) return {list.number, CodePlace::kList};
  DwarfCursor table(lists, list_table + list.number * format.offset_size, format.swapped);
  const std::uint64_t offset = table.fixed(format.offset_size);
  return table.has_failed() ? CodePlace() : CodePlace{list_table + offset, CodePlace::kList};
}

bool CodeRanges::visit(CodePlace place, CodeBounds code, std::uint64_t& bytes_read, const Visitor& visitor) const {
  constexpr std::uint64_t kMostSharing = 16;
  constexpr std::uint64_t kAlwaysAllowed = 1 << 20;
  const auto add = [&](std::uint64_t start, std::uint64_t end) {
    if (start < end && code.contains(start)) visitor(start, end);
  };
  if (place.end != CodePlace::kList) {
    add(place.start, place.end);
    return true;
  }
  if (bytes_read > kAlwaysAllowed + kMostSharing * lists.size()) return false;
  DwarfCursor list(lists, place.start, format.swapped);
  format.version >= 5 ? read_range_list(*this, list, add) : read_address_pairs(*this, list, add);
  bytes_read += list.offset() - place.start;
  return true;
}

}  // namespace perfmill::symbols
