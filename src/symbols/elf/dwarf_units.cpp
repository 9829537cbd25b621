#include "symbols/elf/dwarf_units.hpp"

#include <dwarf.h>

namespace perfmill::symbols {

Bytes DwarfUnit::place_of_text(DwarfValue value, Bytes container) const {
  switch (value.form) {
    case DW_FORM_string:
      return bytes_from(container, value.number);
    case DW_FORM_strp:
      return bytes_from(owner->strings_, value.number);
    case DW_FORM_line_strp:
      return bytes_from(owner->line_strings_, value.number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
      return owner->shared_ != nullptr ? bytes_from(owner->shared_->strings_, value.number) : Bytes();
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index: {
      const std::uint64_t header_size = format.version >= 5 ? 2 * format.offset_size : 0;
      const std::uint64_t table = root[Attribute::str_offsets_base].number_or(header_size);
      DwarfCursor in(owner->string_offsets_, table + value.number * format.offset_size, format.swapped);
      const std::uint64_t offset = in.fixed(format.offset_size);
      return in.has_failed() ? Bytes() : bytes_from(owner->strings_, offset);
    }
    default:
      return {};
  }
}

std::pair<const DwarfUnit*, DwarfEntry> DwarfUnit::follow(DwarfValue reference) const {
  const DwarfUnit* unit = nullptr;
  std::uint64_t offset = reference.number;
  if (reference.form >= DW_FORM_ref1 && reference.form <= DW_FORM_ref_udata) {
    unit = this;
    offset += piece.offset;
  } else if (reference.form == DW_FORM_ref_addr) {
    unit = offset - piece.offset < piece.bytes.size() ? this : owner->keep_holding(offset);
  } else if (reference.form == DW_FORM_GNU_ref_alt || reference.form == DW_FORM_ref_sup4 ||
             reference.form == DW_FORM_ref_sup8) {
    unit = owner->shared_ != nullptr ? owner->shared_->keep_holding(offset) : nullptr;
  }
  if (unit == nullptr) return {};
  DwarfCursor in = unit->cursor_at(offset - unit->piece.offset);
  const Abbreviations::Layout* const layout = unit->abbreviations->find(in.leb128());
  if (layout == nullptr) return {};
  return {unit, unit->abbreviations->read(in, *layout)};
}

DwarfUnits::DwarfUnits(UnitSection::Contents info, const Sections& sections, DwarfUnits* shared)
    : info_(info),
      swapped_(info.swapped),
      abbreviations_(sections(".debug_abbrev")),
      strings_(sections(".debug_str")),
      line_strings_(sections(".debug_line_str")),
      string_offsets_(sections(".debug_str_offsets")),
      addresses_(sections(".debug_addr")),
      ranges_(sections(".debug_ranges")),
      range_lists_(sections(".debug_rnglists")),
      shared_(shared) {}

std::optional<DwarfUnit> DwarfUnits::read(std::uint64_t offset) {
  DwarfUnit unit{.owner = this, .piece = info_.at(offset), .format = {.swapped = swapped_}};
  DwarfFormat& format = unit.format;
  DwarfCursor in = unit.cursor_at(0);
  format.offset_size = read_initial_length(in).offset_size;
  const std::uint64_t version = in.fixed(2);
  format.version = static_cast<std::uint8_t>(version);
  const std::uint64_t type = version >= 5 ? in.fixed(1) : std::uint64_t{DW_UT_compile};
  if (version >= 5) format.address_size = static_cast<std::uint8_t>(in.fixed(1));
  const std::uint64_t table = in.fixed(format.offset_size);
  if (version < 5) format.address_size = static_cast<std::uint8_t>(in.fixed(1));
  if (type == DW_UT_skeleton || type == DW_UT_split_compile) unit.split_id = in.fixed(8);
  if (type == DW_UT_type || type == DW_UT_split_type) in.take(8 + format.offset_size);
  if (version < 2 || version > 5 || (format.address_size != 4 && format.address_size != 8)) return std::nullopt;

  unit.abbreviations = abbreviations_at(table, format);
  const Abbreviations::Layout* const layout = unit.abbreviations->find(in.leb128());
  if (layout == nullptr) return std::nullopt;
  unit.root_layout = *layout;
  unit.root = unit.abbreviations->read(in, *layout);
  unit.first_child = in.offset();
  unit.split_id = unit.root[Attribute::dwo_id].number_or(unit.split_id);

  const std::uint64_t size_of_lists_header = format.offset_size == 8 ? 20 : 12;
  unit.code = {.format = format,
               .addresses = bytes_from(addresses_, unit.root[Attribute::addr_base].number),
               .lists = version >= 5 ? range_lists_ : ranges_,
               .list_table = unit.root[Attribute::rnglists_base].number_or(size_of_lists_header)};
  unit.code.base_address = unit.code.address_of(unit.root[Attribute::low_pc]);
  return unit;
}

const DwarfUnit* DwarfUnits::keep_holding(std::uint64_t offset) {
  const std::optional<UnitSection::Extent> extent = info_.extent_holding(offset);
  if (!extent) return nullptr;
  std::unique_lock lock(mutex_);
  auto kept = kept_.find(extent->start);
  if (kept == kept_.end()) {
    lock.unlock();
    std::optional<DwarfUnit> unit = read(extent->start);
    lock.lock();
    kept = kept_.try_emplace(extent->start, std::move(unit)).first;
  }
  const std::optional<DwarfUnit>& unit = kept->second;
  return unit ? &*unit : nullptr;
}

std::shared_ptr<const Abbreviations> DwarfUnits::abbreviations_at(std::uint64_t offset, DwarfFormat format) {
  const std::lock_guard lock(mutex_);
  std::weak_ptr<const Abbreviations>& known = tables_[{offset, format}];
  std::shared_ptr<const Abbreviations> table = known.lock();
  if (!table) known = table = std::make_shared<const Abbreviations>(bytes_from(abbreviations_, offset), format);
  return last_table_ = table;
}

}  // namespace perfmill::symbols
