#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "symbols/elf/dwarf_units.hpp"
#include "symbols/elf/range_map.hpp"

namespace perfmill::symbols {

/// A function, or a call that was inlined.
struct Scope {
  std::uint32_t from_caller = 0;  ///< How many scopes earlier the one that it was inlined into is.
  std::uint32_t name = 0;
  std::uint32_t call_line = 0;
  std::uint32_t call_file = 0;  ///< In the unit's line table.

  const Scope* caller() const { return from_caller != 0 ? this - from_caller : nullptr; }
};

/// The scopes of a compilation unit by address. After one walk over its entries, the unit's bytes are not needed.
/// A function's scopes stay packed, and their addresses unread, until it is asked about.
class ScopeIndex {
 public:
  ScopeIndex(const DwarfUnit& unit, CodeBounds code);

  std::size_t packed_size() const { return packed_.size(); }
  /// False once damage has hidden some scopes.
  bool is_whole() const { return is_whole_; }
  /// Null if no function has the address.
  const Scope* innermost(std::uint64_t address);
  /// The linkage name, or else the plain one, as from DwarfUnit::place_of_text().
  Bytes name_of(const Scope& scope) const { return names_[scope.name]; }
  /// The line on which the function is declared, or 0.
  std::uint32_t start_line_of(const Scope& scope) const { return start_lines_[scope.name]; }

 private:
  class Builder;

  struct Scopes {
    std::vector<Scope> all;
    RangeMap by_address;
  };

  struct Function {
    std::size_t packed_start = 0;
    std::size_t packed_end = 0;
    std::unique_ptr<Scopes> scopes;
  };

  void visit(CodePlace place, const CodeRanges::Visitor& visitor);
  Scopes unpack(const Function& function);

  CodeRanges ranges_;
  CodeBounds code_;
  std::uint64_t list_bytes_read_ = 0;
  bool is_whole_ = true;
  std::vector<std::byte> packed_;  ///< The place and fields of each scope, as LEB128.
  std::vector<Function> functions_;
  RangeMap by_address_;  ///< Of the functions.
  std::vector<Bytes> names_;
  std::vector<std::uint32_t> start_lines_;  ///< One for each name.
  std::deque<std::string> own_names_;       ///< Those that are in the entries themselves.
};

}  // namespace perfmill::symbols
