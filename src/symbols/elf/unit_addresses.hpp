#pragma once

#include <cstdint>
#include <vector>

#include "symbols/elf/code_ranges.hpp"
#include "symbols/elf/range_map.hpp"

namespace perfmill::symbols {

/// Which unit has the code at an address.
class UnitAddresses {
 public:
  UnitAddresses() = default;
  /// The number of a range is the offset of its unit.
  explicit UnitAddresses(std::vector<RangeMap::Range> ranges);
  /// From .debug_aranges.
  static UnitAddresses listed_in(Bytes section, bool swapped, CodeBounds code);

  /// The offsets of the units that have code, in order.
  const std::vector<std::uint64_t>& offsets() const { return offsets_; }
  /// An index into offsets().
  std::optional<std::size_t> find(std::uint64_t address) const;

 private:
  std::vector<std::uint64_t> offsets_;
  RangeMap from_last_;
};

}  // namespace perfmill::symbols
