#include "symbols/elf/line_table.hpp"

#include <dwarf.h>

#include <algorithm>
#include <array>

#include "symbols/elf/dwarf_cursor.hpp"

namespace perfmill::symbols {
namespace {

class LineProgram {
 public:
  enum class Step : std::uint8_t { nothing, row, end_of_sequence };

  /// Skips the names of the files, which libdw reads.
  LineProgram(Bytes section, std::uint64_t offset, bool swapped) : in_(section, offset, swapped) {
    std::uint64_t length = in_.fixed(4);
    const unsigned offset_size = length == DWARF3_LENGTH_64_BIT ? 8 : 4;
    if (offset_size == 8) length = in_.fixed(8);
    in_ = in_.take(length);
    const std::uint64_t version = in_.fixed(2);
    if (version >= 5) in_.take(2);  // The sizes of an address and a segment selector.

    DwarfCursor header = in_.take(in_.fixed(offset_size));
    instruction_size_ = header.fixed(1);
    header.take(version >= 4 ? 2 : 1);  // Operations in an instruction, and whether rows start as statements.
    line_base_ = static_cast<std::int8_t>(header.fixed(1));
    line_range_ = header.fixed(1);
    first_special_ = header.fixed(1);
    for (std::size_t opcode = 1; opcode < first_special_; ++opcode) {
      operand_counts_[opcode] = static_cast<std::uint8_t>(header.fixed(1));
    }
    is_readable_ = version >= 2 && version <= 5 && line_range_ != 0 && !header.has_failed();
  }

  bool has_more() const { return is_readable_ && !in_.has_failed(); }

  Step step(LineTable::Row& row) {
    const std::uint64_t opcode = in_.fixed(1);
    if (opcode >= first_special_) {
      row.address += advance_of(opcode);
      row.line += static_cast<std::uint32_t>(line_base_ + (opcode - first_special_) % line_range_);
      return Step::row;
    }
    switch (opcode) {
      case 0:
        return extended_step(row);
      case DW_LNS_copy:
        return Step::row;
      case DW_LNS_advance_pc:
        row.address += in_.leb128() * instruction_size_;
        break;
      case DW_LNS_const_add_pc:
        row.address += advance_of(255);
        break;
      case DW_LNS_fixed_advance_pc:
        row.address += in_.fixed(2);
        break;
      case DW_LNS_advance_line:
        row.line += static_cast<std::uint32_t>(in_.leb128(/*is_signed=*/true));
        break;
      case DW_LNS_set_file:
        row.file = static_cast<std::uint32_t>(in_.leb128());
        break;
      default:
        for (unsigned operand = 0; operand < operand_counts_[opcode]; ++operand) in_.leb128();
    }
    return Step::nothing;
  }

 private:
  std::uint64_t advance_of(std::uint64_t special) const {
    return (special - first_special_) / line_range_ * instruction_size_;
  }

  Step extended_step(LineTable::Row& row) {
    const std::uint64_t length = in_.leb128();
    DwarfCursor instruction = in_.take(length);
    const std::uint64_t opcode = instruction.fixed(1);
    if (opcode == DW_LNE_set_address) row.address = instruction.fixed(static_cast<unsigned>(length - 1));
    return opcode == DW_LNE_end_sequence ? Step::end_of_sequence : Step::nothing;
  }

  DwarfCursor in_;
  bool is_readable_ = false;
  std::uint64_t instruction_size_ = 0;
  std::int8_t line_base_ = 0;
  std::uint64_t line_range_ = 0;
  std::uint64_t first_special_ = 0;
  std::array<std::uint8_t, 256> operand_counts_{};
};

}  // namespace

LineTable::LineTable(Bytes section, std::uint64_t offset, bool swapped, CodeBounds code) {
  std::vector<RangeMap::Range> ranges;
  Row row;
  for (LineProgram program(section, offset, swapped); program.has_more();) {
    const LineProgram::Step step = program.step(row);
    const std::size_t first = first_rows_.back();
    const bool has_rows = rows_.size() > first;
    if (step == LineProgram::Step::row) {
      // Of several rows at one address the last counts.
      if (!has_rows || row.address > rows_.back().address) rows_.push_back(row);
      if (row.address == rows_.back().address) rows_.back() = row;
    } else if (step == LineProgram::Step::end_of_sequence) {
      if (has_rows && code.contains(rows_[first].address)) {
        ranges.push_back({rows_[first].address, row.address, ranges.size()});
        first_rows_.push_back(rows_.size());
      }
      rows_.resize(first_rows_.back());
      row = {};
    }
  }
  sequences_ = RangeMap(std::move(ranges));
}

std::optional<LineTable::Row> LineTable::find(std::uint64_t address) const {
  const std::optional<std::size_t> sequence = sequences_.find(address);
  if (!sequence) return std::nullopt;
  const Row* const first = rows_.data() + first_rows_[*sequence];
  const Row* const end = rows_.data() + first_rows_[*sequence + 1];
  return *(std::ranges::upper_bound(first, end, address, {}, &Row::address) - 1);
}

}  // namespace perfmill::symbols
