#include "symbols/stack/rule_compiler.hpp"

#include <dwarf.h>

#include <array>
#include <bit>

#include "symbols/stack/expression.hpp"

namespace perfmill::symbols {
namespace {

/// One row of DWARF's table: where the caller's values are at one address.
struct FrameRow {
  struct Cell {
    enum class Kind : std::uint8_t { same, undefined, at_offset, is_offset, in_register, at_expression, is_expression };
    Kind kind{};
    std::uint64_t value = 0;  ///< The offset, the register, or the index of the expression.
  };
  static constexpr std::size_t kReturnAddress = kRegisterCount;
  static constexpr std::size_t kIgnored = kRegisterCount + 1;

  Cell frame_address{Cell::Kind::undefined};
  std::uint64_t frame_offset = 0;  ///< If the frame address is in_register.
  std::array<Cell, kRegisterCount + 2> cells{};
};

class FrameProgram {
 public:
  using Cell = FrameRow::Cell;
  using enum Cell::Kind;

  FrameProgram(const CallFrames& frames, const FrameEntry& entry) : frames_(frames), entry_(entry) {}

  bool run_to(std::uint64_t address) {
    if (!run(entry_.initial_instructions, address)) return false;
    initial_ = row_;
    return run(entry_.instructions, address);
  }

  std::optional<FrameRules> rules(const Architecture& architecture) {
    if (row_.frame_address.kind == undefined) return std::nullopt;
    rules_.frame_address = row_.frame_address.kind == in_register
                               ? register_rule(row_.frame_address.value, row_.frame_offset)
                               : expression_rule(row_.frame_address.value, false);
    rules_.is_signal_frame = entry_.is_signal_frame;
    const Cell& returns = cell(entry_.return_column);
    rules_.is_outermost = returns.kind == undefined;
    rules_.return_address = has_rule(returns) ? rule_of(returns) : register_rule(entry_.return_column, 0);
    // Only a signal keeps the registers that the calling convention lets a callee destroy.
    const std::uint32_t kept = entry_.is_signal_frame ? ~0U : architecture.preserved | 1U << architecture.stack_pointer;
    for (std::uint32_t rest = kept; rest != 0; rest &= rest - 1) {
      const auto number = static_cast<std::uint8_t>(std::countr_zero(rest));
      if (has_rule(row_.cells[number])) rules_.registers.emplace_back(rule_of(row_.cells[number])).target = number;
    }
    return has_failed_ ? std::nullopt : std::optional(std::move(rules_));
  }

 private:
  bool run(DwarfCursor in, std::uint64_t address) {
    while (!in.at_end() && location_ <= address && !has_failed_) step(in);
    return !has_failed_ && !in.has_failed();
  }

  void step(DwarfCursor& in) {
    constexpr std::uint64_t kOperandMask = 0x3f;
    const std::uint64_t byte = in.fixed(1);
    switch (byte > kOperandMask ? byte & ~kOperandMask : byte) {
      case DW_CFA_nop:
      case DW_CFA_GNU_window_save:  // On arm64 it tells of an authentication code, which is always removed.
      case 0x2c:                    // DW_CFA_AARCH64_negate_ra_state_with_pc, likewise.
        return;
      case DW_CFA_GNU_args_size:
        return static_cast<void>(in.leb128());
      case DW_CFA_advance_loc:
        return advance(byte & kOperandMask);
      case DW_CFA_advance_loc1:
      case DW_CFA_advance_loc2:
      case DW_CFA_advance_loc4:
        return advance(in.fixed(1U << (byte - DW_CFA_advance_loc1)));
      case DW_CFA_set_loc:
        location_ = frames_.read_pointer(in, entry_.pointer_encoding);
        return;
      case DW_CFA_offset:
        cell(byte & kOperandMask) = {at_offset, factored(in, false)};
        return;
      case DW_CFA_restore:
        return restore(byte & kOperandMask);
      case DW_CFA_restore_extended:
        return restore(in.leb128());
      case DW_CFA_remember_state:
        has_failed_ = remembered_.size() == kMostRemembered;
        return remembered_.push_back(row_);
      case DW_CFA_restore_state:
        has_failed_ = remembered_.empty();
        if (has_failed_) return;
        row_ = remembered_.back();
        return remembered_.pop_back();
      case DW_CFA_def_cfa:
      case DW_CFA_def_cfa_sf:
      case DW_CFA_def_cfa_register:
        row_.frame_address = {in_register, in.leb128()};
        if (byte == DW_CFA_def_cfa_register) return;
        [[fallthrough]];
      case DW_CFA_def_cfa_offset:
      case DW_CFA_def_cfa_offset_sf:
        row_.frame_offset = byte == DW_CFA_def_cfa || byte == DW_CFA_def_cfa_offset ? in.leb128() : factored(in, true);
        return;
      case DW_CFA_def_cfa_expression:
        row_.frame_address = {is_expression, take_expression(in)};
        return;
      default:
        Cell& target = cell(in.leb128());
        target = read_cell(byte, in);
    }
  }

  /// For the instructions whose first operand is a register.
  Cell read_cell(std::uint64_t instruction, DwarfCursor& in) {
    switch (instruction) {
      case DW_CFA_undefined:
        return {undefined};
      case DW_CFA_same_value:
        return {same};
      case DW_CFA_register:
        return {in_register, in.leb128()};
      case DW_CFA_offset_extended:
      case DW_CFA_offset_extended_sf:
        return {at_offset, factored(in, instruction == DW_CFA_offset_extended_sf)};
      case DW_CFA_GNU_negative_offset_extended:
        return {at_offset, -factored(in, false)};
      case DW_CFA_val_offset:
      case DW_CFA_val_offset_sf:
        return {is_offset, factored(in, instruction == DW_CFA_val_offset_sf)};
      case DW_CFA_expression:
        return {at_expression, take_expression(in)};
      case DW_CFA_val_expression:
        return {is_expression, take_expression(in)};
      default:
        has_failed_ = true;
        return {};
    }
  }

  void advance(std::uint64_t units) { location_ += units * entry_.code_alignment; }
  void restore(std::uint64_t number) { cell(number) = initial_.cells[column_of(number)]; }
  std::uint64_t factored(DwarfCursor& in, bool is_signed) const {
    return in.leb128(is_signed) * static_cast<std::uint64_t>(entry_.data_alignment);
  }
  std::uint64_t take_expression(DwarfCursor& in) {
    expressions_.push_back(in.take(in.leb128()));
    return expressions_.size() - 1;
  }
  std::size_t column_of(std::uint64_t number) const {
    if (number < kRegisterCount) return number;
    return number == entry_.return_column ? FrameRow::kReturnAddress : FrameRow::kIgnored;
  }
  Cell& cell(std::uint64_t number) { return row_.cells[column_of(number)]; }
  static bool has_rule(const Cell& cell) { return cell.kind != same && cell.kind != undefined; }

  Rule rule_of(const Cell& cell) {
    if (cell.kind == in_register) return register_rule(cell.value, 0);
    Rule rule = cell.kind == at_offset || cell.kind == is_offset ? Rule{.offset = narrow(cell.value)}
                                                                 : expression_rule(cell.value, true);
    rule.is_in_memory = cell.kind == at_offset || cell.kind == at_expression;
    return rule;
  }
  Rule register_rule(std::uint64_t number, std::uint64_t offset) {
    // No value is known for the number kRegisterCount.
    const auto source = static_cast<std::uint8_t>(std::min<std::uint64_t>(number, kRegisterCount));
    return {.base = Rule::Base::register_value, .source = source, .offset = narrow(offset)};
  }
  Rule expression_rule(std::uint64_t index, bool starts_with_frame_address) {
    rules_.expressions.push_back(decode_expression(expressions_[index], starts_with_frame_address));
    return {.base = Rule::Base::expression, .source = static_cast<std::uint8_t>(rules_.expressions.size() - 1)};
  }
  std::int32_t narrow(std::uint64_t offset) {
    const auto narrowed = static_cast<std::int32_t>(offset);
    has_failed_ = has_failed_ || narrowed != static_cast<std::int64_t>(offset);
    return narrowed;
  }

  /// No compiler comes near it, and it bounds the memory that a bad file can take.
  static constexpr std::size_t kMostRemembered = 256;

  const CallFrames& frames_;
  const FrameEntry& entry_;
  std::uint64_t location_ = entry_.start;
  FrameRow row_;
  FrameRow initial_;
  std::vector<FrameRow> remembered_;
  std::vector<DwarfCursor> expressions_;
  FrameRules rules_;
  bool has_failed_ = false;
};

}  // namespace

std::optional<FrameRules> compile_rules(const CallFrames& frames, const FrameEntry& entry, std::uint64_t address,
                                        const Architecture& architecture) {
  FrameProgram program(frames, entry);
  return program.run_to(address) ? program.rules(architecture) : std::nullopt;
}

}  // namespace perfmill::symbols
