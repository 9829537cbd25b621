#include "symbols/stack/frame_cursor.hpp"

#include <elf.h>

#include <array>
#include <bit>

#include "symbols/stack/expression.hpp"
#include "symbols/stack/unwind_table.hpp"

namespace perfmill::symbols {

using Kind = CodeSite::Kind;

const CodeSite& find_caller(RuleCache& sites, const AddressSpace& space, const Architecture& architecture,
                            std::uint64_t& return_address) {
  return_address &= architecture.code_mask;
  // A call can be the last instruction of its function.
  const CodeSite* site = &sites.find(space, return_address - 1);
  if (architecture.machine != EM_AARCH64) return *site;
  // An authentication code takes all the bits that the kernel's addresses leave, and no recording says how many.
  for (const unsigned address_bits : {47U, 42U, 39U}) {
    if (site->kind != Kind::unmapped) break;
    return_address = detail::bits(return_address, 0, address_bits);
    site = &sites.find(space, return_address - 1);
  }
  return *site;
}

FrameCursor::FrameCursor(RuleCache& sites, const AddressSpace& space, const Architecture& architecture,
                         std::uint64_t program_counter, const RegisterFile& registers, const StackDump& stack,
                         std::uint64_t time)
    : sites_(sites),
      space_(space),
      architecture_(architecture),
      stack_(stack),
      program_counter_(program_counter),
      site_(&sites.find(space, program_counter)),
      registers_(registers),
      floor_(stack.start()),
      // Only the innermost frames can do without a word of the stack.
      steps_left_(stack.size() / architecture.word_size + 4),
      time_(time) {}

std::optional<StackEnd> FrameCursor::step() {
  if (site_->kind == Kind::unmapped) return StackEnd::no_mapping;
  if (site_->kind == Kind::no_binary) return StackEnd::no_binary;
  if (site_->kind != Kind::jit && site_->architecture != &architecture_) return StackEnd::unsupported_architecture;
  if (site_->rules.is_outermost || is_planted_ || (site_->starts_stack && !was_interrupted_)) return StackEnd::complete;
  if (steps_left_-- == 0) return StackEnd::bad_frame;
  if (!registers_.get(architecture_.stack_pointer)) return follow_frame_pointer();
  if (site_->kind == Kind::has_rules) return follow_rules(site_->rules);
  if (const auto rules = RuleCache::generated_rules(*site_, address().address, time_, architecture_)) {
    return rules->is_outermost ? StackEnd::complete : follow_rules(*rules);
  }
  return follow_frame_pointer();
}

std::optional<StackEnd> FrameCursor::follow_rules(const FrameRules& rules) {
  rules_ = &rules;
  const auto frame_address = value_of(rules.frame_address, std::nullopt);
  if (!frame_address) return missing_value();
  auto return_address = value_of(rules.return_address, frame_address);
  if (!return_address) return missing_value();
  if (*return_address == 0) return rules.is_signal_frame ? StackEnd::no_mapping : StackEnd::complete;

  restore_registers(rules, *frame_address);
  const std::uint64_t stack_pointer = registers_.values[architecture_.stack_pointer];
  // A function that has made a call has used the stack. A signal handler can have a stack of its own.
  if (!rules.is_signal_frame && stack_pointer < floor_ + (was_interrupted_ ? 0 : 1)) return StackEnd::bad_frame;

  const CodeSite& site = rules.is_signal_frame ? sites_.find(space_, *return_address)
                                               : find_caller(sites_, space_, architecture_, *return_address);
  if (site.kind == Kind::unmapped) return StackEnd::no_mapping;
  was_interrupted_ = rules.is_signal_frame;
  move_to(*return_address, site);
  floor_ = stack_pointer;
  is_on_chain_ = false;
  return std::nullopt;
}

inline void FrameCursor::move_to(std::uint64_t return_address, const CodeSite& site) {
  program_counter_ = return_address;
  site_ = &site;
  if (!site.precedes_function || was_interrupted_ || site.table->ends_call(site.linked_address) != false) return;
  site_ = &sites_.find(space_, return_address);
  is_planted_ = !site_->rules.is_signal_frame;
}

void FrameCursor::restore_registers(const FrameRules& rules, std::uint64_t frame_address) {
  // Every rule is in terms of this frame's registers, so none may change before all are found.
  std::array<std::uint64_t, kRegisterCount> values;
  std::uint32_t found = 0;
  std::uint32_t kept = registers_.known & architecture_.preserved;
  for (const Rule& rule : rules.registers) {
    const std::uint32_t bit = std::uint32_t{1} << rule.target;
    if (const auto value = value_of(rule, frame_address)) [[likely]] {
      values[rule.target] = *value;
      found |= bit;
    } else if (!was_popped(rule, frame_address)) {
      kept &= ~bit;
    }
  }
  registers_.known = kept;
  registers_.set(architecture_.stack_pointer, frame_address - architecture_.frame_address_bias);
  for (; found != 0; found &= found - 1) registers_.set(std::countr_zero(found), values[std::countr_zero(found)]);
}

/// x86 epilogues keep the rule of a register that they have popped.
bool FrameCursor::was_popped(const Rule& rule, std::uint64_t frame_address) {
  return !architecture_.link_register && was_interrupted_ && rule.is_in_memory &&
         locate(rule, frame_address).value_or(floor_) < floor_;
}

/// Code without rules may use the register for anything, so it must point at what only a call leaves behind.
std::optional<StackEnd> FrameCursor::follow_frame_pointer() {
  constexpr StackEnd kNoRecord = StackEnd::no_unwind_information;
  if (!architecture_.frame_pointer) return kNoRecord;
  const unsigned word = architecture_.word_size;
  const auto could_be_record = [&](std::uint64_t address, std::uint64_t lowest) {
    return address >= lowest && address % word == 0 && stack_.could_reach(address);
  };
  const auto record = registers_.get(*architecture_.frame_pointer);
  if (site_->kind == Kind::entry_point && record == 0U) return StackEnd::complete;
  if (!record || !could_be_record(*record, floor_)) return kNoRecord;

  const auto next_record = stack_.read(*record, word);
  auto return_address = stack_.read(*record + word, word);
  // Only a chain that has held so far can be said to leave the dump.
  if (!next_record || !return_address) return is_on_chain_ ? StackEnd::stack_dump_exhausted : kNoRecord;
  const std::uint64_t above = *record + std::uint64_t{2} * word;
  const CodeSite& site = find_caller(sites_, space_, architecture_, *return_address);
  const bool follows_call = site.table != nullptr && site.table->ends_call(site.linked_address) == true;
  // Go's `systemstack` has its own record on the goroutine's stack, far from the one that it has switched to.
  const bool has_switched = follows_call && site.starts_stack;
  if (*next_record != 0 && !could_be_record(*next_record, above) && !has_switched) return kNoRecord;
  if (!follows_call && !site.starts_stack && site.kind != Kind::jit) return kNoRecord;

  program_counter_ = *return_address;
  site_ = &site;
  registers_.known = 0;
  registers_.set(*architecture_.frame_pointer, *next_record);
  // With a link register, the record can be anywhere in its frame.
  if (!architecture_.link_register) registers_.set(architecture_.stack_pointer, above);
  floor_ = above;
  was_interrupted_ = false;
  is_on_chain_ = true;
  return std::nullopt;
}

std::optional<std::uint64_t> FrameCursor::locate(const Rule& rule, std::optional<std::uint64_t> frame_address) {
  std::optional<std::uint64_t> base = frame_address;
  if (rule.base == Rule::Base::register_value) {
    base = registers_.get(rule.source);
  } else if (rule.base == Rule::Base::expression) [[unlikely]] {
    base = evaluate(rules_->expressions[rule.source],
                    {architecture_, registers_, stack_, program_counter_, frame_address});
  }
  if (!base) return std::nullopt;
  return (*base + static_cast<std::uint64_t>(rule.offset)) & architecture_.word_mask();
}

inline std::optional<std::uint64_t> FrameCursor::value_of(const Rule& rule,
                                                          std::optional<std::uint64_t> frame_address) {
  const auto place = locate(rule, frame_address);
  return place && rule.is_in_memory ? stack_.read(*place, architecture_.word_size) : place;
}

StackEnd FrameCursor::missing_value() const {
  const bool is_on_other_stack = !stack_.could_reach(floor_);
  return stack_.was_too_short() || is_on_other_stack ? StackEnd::stack_dump_exhausted : StackEnd::bad_frame;
}

}  // namespace perfmill::symbols
