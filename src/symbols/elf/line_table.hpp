#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "symbols/elf/dwarf_units.hpp"
#include "symbols/elf/range_map.hpp"

namespace perfmill::symbols {

/// The rows of a unit's line program, and the names of its files. Each sequence is kept apart: in one sorted list, a
/// discarded function, or the last row of the one before, could stand for live code.
class LineTable {
 public:
  struct Row {
    std::uint64_t address = 0;
    std::uint32_t file = 1;
    std::uint32_t line = 1;
  };

  struct Files {
    struct File {
      std::string name;
      std::uint64_t directory = 0;
    };
    std::vector<std::string> directories;
    std::vector<File> files;
  };

  /// Of a damaged program it has the sequences that are whole.
  LineTable(Bytes program, const DwarfUnit& unit, CodeBounds code);

  /// False if its header is damaged.
  bool is_readable() const { return is_readable_; }
  std::optional<Row> find(std::uint64_t address) const;
  /// Of the code that has rows.
  const std::vector<RangeMap::Range>& ranges() const { return sequences_.ranges(); }
  /// Empty if there is no such file. It is relative only if the directory of the compilation is.
  std::string path_of(std::uint64_t file) const;

 private:
  std::string compiled_in_;
  bool is_readable_ = false;
  Files files_;
  std::vector<Row> rows_;
  std::vector<std::size_t> first_rows_{0};  ///< Of each sequence, and then the end of the last.
  RangeMap sequences_;
};

}  // namespace perfmill::symbols
