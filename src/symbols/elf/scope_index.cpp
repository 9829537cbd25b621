#include "symbols/elf/scope_index.hpp"

#include <dwarf.h>

#include <limits>

namespace perfmill::symbols {
namespace {

/// Whether the code of a function may be described within it.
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

/// Moves past `entry` and all within it, and says how many lists of children ended on the way; nothing at the end of
/// the unit. Asking a parent for its sibling instead would read its children again, as only GCC links siblings.
std::optional<std::size_t> skip(Dwarf_Die& entry) {
  Dwarf_Die next{};
  const int result = dwarf_siblingof(&entry, &next);
  if (result < 0 || next.addr == nullptr) return std::nullopt;
  std::size_t ended = 0;
  for (; *static_cast<char*>(next.addr) == 0; ++ended) {
    void* const after = static_cast<char*>(next.addr) + 1;
    if (dwarf_die_addr_die(dwarf_cu_getdwarf(entry.cu), after, &next) == nullptr || next.cu != entry.cu) return {};
  }
  if (result != 0 && ended == 0) return std::nullopt;
  entry = next;
  return ended;
}

/// libdw 0.188 would look for an entry of DWARF 5's supplementary file in the file that refers to it.
bool follow(Dwarf_Attribute reference, Dwarf_Die& entry) {
  if (reference.form != DW_FORM_ref_sup4 && reference.form != DW_FORM_ref_sup8) {
    return dwarf_formref_die(&reference, &entry) != nullptr;
  }
  reference.form = reference.form == DW_FORM_ref_sup4 ? DW_FORM_data4 : DW_FORM_data8;
  Dwarf* const shared = dwarf_getalt(dwarf_cu_getdwarf(reference.cu));
  Dwarf_Word offset = 0;
  return shared != nullptr && dwarf_formudata(&reference, &offset) == 0 &&
         dwarf_offdie(shared, offset, &entry) != nullptr;
}

/// From the entry, or from the declaration that it refers to.
const char* inherited_text(Dwarf_Die entry, unsigned attribute) {
  constexpr int kLongestChain = 16;
  Dwarf_Attribute found;
  for (int step = 0; step < kLongestChain; ++step) {
    if (dwarf_attr(&entry, attribute, &found) != nullptr) return dwarf_formstring(&found);
    const bool refers = dwarf_attr(&entry, DW_AT_abstract_origin, &found) != nullptr ||
                        dwarf_attr(&entry, DW_AT_specification, &found) != nullptr;
    if (!refers || !follow(found, entry)) break;
  }
  return nullptr;
}

}  // namespace

std::string_view text_of(Dwarf_Die entry, unsigned attribute) {
  Dwarf_Attribute found;
  const char* text = dwarf_formstring(dwarf_attr(&entry, attribute, &found));
  return text != nullptr ? text : "";
}

std::uint64_t number_of(Dwarf_Die entry, unsigned attribute, std::uint64_t absent) {
  Dwarf_Attribute found;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr(&entry, attribute, &found), &value) == 0 ? value : absent;
}

void read_ranges(Dwarf_Die& entry, const RangeVisitor& visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) visit(start, end);
}

ScopeIndex::ScopeIndex(Dwarf_Die unit, CodeBounds code, const RangeReader& ranges_of) {
  std::vector<RangeMap::Range> ranges;
  const RangeVisitor add_range = [&](std::uint64_t start, std::uint64_t end) {
    if (start < end && code.contains(start)) ranges.push_back({start, end, scopes_.size()});
  };
  std::vector<std::optional<std::size_t>> enclosing(1);  // The scope at each depth.
  Dwarf_Die entry;
  if (dwarf_child(&unit, &entry) != 0) return;

  while (true) {
    const int tag = dwarf_tag(&entry);
    std::optional<std::size_t> scope = tag == DW_TAG_subprogram ? std::nullopt : enclosing.back();
    if (tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && scope)) {
      const std::size_t known = ranges.size();
      // Most functions are mere declarations, which their abbreviation tells.
      if (dwarf_hasattr(&entry, DW_AT_low_pc) != 0 || dwarf_hasattr(&entry, DW_AT_ranges) != 0) {
        ranges_of(entry, add_range);
      }
      // An inlined call may have no code but that of the calls within it.
      if (ranges.size() != known || scope) {
        scopes_.push_back({{.caller = scope}, entry});
        scope = scopes_.size() - 1;
      }
    }
    if (Dwarf_Die child; may_hold_code(tag) && dwarf_child(&entry, &child) == 0) {
      enclosing.push_back(scope);
      entry = child;
      continue;
    }
    const std::optional<std::size_t> ended = skip(entry);
    if (!ended || *ended >= enclosing.size()) break;
    enclosing.resize(enclosing.size() - *ended);
  }
  by_address_ = RangeMap(std::move(ranges));
}

const Scope& ScopeIndex::at(std::size_t number) {
  auto& [scope, entry] = scopes_[number];
  if (entry.addr == nullptr) return scope;
  const char* name = inherited_text(entry, DW_AT_linkage_name);
  if (name == nullptr) name = inherited_text(entry, DW_AT_MIPS_linkage_name);
  if (name == nullptr) name = inherited_text(entry, DW_AT_name);
  if (name != nullptr) scope.name = name;
  scope.call_line = static_cast<std::uint32_t>(number_of(entry, DW_AT_call_line));
  scope.call_file = number_of(entry, DW_AT_call_file, std::numeric_limits<std::uint64_t>::max());
  entry = {};
  return scope;
}

void ScopeIndex::read_all() {
  for (std::size_t number = 0; number < scopes_.size(); ++number) at(number);
}

}  // namespace perfmill::symbols
