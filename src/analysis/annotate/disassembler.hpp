#pragma once

#include <functional>
#include <optional>
#include <string>

#include "symbols/image.hpp"

namespace perfmill::analysis {

struct Decoded {
  std::uint64_t address = 0;
  std::uint32_t size = 0;
  std::string text;
  std::optional<std::uint64_t> target{};  ///< The text then ends with it.
};

using TakeDecoded = std::function<void(Decoded&&)>;

// These give instructions that cover all of the bytes, in order. What they do not know is one too.

/// With Zydis, for EM_X86_64 and EM_386.
void disassemble_x86(const symbols::FunctionCode& code, bool intel_syntax, const TakeDecoded& take);
/// With Capstone. If it can give nothing, it returns a clause that says why.
std::optional<std::string> disassemble_other(const symbols::FunctionCode& code, const TakeDecoded& take);

}  // namespace perfmill::analysis
