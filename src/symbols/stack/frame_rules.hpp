#pragma once

#include <cstdint>
#include <vector>

#include "symbols/stack/architecture.hpp"

namespace perfmill::symbols {

class Image;
class UnwindTable;

/// One step of a DWARF expression. A branch's operand is the index of its target.
struct Operation {
  std::uint8_t code = 0;
  std::uint64_t operand = 0;
  std::uint64_t second_operand = 0;
};
using Expression = std::vector<Operation>;

/// How to find one value of the caller's. Nearly all are at an offset from the canonical frame address.
struct Rule {
  enum class Base : std::uint8_t { frame_address, register_value, expression };

  Base base{};
  bool is_in_memory = false;  ///< The sum of base and offset is the value's address.
  std::uint8_t source = 0;    ///< A register, or an index into FrameRules::expressions.
  std::uint8_t target = 0;    ///< The register that gets the value.
  std::int32_t offset = 0;
};

/// How to get from one instruction to its function's caller.
struct FrameRules {
  Rule frame_address;
  Rule return_address;
  bool is_outermost = false;
  /// The "caller" was interrupted, so its address is that of an instruction, and not the one after a call.
  bool is_signal_frame = false;
  std::vector<Rule> registers;  ///< Those that have changed.
  std::vector<Expression> expressions;
};

/// What is known of the code at one address.
struct CodeSite {
  enum class Kind : std::uint8_t {
    unmapped,  ///< Or not executable.
    no_binary,
    foreign,  ///< Its file is for an architecture that cannot be unwound.
    jit,
    no_rules,
    entry_point,  ///< Without rules, and just after where its file starts to run.
    has_rules,
  };

  Kind kind{};
  bool precedes_function = false;              ///< An unwind entry starts with the next byte.
  bool starts_stack = false;                   ///< See starts_stack().
  const Architecture* architecture = nullptr;  ///< Of its file.
  const UnwindTable* table = nullptr;          ///< Null unless the address is in its file's segments.
  std::uint64_t linked_address = 0;
  const Image* jit_image = nullptr;
  FrameRules rules;
};

}  // namespace perfmill::symbols
