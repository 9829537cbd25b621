#include <Zydis/Zydis.h>
#include <elf.h>
#include <fmt/format.h>

#include <array>

#include "analysis/annotate/disassembler.hpp"
#include "analysis/annotate/x86_spelling.hpp"

namespace perfmill::analysis {
namespace {

class X86Decoder {
 public:
  X86Decoder(bool is_64_bit, bool intel_syntax) : intel_syntax_(intel_syntax) {
    ZydisDecoderInit(&decoder_, is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    ZydisFormatterInit(&formatter_, intel_syntax ? ZYDIS_FORMATTER_STYLE_INTEL : ZYDIS_FORMATTER_STYLE_ATT);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
    for (const auto padding : {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE,
                               ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING}) {
      ZydisFormatterSetProperty(&formatter_, padding, ZYDIS_PADDING_DISABLED);
    }
  }

  Decoded decode(Bytes bytes, std::uint64_t address) const {
    // Assemblers and objdump take `fwait` and the x87 instruction after it for one, such as `fstcw`.
    if (bytes.size() > 1 && bytes[0] == std::byte{0x9b} && (bytes[1] & std::byte{0xf8}) == std::byte{0xd8}) {
      Decoded rest = decode_one(bytes.subspan(1), address + 1);
      const bool has_waiting_form = rest.text.starts_with("fn") && !rest.text.starts_with("fnop");
      return {address, rest.size + 1, has_waiting_form ? 'f' + rest.text.substr(2) : "fwait; " + rest.text,
              rest.target};
    }
    return decode_one(bytes, address);
  }

 private:
  Decoded decode_one(Bytes bytes, std::uint64_t address) const {
    ZydisDecodedInstruction instruction;
    std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
    std::array<char, 256> text;
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder_, bytes.data(), bytes.size(), &instruction, operands.data())) ||
        ZYAN_FAILED(ZydisFormatterFormatInstruction(&formatter_, &instruction, operands.data(),
                                                    instruction.operand_count_visible, text.data(), text.size(),
                                                    address, nullptr))) {
      return {address, 1, fmt::format(".byte {:#04x}", std::to_integer<unsigned>(bytes[0]))};
    }
    Decoded decoded{address, instruction.length, text.data()};
    respell(instruction, std::span(operands).first(instruction.operand_count_visible), intel_syntax_, decoded.text);
    for (const ZydisDecodedOperand& operand : std::span(operands).first(instruction.operand_count_visible)) {
      const bool is_direct = operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand.imm.is_relative != 0;
      const bool is_data = operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.base == ZYDIS_REGISTER_RIP;
      ZyanU64 target = 0;
      if ((!is_direct && !is_data) || ZYAN_FAILED(ZydisCalcAbsoluteAddress(&instruction, &operand, address, &target)))
        continue;
      if (is_direct) decoded.text.resize(decoded.text.rfind(' '));
      decoded.text += fmt::format("{} {:x}", is_data ? "  #" : "", target);
      decoded.target = target;
    }
    return decoded;
  }

  bool intel_syntax_;
  ZydisDecoder decoder_{};
  ZydisFormatter formatter_{};
};

}  // namespace

void disassemble_x86(const symbols::FunctionCode& code, bool intel_syntax, const TakeDecoded& take) {
  const X86Decoder decoder(code.instruction_set.machine == EM_X86_64, intel_syntax);
  for (std::size_t at = 0; at < code.bytes.size();) {
    Decoded decoded = decoder.decode(Bytes(code.bytes).subspan(at), code.start + at);
    at += decoded.size;
    take(std::move(decoded));
  }
}

}  // namespace perfmill::analysis
