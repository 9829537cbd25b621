#include "symbols/elf/line_table.hpp"

#include <dwarf.h>

#include <algorithm>
#include <array>

namespace perfmill::symbols {
namespace {

class LineProgram {
 public:
  enum class Step : std::uint8_t { nothing, row, end_of_sequence };

  LineProgram(Bytes program, const DwarfUnit& unit, LineTable::Files& files)
      : program_(program), unit_(unit), files_(files), format_(unit.format), in_(program, 0, unit.format.swapped) {
    format_.offset_size = read_initial_length(in_).offset_size;
    const std::uint64_t version = in_.fixed(2);
    if (version >= 5) in_.take(2);  // The sizes of an address and a segment selector.

    DwarfCursor header = in_.take(in_.fixed(format_.offset_size));
    instruction_size_ = header.fixed(1);
    header.take(version >= 4 ? 2 : 1);  // Operations in an instruction, and whether rows start as statements.
    line_base_ = static_cast<std::int8_t>(header.fixed(1));
    line_range_ = header.fixed(1);
    first_special_ = header.fixed(1);
    for (std::size_t opcode = 1; opcode < first_special_; ++opcode) {
      operand_counts_[opcode] = static_cast<std::uint8_t>(header.fixed(1));
    }
    is_readable_ = version >= 2 && version <= 5 && line_range_ != 0 && !header.has_failed();
    if (is_readable_) version >= 5 ? read_tables(header) : read_lists(header);
    is_readable_ = is_readable_ && !has_too_much_text();
  }

  bool is_readable() const { return is_readable_; }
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
  /// Rows may share a name, so a small table could otherwise ask for copies of quadratic size.
  bool has_too_much_text() const { return text_size_ > (1 << 20) + 64 * program_.size(); }

  std::string text_of(DwarfValue value) {
    const std::string_view text = has_too_much_text() ? "" : text_in(unit_.place_of_text(value, program_));
    text_size_ += text.size();
    return std::string(text);
  }

  std::string read_text(DwarfCursor& in) { return text_of(read_value(in, DW_FORM_string, format_)); }

  /// Before DWARF 5, directory 0 is that of the compilation, and files count from 1.
  void read_lists(DwarfCursor& header) {
    files_.directories.emplace_back(unit_.text_of(Attribute::comp_dir));
    for (std::string name; !(name = read_text(header)).empty();) files_.directories.push_back(name);
    files_.files.emplace_back();
    while (read_file(header)) continue;
  }

  bool read_file(DwarfCursor& in) {
    std::string name = read_text(in);
    if (name.empty()) return false;
    files_.files.push_back({std::move(name), in.leb128()});
    in.leb128();  // The time.
    in.leb128();  // The size.
    return true;
  }

  void read_tables(DwarfCursor& header) {
    for (LineTable::Files::File& each : read_table(header)) files_.directories.push_back(std::move(each.name));
    files_.files = read_table(header);
  }

  std::vector<LineTable::Files::File> read_table(DwarfCursor& header) {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> columns(header.fixed(1));
    for (auto& [content, form] : columns) {
      content = header.leb128();
      form = header.leb128();
    }
    std::vector<LineTable::Files::File> rows;
    for (std::uint64_t left = header.leb128(); left > 0; --left) {
      const std::uint64_t start = header.offset();
      LineTable::Files::File row;
      for (const auto& [content, form] : columns) {
        const DwarfValue value = read_value(header, form, format_);
        if (content == DW_LNCT_path) row.name = text_of(value);
        if (content == DW_LNCT_directory_index) row.directory = value.number;
      }
      if (header.offset() == start) break;
      rows.push_back(std::move(row));
    }
    return rows;
  }

  std::uint64_t advance_of(std::uint64_t special) const {
    return (special - first_special_) / line_range_ * instruction_size_;
  }

  Step extended_step(LineTable::Row& row) {
    const std::uint64_t length = in_.leb128();
    DwarfCursor instruction = in_.take(length);
    const std::uint64_t opcode = instruction.fixed(1);
    if (opcode == DW_LNE_set_address) row.address = instruction.fixed(static_cast<unsigned>(length - 1));
    if (opcode == DW_LNE_define_file) read_file(instruction);
    return opcode == DW_LNE_end_sequence ? Step::end_of_sequence : Step::nothing;
  }

  Bytes program_;
  const DwarfUnit& unit_;
  LineTable::Files& files_;
  DwarfFormat format_;
  DwarfCursor in_;
  bool is_readable_ = false;
  std::uint64_t text_size_ = 0;
  std::uint64_t instruction_size_ = 0;
  std::int8_t line_base_ = 0;
  std::uint64_t line_range_ = 0;
  std::uint64_t first_special_ = 0;
  std::array<std::uint8_t, 256> operand_counts_{};
};

}  // namespace

LineTable::LineTable(Bytes program, const DwarfUnit& unit, CodeBounds code)
    : compiled_in_(unit.text_of(Attribute::comp_dir)) {
  std::vector<RangeMap::Range> ranges;
  Row row;
  LineProgram steps(program, unit, files_);
  is_readable_ = program.empty() || steps.is_readable();
  while (steps.has_more()) {
    const LineProgram::Step step = steps.step(row);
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
  rows_.shrink_to_fit();
  sequences_ = RangeMap(std::move(ranges));
}

std::string LineTable::path_of(std::uint64_t file) const {
  if (file >= files_.files.size()) return {};
  const auto& [name, directory] = files_.files[file];
  if (name.empty() || name.starts_with('/')) return name;
  if (directory >= files_.directories.size()) return {};
  const std::string path = files_.directories[directory].empty() ? name : files_.directories[directory] + '/' + name;
  const bool is_whole = path.starts_with('/') || compiled_in_.empty() || path.starts_with(compiled_in_ + '/');
  return is_whole ? path : compiled_in_ + '/' + path;
}

std::optional<LineTable::Row> LineTable::find(std::uint64_t address) const {
  const std::optional<std::size_t> sequence = sequences_.find(address);
  if (!sequence) return std::nullopt;
  const Row* const first = rows_.data() + first_rows_[*sequence];
  const Row* const end = rows_.data() + first_rows_[*sequence + 1];
  return *(std::ranges::upper_bound(first, end, address, {}, &Row::address) - 1);
}

}  // namespace perfmill::symbols
