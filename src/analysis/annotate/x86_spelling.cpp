#include "analysis/annotate/x86_spelling.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace perfmill::analysis {
namespace {

using Operands = std::span<const ZydisDecodedOperand>;
using Respelling = std::pair<std::string_view, std::string_view>;

constexpr std::array kConditions{Respelling{"z", "e"},   Respelling{"nz", "ne"}, Respelling{"nb", "ae"},
                                 Respelling{"nbe", "a"}, Respelling{"nl", "ge"}, Respelling{"nle", "g"}};
constexpr std::array kAttNames{Respelling{"cbw", "cbtw"}, Respelling{"cwde", "cwtl"}, Respelling{"cdqe", "cltq"},
                               Respelling{"cwd", "cwtd"}, Respelling{"cdq", "cltd"},  Respelling{"cqo", "cqto"}};

std::optional<std::string> with_usual_condition(std::string_view name) {
  for (const std::string_view stem : {"j", "set", "cmov"}) {
    if (!name.starts_with(stem)) continue;
    const auto* const found = std::ranges::find(kConditions, name.substr(stem.size()), &Respelling::first);
    return std::string(stem).append(found != kConditions.end() ? found->second : name.substr(stem.size()));
  }
  return std::nullopt;
}

char size_letter(unsigned bits) { return bits == 8 ? 'b' : bits == 16 ? 'w' : bits == 32 ? 'l' : 'q'; }

bool is_vector(const ZydisDecodedOperand& operand) {
  if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) return false;
  const ZydisRegisterClass kind = ZydisRegisterGetClass(operand.reg.value);
  return kind == ZYDIS_REGCLASS_MMX || kind == ZYDIS_REGCLASS_XMM || kind == ZYDIS_REGCLASS_YMM ||
         kind == ZYDIS_REGCLASS_ZMM || kind == ZYDIS_REGCLASS_MASK;
}

/// Only the suffix tells how large an x87 instruction's number in memory is.
std::string_view x87_suffix(std::string_view name, const ZydisDecodedOperand& memory) {
  if (name.starts_with("fi")) return memory.size == 16 ? "s" : memory.size == 32 ? "l" : "ll";
  if (name.starts_with("fb")) return "";
  return memory.size == 32 ? "s" : memory.size == 64 ? "l" : memory.size == 80 ? "t" : "";
}

/// Empty if Zydis's is right.
std::optional<std::string> att_mnemonic(const ZydisDecodedInstruction& instruction, Operands operands,
                                        std::string_view name) {
  if (const auto* const found = std::ranges::find(kAttNames, name, &Respelling::first); found != kAttNames.end()) {
    return std::string(found->second);
  }
  if (name == "movzx" || name == "movsx" || name == "movsxd") {
    return std::string(name.substr(0, 4)) + size_letter(operands[1].size) + size_letter(operands[0].size);
  }
  const auto memory = std::ranges::find(operands, ZYDIS_OPERAND_TYPE_MEMORY, &ZydisDecodedOperand::type);
  if (memory == operands.end()) return std::nullopt;
  if (name == "nop") return std::string(name) + size_letter(instruction.operand_width);
  if (instruction.meta.category == ZYDIS_CATEGORY_X87_ALU) return std::string(name).append(x87_suffix(name, *memory));
  // A conversion may take integers or vectors of several sizes.
  const bool needs_no_suffix =
      (std::ranges::any_of(operands, is_vector) && name.find("cvt") == std::string_view::npos) ||
      instruction.meta.branch_type == ZYDIS_BRANCH_TYPE_NEAR || name == "push" || name == "pop";
  return needs_no_suffix ? std::optional(std::string(name)) : std::nullopt;
}

}  // namespace

void respell(const ZydisDecodedInstruction& instruction, Operands operands, bool intel_syntax, std::string& text) {
  const std::string_view name = ZydisMnemonicGetString(instruction.mnemonic);
  const std::size_t start = text.starts_with(name) ? 0 : text.find(' ' + std::string(name)) + 1;
  if (text.compare(start, name.size(), name) != 0) return;
  const std::size_t end = std::min(text.find(' ', start), text.size());
  if (!intel_syntax && end < text.size()) {
    const bool is_indirect = instruction.meta.branch_type == ZYDIS_BRANCH_TYPE_NEAR && !operands.empty() &&
                             operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if (is_indirect && text[end + 1] != '*') text.insert(end + 1, "*");
    // Zydis shows the register field of a long nop, which nothing reads.
    if (name == "nop" && operands.size() == 2) text.erase(end, text.find(' ', end + 1) - end);
  }
  std::optional<std::string> usual = with_usual_condition(name);
  if (!usual && !intel_syntax) usual = att_mnemonic(instruction, operands, name);
  if (usual) text.replace(start, end - start, *usual);
}

}  // namespace perfmill::analysis
