#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "symbols/elf/range_map.hpp"

namespace perfmill::symbols {

/// Empty or `absent` unless the entry itself has the attribute.
std::string_view text_of(Dwarf_Die entry, unsigned attribute);
std::uint64_t number_of(Dwarf_Die entry, unsigned attribute, std::uint64_t absent = 0);

using RangeVisitor = std::function<void(std::uint64_t start, std::uint64_t end)>;
/// Visits the addresses of an entry's code.
using RangeReader = std::function<void(Dwarf_Die& entry, const RangeVisitor& visit)>;
/// The one for all but split units.
void read_ranges(Dwarf_Die& entry, const RangeVisitor& visit);

/// Tells live code from what the linker discarded, whose DWARF stays behind at address 0 or near it.
struct CodeBounds {
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  bool contains(std::uint64_t address) const { return address >= start && address < end; }
};

/// A function, or a call that was inlined.
struct Scope {
  std::optional<std::size_t> caller;  ///< The scope that it was inlined into.
  std::string_view name;              ///< The linkage name, or else the plain one.
  std::uint32_t call_line = 0;
  std::uint64_t call_file = 0;  ///< In the unit's line table.
};

/// The scopes of a compilation unit by address, from one walk over its entries.
class ScopeIndex {
 public:
  ScopeIndex(Dwarf_Die unit, CodeBounds code, const RangeReader& ranges_of);

  std::optional<std::size_t> innermost(std::uint64_t address) const { return by_address_.find(address); }
  /// Its attributes are read when it is first asked for.
  const Scope& at(std::size_t number);
  /// Reads those of all, after which only the unit's strings are still needed.
  void read_all();

 private:
  struct Known {
    Scope scope;
    Dwarf_Die unread{};
  };

  std::vector<Known> scopes_;
  RangeMap by_address_;
};

}  // namespace perfmill::symbols
