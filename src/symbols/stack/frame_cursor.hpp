#pragma once

#include <cstdint>
#include <optional>

#include "perfmill/symbols.hpp"
#include "symbols/stack/machine_state.hpp"
#include "symbols/stack/rule_cache.hpp"

namespace perfmill::symbols {

enum class AddressKind : std::uint8_t {
  exact,           ///< Of the instruction that was sampled or interrupted.
  call,            ///< Within a call instruction.
  return_address,  ///< Just after one.
};

struct StackAddress {
  std::uint64_t address = 0;
  CpuMode cpu_mode{};
  AddressKind kind{};
};

/// The site of a return address, from which this strips what is no part of the address.
const CodeSite& find_caller(RuleCache& sites, const AddressSpace& space, const Architecture& architecture,
                            std::uint64_t& return_address);

/// A frame of a stack dump, which can move on to its caller.
class FrameCursor {
 public:
  FrameCursor(RuleCache& sites, const AddressSpace& space, const Architecture& architecture,
              std::uint64_t program_counter, const RegisterFile& registers, const StackDump& stack, std::uint64_t time);

  /// Within the call instruction, unless the frame was interrupted or made no call.
  StackAddress address() const {
    const bool made_call = !was_interrupted_ && !is_planted_ && !site_->rules.is_signal_frame;
    return {program_counter_ - (made_call ? 1 : 0), CpuMode::user, made_call ? AddressKind::call : AddressKind::exact};
  }
  /// Empty if it has moved; otherwise the reason why it cannot, and the cursor is spent.
  std::optional<StackEnd> step();

 private:
  std::optional<StackEnd> follow_rules(const FrameRules& rules);
  std::optional<StackEnd> follow_frame_pointer();
  void move_to(std::uint64_t return_address, const CodeSite& site);
  std::optional<std::uint64_t> locate(const Rule& rule, std::optional<std::uint64_t> frame_address);
  std::optional<std::uint64_t> value_of(const Rule& rule, std::optional<std::uint64_t> frame_address);
  void restore_registers(const FrameRules& rules, std::uint64_t frame_address);
  bool was_popped(const Rule& rule, std::uint64_t frame_address);
  StackEnd missing_value() const;

  RuleCache& sites_;
  const AddressSpace& space_;
  const Architecture& architecture_;
  StackDump stack_;

  std::uint64_t program_counter_;
  const CodeSite* site_;
  RegisterFile registers_;
  std::uint64_t floor_;  ///< The stack pointer, or where that is unknown the least that it can be.
  bool was_interrupted_ = true;
  /// The return address is a function's first byte and follows no call, as makecontext() leaves it under a fiber.
  bool is_planted_ = false;
  bool is_on_chain_ = false;  ///< It came to this frame by the frame pointer.
  std::size_t steps_left_;
  std::uint64_t time_;
  const FrameRules* rules_ = nullptr;  ///< Those that are being followed.
};

}  // namespace perfmill::symbols
