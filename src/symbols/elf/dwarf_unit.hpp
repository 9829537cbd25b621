#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "symbols/elf/range_map.hpp"

namespace perfmill::symbols {

/// Tells live code from what the linker discarded, whose DWARF stays behind at address 0 or near it.
struct CodeBounds {
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  bool contains(std::uint64_t address) const { return address >= start && address < end; }
};

/// Appends the address ranges of an entry, each with `number`.
void add_ranges(Dwarf_Die& entry, std::size_t number, CodeBounds code, std::vector<RangeMap::Range>& ranges);

/// The functions of a compilation unit and the calls that were inlined into them, by address, from one walk.
class ScopeIndex {
 public:
  struct Scope {
    Dwarf_Die entry{};
    std::optional<std::size_t> caller;  ///< The scope that it was inlined into, which has a lower number.
  };

  ScopeIndex(Dwarf_Die unit, CodeBounds code);

  std::optional<std::size_t> innermost(std::uint64_t address) const { return by_address_.find(address); }
  const Scope& operator[](std::size_t number) const { return scopes_[number]; }

 private:
  std::vector<Scope> scopes_;
  RangeMap by_address_;
};

/// A function's linkage name, or else its plain one; empty if it has none.
std::string_view function_name(Dwarf_Die entry);

struct SourceLine {
  const char* file = nullptr;  ///< Perhaps relative to the directory of the compilation.
  std::uint32_t line = 0;
};

SourceLine line_at(Dwarf_Die unit, std::uint64_t address);
/// Where the call stood that was inlined.
SourceLine call_site(Dwarf_Die unit, Dwarf_Die inlined);

}  // namespace perfmill::symbols
