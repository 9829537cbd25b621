#include "symbols/elf/abbreviations.hpp"

#include <dwarf.h>

#include <algorithm>

namespace perfmill::symbols {
namespace {

Attribute attribute_of(std::uint64_t name) {
  switch (name) {
    case DW_AT_linkage_name:
      return Attribute::linkage_name;
    case DW_AT_MIPS_linkage_name:
      return Attribute::mips_linkage_name;
    case DW_AT_name:
      return Attribute::name;
    case DW_AT_abstract_origin:
      return Attribute::abstract_origin;
    case DW_AT_specification:
      return Attribute::specification;
    case DW_AT_low_pc:
      return Attribute::low_pc;
    case DW_AT_high_pc:
      return Attribute::high_pc;
    case DW_AT_ranges:
      return Attribute::ranges;
    case DW_AT_call_file:
      return Attribute::call_file;
    case DW_AT_call_line:
      return Attribute::call_line;
    case DW_AT_decl_line:
      return Attribute::decl_line;
    case DW_AT_sibling:
      return Attribute::sibling;
    case DW_AT_stmt_list:
      return Attribute::stmt_list;
    case DW_AT_comp_dir:
      return Attribute::comp_dir;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name:
      return Attribute::dwo_name;
    case DW_AT_GNU_dwo_id:
      return Attribute::dwo_id;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base:
      return Attribute::addr_base;
    case DW_AT_str_offsets_base:
      return Attribute::str_offsets_base;
    case DW_AT_rnglists_base:
      return Attribute::rnglists_base;
    case DW_AT_GNU_ranges_base:
      return Attribute::gnu_ranges_base;
    default:
      return Attribute::other;
  }
}

}  // namespace

Abbreviations::Abbreviations(Bytes table, DwarfFormat format) : format_(format) {
  DwarfCursor in(table, 0, format.swapped);
  while (const std::uint64_t code = in.leb128()) {
    Layout layout{.code = code, .tag = in.leb128(), .has_children = in.fixed(1) != 0, .first_field = fields_.size()};
    while (true) {
      const std::uint64_t name = in.leb128();
      const auto form = static_cast<std::uint32_t>(in.leb128());
      if (name == 0 && form == 0) break;
      const Field field{form == DW_FORM_implicit_const ? in.leb128(/*is_signed=*/true) : 0, form, attribute_of(name),
                        static_cast<std::uint8_t>(size_of_form(form, format).value_or(kVaries))};
      layout.has_code |= field.attribute == Attribute::low_pc || field.attribute == Attribute::ranges;
      layout.is_fixed &= field.size != kVaries;
      layout.size += field.size;
      // Those that take no bytes and tell nothing would make a short entry slow to read.
      if (field.size != 0 || field.attribute != Attribute::other) fields_.push_back(field);
    }
    layout.end_field = fields_.size();
    layouts_.push_back(layout);
  }
  if (!std::ranges::is_sorted(layouts_, {}, &Layout::code)) std::ranges::sort(layouts_, {}, &Layout::code);
}

DwarfEntry Abbreviations::read(DwarfCursor& in, const Layout& layout) const {
  DwarfEntry entry;
  for (std::size_t index = layout.first_field; index < layout.end_field; ++index) {
    const Field& field = fields_[index];
    DwarfValue& value = entry.values[static_cast<std::size_t>(field.attribute)];
    if (field.attribute == Attribute::other) {
      skip(in, field);
    } else if (field.size == kVaries) {
      value = read_value(in, field.form, format_);
    } else {
      value = {field.form, field.size == 0 ? field.constant : in.take(field.size).fixed(field.size)};
    }
  }
  return entry;
}

void Abbreviations::skip_tree(DwarfCursor& in, const Layout& layout) const {
  std::size_t depth = 0;
  for (const Layout* next = &layout; next != nullptr;) {
    if (!skip_to_sibling(in, *next) && next->has_children) ++depth;
    std::uint64_t code = 0;
    while (depth > 0 && (code = in.leb128()) == 0) --depth;
    if (depth == 0) return;
    next = find(code);
  }
  in.fail();
}

const Abbreviations::Layout* Abbreviations::search(std::uint64_t code) const {
  const auto found = std::ranges::lower_bound(layouts_, code, {}, &Layout::code);
  return found != layouts_.end() && found->code == code ? &*found : nullptr;
}

void Abbreviations::skip_each(DwarfCursor& in, const Layout& layout) const {
  for (std::size_t index = layout.first_field; index < layout.end_field; ++index) skip(in, fields_[index]);
}

void Abbreviations::skip(DwarfCursor& in, const Field& field) const {
  if (field.size == kVaries) {
    read_value(in, field.form, format_);
  } else {
    in.take(field.size);
  }
}

/// If the entry does not say where its sibling is, as only GCC's do, this moves just past its values and is false.
bool Abbreviations::skip_to_sibling(DwarfCursor& in, const Layout& layout) const {
  for (std::size_t index = layout.first_field; index < layout.end_field; ++index) {
    const Field& field = fields_[index];
    if (field.attribute != Attribute::sibling || field.form == DW_FORM_ref_addr) {
      skip(in, field);
    } else if (const std::uint64_t sibling = read_value(in, field.form, format_).number; sibling >= in.offset()) {
      in.take(sibling - in.offset());
      return true;
    }
  }
  return false;
}

}  // namespace perfmill::symbols
