#include "symbols/elf/split_units.hpp"

#include <dwarf.h>

#include <algorithm>
#include <array>
#include <utility>

#include "symbols/elf/dwarf_cursor.hpp"
#include "symbols/elf/file_search.hpp"

namespace perfmill::symbols {
namespace {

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

Bytes from(Bytes section, std::uint64_t offset) { return offset < section.size() ? section.subspan(offset) : Bytes(); }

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

/// A skeleton and its split unit share it. It is a hash of their contents, so another build's does not match.
std::uint64_t id_of(Dwarf_Die unit) {
  std::uint64_t id = 0;
  dwarf_cu_info(unit.cu, nullptr, nullptr, nullptr, nullptr, &id, nullptr, nullptr);
  return id;
}

/// Empty unless the unit is a skeleton.
std::string_view split_file_of(Dwarf_Die unit) {
  const std::string_view name = text_of(unit, DW_AT_dwo_name);
  return name.empty() ? text_of(unit, DW_AT_GNU_dwo_name) : name;
}

/// By its number in the table of contents of a package. Those that are not needed have no name.
std::string_view section_name(std::uint64_t number) {
  constexpr std::array<std::string_view, 9> kNames{"", ".debug_info.dwo",        "", ".debug_abbrev.dwo",  "",
                                                   "", ".debug_str_offsets.dwo", "", ".debug_rnglists.dwo"};
  return number < kNames.size() ? kNames[number] : "";
}

}  // namespace

SplitUnits::SplitUnits(const DwarfFile& linked, std::vector<std::string> neighbours, std::string root,
                       const SymbolOptions& options)
    : linked_(linked), neighbours_(std::move(neighbours)), root_(std::move(root)), options_(options) {
  std::erase(neighbours_, "");
}

SplitUnits::Found SplitUnits::index(Dwarf_Die unit, CodeBounds code) {
  const std::string_view name = split_file_of(unit);
  if (name.empty()) return {};

  if (!std::exchange(has_opened_packages_, true)) open_packages();
  for (Package& package : packages_) {
    const auto parts = package.parts.find(id_of(unit));
    if (parts == package.parts.end()) continue;
    if (package.file.elf().has_changed()) return {.file = &package.file.elf()};
    for (const auto& [section, part] : parts->second) package.file.substitute(section, part);
    if (auto scopes = index_in(package.file, unit, code)) return {std::move(scopes), &package.file.elf()};
  }
  DebugFile search;
  for (const std::string& path : paths_of(name, text_of(unit, DW_AT_comp_dir))) {
    std::unique_ptr<ElfFile> file = open_candidate(path, search);
    if (!file) continue;
    const DwarfFile& split = files_.emplace_back(std::move(file));
    if (auto scopes = index_in(split, unit, code)) return {std::move(scopes), &split.elf()};
    files_.pop_back();
    search.refuse(path + " is of another build");
  }
  search.refuse(package_refusal_);
  if (!packages_.empty()) search.refuse(packages_.front().file.elf().path() + " lacks units of this build");
  return {.is_lacking = true, .refusal = std::move(search.refusal)};
}

std::string SplitUnits::absent_file_of(Dwarf_Die unit) const {
  const std::string_view name = split_file_of(unit);
  const auto exists = [](const std::string& path) { return open_regular(path).is_open(); };
  const bool is_absent = !name.empty() && std::ranges::none_of(paths_of(name, text_of(unit, DW_AT_comp_dir)), exists);
  return std::string(is_absent ? name : "");
}

void SplitUnits::read_table_of_contents(Package& package) {
  constexpr std::uint64_t kHeaderSize = 16;
  constexpr std::uint64_t kMostColumns = 16;
  const Bytes table = package.file.section(".debug_cu_index");
  const auto read = [&](std::uint64_t offset, unsigned size = 4) {
    return DwarfCursor(table, offset, package.file.elf().is_swapped()).fixed(size);
  };
  const std::uint64_t columns = read(4);
  const std::uint64_t units = read(8);
  const std::uint64_t slots = read(12);
  const std::uint64_t row_numbers = kHeaderSize + 8 * slots;
  const std::uint64_t rows = row_numbers + 4 * slots;  // The sections' numbers, each unit's offsets, and its sizes.
  if (columns > kMostColumns || rows + (1 + 2 * units) * 4 * columns > table.size()) return;

  for (std::uint64_t slot = 0; slot < slots; ++slot) {
    const std::uint64_t row = read(row_numbers + 4 * slot);
    if (row == 0 || row > units) continue;
    for (std::uint64_t column = 0; column < columns; ++column) {
      const std::string_view name = section_name(read(rows + 4 * column));
      if (name.empty()) continue;
      const Bytes whole = package.file.section(name);
      const std::uint64_t offset = read(rows + 4 * (row * columns + column));
      const std::uint64_t size = read(rows + 4 * ((units + row) * columns + column));
      const Bytes part = offset + size <= whole.size() ? whole.subspan(offset, size) : Bytes();
      package.parts[read(kHeaderSize + 8 * slot, 8)].emplace_back(name, part);
    }
  }
}

void SplitUnits::open_packages() {
  DebugFile search;
  for (const std::string& neighbour : neighbours_) {
    std::vector<std::string> paths = paths_in_debug_directories(neighbour + ".dwp", options_);
    paths.insert(paths.begin(), neighbour + ".dwp");
    for (const std::string& path : paths) {
      if (std::unique_ptr<ElfFile> file = open_candidate(path, search)) {
        read_table_of_contents(packages_.emplace_back(Package{DwarfFile(std::move(file))}));
      }
    }
  }
  package_refusal_ = std::move(search.refusal);
}

std::vector<std::string> SplitUnits::paths_of(std::string_view name, std::string_view compiled_in) const {
  const std::string relative(name);
  const std::string whole = name.starts_with('/') ? relative : std::string(compiled_in) + '/' + relative;
  std::vector<std::string> paths = paths_in_debug_directories(whole.starts_with('/') ? whole : '/' + whole, options_);
  if (whole.starts_with('/')) paths.insert(paths.begin(), root_ + whole);
  for (const std::string& neighbour : neighbours_) {
    const std::string directory = neighbour.substr(0, neighbour.rfind('/') + 1);
    paths.push_back(directory + relative);
    paths.push_back(directory + relative.substr(relative.rfind('/') + 1));
  }
  return paths;
}

std::optional<ScopeIndex> SplitUnits::index_in(const DwarfFile& file, Dwarf_Die skeleton, CodeBounds code) const {
  const DwarfHandle dwarf = file.begin();
  if (!dwarf) return std::nullopt;
  Dwarf_CU* unit = nullptr;
  std::uint8_t type = 0;
  for (Dwarf_Die entry; dwarf_get_units(dwarf.get(), unit, &unit, nullptr, &type, &entry, nullptr) == 0;) {
    if (type != DW_UT_split_compile || id_of(entry) != id_of(skeleton)) continue;
    ScopeIndex scopes(entry, code, SplitRanges(linked_, skeleton, file));
    scopes.read_all();
    return scopes;
  }
  return std::nullopt;
}

}  // namespace perfmill::symbols
