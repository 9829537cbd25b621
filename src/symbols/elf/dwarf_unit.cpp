#include "symbols/elf/dwarf_unit.hpp"

#include <dwarf.h>

namespace perfmill::symbols {
namespace {

/// Whether the code of a function may be described within it. Most entries are types and variables, and are skipped.
bool may_hold_code(int tag) {
  switch (tag) {
    case DW_TAG_subprogram:
    case DW_TAG_inlined_subroutine:
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
      return true;
    default:
      return false;
  }
}

Dwarf_Word number_of(Dwarf_Die& entry, unsigned name, Dwarf_Word absent) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value) == 0 ? value : absent;
}

}  // namespace

void add_ranges(Dwarf_Die& entry, std::size_t number, CodeBounds code, std::vector<RangeMap::Range>& ranges) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
    if (start < end && code.contains(start)) ranges.push_back({start, end, number});
  }
}

ScopeIndex::ScopeIndex(Dwarf_Die unit, CodeBounds code) {
  // Without sibling links libdw skips an entry by reading all that is within it, which is quadratic in the depth.
  constexpr std::size_t kDeepest = 1000;
  std::vector<RangeMap::Range> ranges;
  std::vector<Scope> path;  // At each depth the next entry, and the scope around it.
  if (Dwarf_Die first; dwarf_child(&unit, &first) == 0) path.push_back({first, std::nullopt});

  while (!path.empty()) {
    auto [entry, around] = path.back();
    if (dwarf_siblingof(&entry, &path.back().entry) != 0) path.pop_back();
    const int tag = dwarf_tag(&entry);
    if (!may_hold_code(tag)) continue;

    if (tag == DW_TAG_subprogram) around.reset();
    if (tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && around)) {
      const std::size_t known = ranges.size();
      add_ranges(entry, scopes_.size(), code, ranges);
      // An inlined call may have no code but that of the calls within it.
      if (ranges.size() != known || around) {
        scopes_.push_back({entry, around});
        around = scopes_.size() - 1;
      }
    }
    if (Dwarf_Die child; path.size() < kDeepest && dwarf_child(&entry, &child) == 0) path.push_back({child, around});
  }
  by_address_ = RangeMap(std::move(ranges));
}

std::string_view function_name(Dwarf_Die entry) {
  for (const unsigned kind : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    Dwarf_Attribute attribute;
    if (const char* name = dwarf_formstring(dwarf_attr_integrate(&entry, kind, &attribute))) return name;
  }
  return {};
}

SourceLine line_at(Dwarf_Die unit, std::uint64_t address) {
  Dwarf_Line* const row = dwarf_getsrc_die(&unit, address);
  int line = 0;
  if (dwarf_lineno(row, &line) != 0) return {};
  return {dwarf_linesrc(row, nullptr, nullptr), static_cast<std::uint32_t>(line)};
}

SourceLine call_site(Dwarf_Die unit, Dwarf_Die inlined) {
  Dwarf_Files* files = nullptr;
  std::size_t count = 0;
  if (dwarf_getsrcfiles(&unit, &files, &count) != 0) return {};
  return {dwarf_filesrc(files, number_of(inlined, DW_AT_call_file, count), nullptr, nullptr),
          static_cast<std::uint32_t>(number_of(inlined, DW_AT_call_line, 0))};
}

}  // namespace perfmill::symbols
