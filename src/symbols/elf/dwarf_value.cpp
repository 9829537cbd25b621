#include "symbols/elf/dwarf_value.hpp"

#include <dwarf.h>

namespace perfmill::symbols {

InitialLength read_initial_length(DwarfCursor& in) {
  const std::uint64_t length = in.fixed(4);
  return length == DWARF3_LENGTH_64_BIT ? InitialLength{in.fixed(8), 8} : InitialLength{length, 4};
}

std::optional<unsigned> size_of_form(std::uint64_t form, DwarfFormat format) {
  switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
      return 0;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
      return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
      return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
      return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
      return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sup8:
    case DW_FORM_ref_sig8:
      return 8;
    case DW_FORM_data16:
      return 16;
    case DW_FORM_addr:
      return format.address_size;
    case DW_FORM_ref_addr:
      return format.version == 2 ? format.address_size : format.offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
      return format.offset_size;
    default:
      return std::nullopt;
  }
}

DwarfValue read_value(DwarfCursor& in, std::uint64_t form, DwarfFormat format) {
  if (form == DW_FORM_indirect) form = in.leb128();
  if (const std::optional<unsigned> size = size_of_form(form, format)) return {form, in.take(*size).fixed(*size)};
  const std::uint64_t start = in.offset();
  switch (form) {
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
      return {form, in.leb128()};
    case DW_FORM_sdata:
      return {form, in.leb128(/*is_signed=*/true)};
    case DW_FORM_string:
      while (in.fixed(1) != 0) continue;
      return {form, start};
    case DW_FORM_block:
    case DW_FORM_exprloc:
      in.take(in.leb128());
      return {};
    case DW_FORM_block1:
      in.take(in.fixed(1));
      return {};
    case DW_FORM_block2:
      in.take(in.fixed(2));
      return {};
    case DW_FORM_block4:
      in.take(in.fixed(4));
      return {};
    default:
      in.fail();
      return {};
  }
}

}  // namespace perfmill::symbols
