#include "symbols/stack/unwind_table.hpp"

#include <dwarf.h>
#include <gelf.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <utility>

#include "symbols/stack/known_code.hpp"

namespace perfmill::symbols {
namespace {

using Operations = std::span<const Dwarf_Op>;

/// No compiler comes near it, and it bounds what a bad file can put into the cache.
constexpr std::size_t kLongestExpression = 64;

/// One that is malformed comes out empty, and so has no value.
Expression copy_expression(Operations operations) {
  if (operations.size() > kLongestExpression) return {};
  Expression expression;
  for (const Dwarf_Op& operation : operations) {
    expression.push_back({operation.atom, operation.number, operation.number2});
    if (operation.atom != DW_OP_skip && operation.atom != DW_OP_bra) continue;
    constexpr std::uint64_t kBranchSize = 3;
    const auto distance = static_cast<std::uint64_t>(static_cast<std::int16_t>(operation.number));
    const std::uint64_t offset = operation.offset + kBranchSize + distance;
    const auto target = std::ranges::find(operations, offset, &Dwarf_Op::offset);
    if (target == operations.end() && offset < operations.back().offset) return {};
    expression.back().operand = static_cast<std::uint64_t>(target - operations.begin());
  }
  return expression;
}

/// For a register or the frame address, plus a constant.
std::optional<Rule> as_sum(Operations operations) {
  if (operations.empty() || operations.size() > 2) return std::nullopt;
  const Dwarf_Op& first = operations.front();
  Rule rule;
  std::uint64_t offset = 0;
  if (first.atom == DW_OP_bregx && first.number < kRegisterCount) {
    rule = {.base = Rule::Base::register_value, .source = static_cast<std::uint8_t>(first.number)};
    offset = first.number2;
  } else if (first.atom != DW_OP_call_frame_cfa) {
    return std::nullopt;
  }
  if (operations.size() == 2) {
    if (operations[1].atom != DW_OP_plus_uconst) return std::nullopt;
    offset += operations[1].number;
  }
  rule.offset = static_cast<std::int32_t>(offset);
  return rule.offset == static_cast<std::int64_t>(offset) ? std::optional(rule) : std::nullopt;
}

Rule compile_value(Operations operations, FrameRules& rules) {
  if (const auto sum = as_sum(operations)) return *sum;
  rules.expressions.push_back(copy_expression(operations));
  return {.base = Rule::Base::expression, .source = static_cast<std::uint8_t>(rules.expressions.size() - 1)};
}

Rule value_of_register(std::uint64_t number, FrameRules& rules) {
  return compile_value(std::array{Dwarf_Op{.atom = DW_OP_bregx, .number = number}}, rules);
}

Rule compile_location(Operations operations, FrameRules& rules) {
  if (operations.back().atom == DW_OP_regx) return value_of_register(operations.back().number, rules);
  const bool is_value = operations.back().atom == DW_OP_stack_value;
  Rule rule = compile_value(operations.first(operations.size() - (is_value ? 1 : 0)), rules);
  rule.is_in_memory = !is_value;
  return rule;
}

/// Empty if the call frame information, which may be null, says nothing usable of the link-time address.
std::optional<FrameRules> compile_rules(Dwarf_CFI* information, std::uint64_t address,
                                        const Architecture& architecture) {
  Dwarf_Frame* frame = nullptr;
  if (information == nullptr || dwarf_cfi_addrframe(information, address, &frame) != 0) return std::nullopt;
  const std::unique_ptr<void, void (*)(void*)> owner(frame, std::free);

  FrameRules rules;
  std::array<Dwarf_Op, 3> room{};
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0) return std::nullopt;
  rules.frame_address = compile_value({operations, count}, rules);

  const int column = dwarf_frame_info(frame, nullptr, nullptr, &rules.is_signal_frame);
  if (column < 0 || dwarf_frame_register(frame, column, room.data(), &operations, &count) != 0) return std::nullopt;
  rules.is_outermost = count == 0 && operations != nullptr;  // "Undefined", as against "the same value".
  rules.return_address = count != 0 ? compile_location({operations, count}, rules)
                                    : value_of_register(static_cast<std::uint64_t>(column), rules);

  // A register without a rule goes by the calling convention: libdw's own defaults lose x86-64's rbx.
  for (std::uint8_t number = 0; number < kRegisterCount; ++number) {
    const bool is_preserved = ((architecture.preserved >> number) & 1U) != 0;
    if (!is_preserved && number != architecture.stack_pointer && !rules.is_signal_frame) continue;
    if (dwarf_frame_register(frame, number, room.data(), &operations, &count) != 0) return std::nullopt;
    if (count == 0) continue;
    rules.registers.push_back(compile_location({operations, count}, rules));
    rules.registers.back().target = number;
  }
  return rules;
}

}  // namespace

UnwindTable::UnwindTable(std::vector<std::unique_ptr<ElfFile>> files) : files_(std::move(files)) {
  Elf* const binary = files_.front()->get();
  GElf_Ehdr header;
  if (gelf_getehdr(binary, &header) == nullptr) return;
  architecture_ = find_architecture(header.e_machine, header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8);
  entry_point_ = header.e_entry;
  eh_frame_.reset(dwarf_getcfi_elf(binary));
}

CodeSite UnwindTable::describe(std::uint64_t file_offset) {
  if (architecture_ == nullptr) return {.kind = CodeSite::Kind::foreign};
  CodeSite site{.kind = CodeSite::Kind::no_rules, .architecture = architecture_};
  const auto address = files_.front()->address_at(file_offset);
  if (!address) return site;

  constexpr std::uint64_t kLongestEntryCode = 128;
  site.ends_call = ends_call(*files_.front(), *architecture_, *address);
  if (auto rules = rules_at(*address)) {
    site.kind = CodeSite::Kind::has_rules;
    site.rules = std::move(*rules);
  } else if (entry_point_ != 0 && *address - entry_point_ < kLongestEntryCode) {
    site.kind = CodeSite::Kind::entry_point;
  }
  return site;
}

std::optional<FrameRules> UnwindTable::rules_at(std::uint64_t address) {
  // This comes first because what old kernels say of their trampoline skips the interrupted function.
  if (auto rules = signal_return_rules(*files_.front(), *architecture_, address)) return rules;
  if (auto rules = compile_rules(eh_frame_.get(), address, *architecture_)) return rules;
  if (auto rules = compile_rules(debug_frame(), address, *architecture_)) return rules;
  return plt_rules(*files_.front(), *architecture_, address);
}

/// Opening DWARF unpacks all its sections, so that waits until .eh_frame has failed.
Dwarf_CFI* UnwindTable::debug_frame() {
  if (!std::exchange(has_sought_dwarf_, true)) {
    for (const auto& file : files_) {
      if (dwarf_ || (file->section(".debug_frame") == nullptr && file->section(".zdebug_frame") == nullptr)) continue;
      dwarf_.reset(dwarf_begin_elf(file->get(), DWARF_C_READ, nullptr));
    }
  }
  return dwarf_ ? dwarf_getcfi(dwarf_.get()) : nullptr;
}

}  // namespace perfmill::symbols
