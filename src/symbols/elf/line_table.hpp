#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "perfmill/bytes.hpp"
#include "symbols/elf/range_map.hpp"
#include "symbols/elf/scope_index.hpp"

namespace perfmill::symbols {

/// The rows of a unit's line program. libdw sorts those of all its sequences into one list, in which a discarded
/// function, or the last row of the one before, can stand for live code; here each sequence is kept apart.
class LineTable {
 public:
  struct Row {
    std::uint64_t address = 0;
    std::uint32_t file = 1;
    std::uint32_t line = 1;
  };

  /// Of a damaged program it has the sequences that are whole.
  LineTable(Bytes section, std::uint64_t offset, bool swapped, CodeBounds code);

  std::optional<Row> find(std::uint64_t address) const;
  /// Of the code that has rows.
  const std::vector<RangeMap::Range>& ranges() const { return sequences_.ranges(); }

 private:
  std::vector<Row> rows_;
  std::vector<std::size_t> first_rows_{0};  ///< Of each sequence, and then the end of the last.
  RangeMap sequences_;
};

}  // namespace perfmill::symbols
