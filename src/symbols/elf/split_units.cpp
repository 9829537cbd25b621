#include "symbols/elf/split_units.hpp"

#include <dwarf.h>

#include <algorithm>
#include <array>
#include <utility>

#include "symbols/elf/dwarf_cursor.hpp"
#include "symbols/elf/file_search.hpp"

namespace perfmill::symbols {
namespace {

/// `parts` stand for the sections that they are of.
std::optional<ScopeIndex> index_split_unit(const DwarfFile& file, const std::map<std::string_view, Bytes>& parts,
                                           const DwarfUnit& skeleton, CodeBounds code) {
  const auto section = [&](std::string_view linked_name) {
    const std::string name = std::string(linked_name) + ".dwo";
    const auto part = parts.find(name);
    return part != parts.end() ? part->second : file.section(name);
  };
  DwarfUnits units({.bytes = section(".debug_info"), .swapped = file.elf().is_swapped()}, section);
  for (std::uint64_t offset = 0; offset < units.section().size(); offset = units.section().next(offset)) {
    std::optional<DwarfUnit> unit = units.read(offset);
    if (!unit || unit->root_layout.tag != DW_TAG_compile_unit || unit->split_id != skeleton.split_id) continue;
    // Addresses need relocating, so they are in the linked file.
    unit->code.base_address = skeleton.code.base_address;
    unit->code.addresses = skeleton.code.addresses;
    if (unit->format.version < 5) {
      unit->code.lists = bytes_from(skeleton.code.lists, skeleton.root[Attribute::gnu_ranges_base].number);
    }
    return ScopeIndex(*unit, code);
  }
  return std::nullopt;
}

/// By its number in the table of contents of a package. Those that are not needed have no name.
std::string_view section_name(std::uint64_t number) {
  constexpr std::array<std::string_view, 9> kNames{"", ".debug_info.dwo",        "", ".debug_abbrev.dwo",  "",
                                                   "", ".debug_str_offsets.dwo", "", ".debug_rnglists.dwo"};
  return number < kNames.size() ? kNames[number] : "";
}

}  // namespace

SplitUnits::SplitUnits(std::vector<std::string> neighbours, std::string root, const SymbolOptions& options)
    : neighbours_(std::move(neighbours)), root_(std::move(root)), options_(options) {
  std::erase(neighbours_, "");
}

SplitUnits::Found SplitUnits::index(const DwarfUnit& skeleton, CodeBounds code) {
  if (!std::exchange(has_opened_packages_, true)) open_packages();
  for (Package& package : packages_) {
    const auto parts = package.parts.find(skeleton.split_id);
    if (parts == package.parts.end()) continue;
    if (package.file.elf().has_changed()) return {.file = &package.file.elf()};
    if (auto scopes = index_split_unit(package.file, parts->second, skeleton, code))
      return {std::move(scopes), &package.file.elf()};
  }
  DebugFile search;
  for (const std::string& path :
       paths_of(skeleton.text_of(Attribute::dwo_name), skeleton.text_of(Attribute::comp_dir))) {
    std::unique_ptr<ElfFile> file = open_candidate(path, search);
    if (!file) continue;
    const DwarfFile& split = files_.emplace_back(std::move(file));
    if (auto scopes = index_split_unit(split, {}, skeleton, code)) return {std::move(scopes), &split.elf()};
    files_.pop_back();
    search.refuse(path + " is of another build");
  }
  search.refuse(package_refusal_);
  if (!packages_.empty()) search.refuse(packages_.front().file.elf().path() + " lacks units of this build");
  return {.is_lacking = true, .refusal = std::move(search.refusal)};
}

std::string SplitUnits::absent_file_of(const DwarfUnit& unit) const {
  const std::string_view name = unit.text_of(Attribute::dwo_name);
  const auto exists = [](const std::string& path) { return open_regular(path).is_open(); };
  const bool is_absent =
      !name.empty() && std::ranges::none_of(paths_of(name, unit.text_of(Attribute::comp_dir)), exists);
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
      package.parts[read(kHeaderSize + 8 * slot, 8)].emplace(name, part);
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
        read_table_of_contents(packages_.emplace_back(std::move(file)));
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

}  // namespace perfmill::symbols
