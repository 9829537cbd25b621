#pragma once

#include <Zydis/Zydis.h>

#include <span>
#include <string>

namespace perfmill::analysis {

/// Changes Zydis's text to the mnemonics that compilers and objdump write, such as `ja` for `jnbe` and `movzbl` for
/// `movzxb`.
void respell(const ZydisDecodedInstruction& instruction, std::span<const ZydisDecodedOperand> operands,
             bool intel_syntax, std::string& text);

}  // namespace perfmill::analysis
