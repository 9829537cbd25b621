#include "analysis/branches/code_file.hpp"

#include <Zydis/Zydis.h>
#include <elf.h>

#include <algorithm>
#include <bit>

namespace perfmill::analysis {

using symbols::ElfSegment;

std::optional<std::uint64_t> CodeFile::address_of(std::uint64_t offset) const {
  for (const ElfSegment& segment : file_.segments()) {
    const std::uint64_t distance = offset - segment.file_offset;
    if (segment.is_executable && distance < segment.file_size) return segment.address + distance;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> CodeFile::offset_of(std::uint64_t address) const {
  for (const ElfSegment& segment : file_.segments()) {
    const std::uint64_t distance = address - segment.address;
    if (segment.is_executable && distance < segment.file_size) return segment.file_offset + distance;
  }
  return std::nullopt;
}

std::uint64_t CodeFile::first_address() const {
  const auto first = std::ranges::find(file_.segments(), true, &ElfSegment::is_executable);
  return first != file_.segments().end() ? first->address : 0;
}

bool CodeFile::can_run_straight(std::uint64_t begin, std::uint64_t end) {
  if (!std::ranges::binary_search(walk_, begin)) walk_.assign(1, begin);
  while (walk_.back() < end) {
    const Step step = step_at(walk_.back());
    if (step.flow != Flow::goes_on) return step.flow == Flow::unknown;
    walk_.push_back(walk_.back() + step.size);
  }
  return std::ranges::binary_search(walk_, end);
}

bool CodeFile::enters_function(std::uint64_t from, std::uint64_t to) {
  const auto holds = [this](std::uint64_t offset) {
    return function_ && address_of(offset).value_or(0) - function_->start < function_->end - function_->start;
  };
  if (!unwind_table_) unwind_table_.emplace(file_, nullptr);
  if (!holds(to)) function_ = unwind_table_->entry_at(address_of(to).value_or(0));
  return function_ ? !holds(from) : step_at(from).flow == Flow::calls_or_returns;
}

CodeFile::Step CodeFile::step_at(std::uint64_t offset) const {
  if (offset >= bytes_.size()) return {};
  if (file_.machine() == EM_X86_64 || file_.machine() == EM_386) return x86_step(bytes_.subspan(offset));
  return file_.machine() == EM_AARCH64 ? arm64_step(bytes_.subspan(offset)) : Step();
}

CodeFile::Step CodeFile::x86_step(Bytes code) const {
  const bool is_long = file_.machine() == EM_X86_64;
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, is_long ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                   is_long ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
  ZydisDecodedInstruction instruction;
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, code.data(), code.size(), &instruction)))
    return {};
  // Intel's hardware does not record a call of the next instruction, by which 32-bit code learns its address.
  const bool is_to_next = instruction.raw.imm[0].is_relative != 0 && instruction.raw.imm[0].value.s == 0;
  switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
      return {is_to_next ? Flow::goes_on : Flow::jumps, instruction.length};
    case ZYDIS_MNEMONIC_CALL:
    case ZYDIS_MNEMONIC_RET:
      return {is_to_next ? Flow::goes_on : Flow::calls_or_returns, instruction.length};
    default:
      return {Flow::goes_on, instruction.length};
  }
}

CodeFile::Step CodeFile::arm64_step(Bytes code) {
  constexpr unsigned kSize = 4;
  if (code.size() < kSize) return {};
  const auto word = detail::load<std::uint32_t>(code.data(), std::endian::native != std::endian::little);
  if ((word & 0xfc000000) == 0x14000000 || (word & 0xfee00000) == 0xd6000000) return {Flow::jumps, kSize};  // B, BR
  const bool is_call_or_return =
      (word & 0xfc000000) == 0x94000000 || (word & 0xfe000000) == 0xd6000000;  // BL, BLR, RET
  return {is_call_or_return ? Flow::calls_or_returns : Flow::goes_on, kSize};
}

}  // namespace perfmill::analysis
