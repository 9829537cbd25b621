#pragma once

#include <cstdint>
#include <optional>

#include "symbols/elf/dwarf_cursor.hpp"
#include "symbols/stack/frame_rules.hpp"
#include "symbols/stack/machine_state.hpp"

namespace perfmill::symbols {

struct ExpressionContext {
  const Architecture& architecture;
  const RegisterFile& registers;
  StackDump& stack;
  std::uint64_t program_counter = 0;
  std::optional<std::uint64_t> frame_address;
};

/// One that is malformed comes out empty, and so has no value.
Expression decode_expression(DwarfCursor in, bool starts_with_frame_address);

/// Empty if the expression is malformed, runs for too long, or needs what the sample does not have.
std::optional<std::uint64_t> evaluate(const Expression& expression, const ExpressionContext& context);

}  // namespace perfmill::symbols
