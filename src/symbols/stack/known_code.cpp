#include "symbols/stack/known_code.hpp"

#include <elf.h>

#include <algorithm>
#include <array>

namespace perfmill::symbols {
namespace {

/// Instructions are little-endian on x86 and arm64, whatever the data are. Gives 0 where the file has no code.
std::uint64_t read_code(const ElfFile& file, std::uint64_t address, unsigned size) {
  const Bytes bytes = file.bytes();
  for (const ElfSegment& segment : file.segments()) {
    const std::uint64_t distance = address - segment.address;
    if (!segment.is_executable || distance >= segment.file_size) continue;
    const std::uint64_t offset = segment.file_offset + distance;
    if (offset > bytes.size() || bytes.size() - offset < size) return 0;
    std::uint64_t value = 0;
    for (unsigned i = 0; i < size; ++i) value |= std::to_integer<std::uint64_t>(bytes[offset + i]) << (8 * i);
    return value;
  }
  return 0;
}

Rule register_plus(std::uint8_t number, int offset) {
  return {.base = Rule::Base::register_value, .source = number, .offset = offset};
}

bool is_in_plt_entry(const ElfFile& file, const Architecture& architecture, std::uint64_t address) {
  return std::ranges::any_of(std::array{".plt", ".plt.sec", ".plt.got", ".iplt"}, [&](std::string_view name) {
    const ElfSection* const section = file.section(name);
    if (section == nullptr) return false;
    const std::uint64_t distance = address - section->address;
    return distance < section->size && (name != ".plt" || distance >= architecture.plt_header_size);
  });
}

/// The size of an x86 indirect call from its opcode on, or 0 if these three bytes start something else.
unsigned indirect_call_size(std::uint64_t code) {
  if ((code & 0x38ff) != 0x10ff) return 0;
  const std::uint64_t mode = detail::bits(code, 14, 2);
  if (mode == 3) return 2;
  const bool has_index = detail::bits(code, 8, 3) == 4;
  const std::uint64_t base = detail::bits(code, has_index ? 16 : 8, 3);
  const unsigned displacement = mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
  return (has_index ? 3 : 2) + displacement;
}

}  // namespace

std::optional<FrameRules> plt_rules(const ElfFile& file, const Architecture& architecture, std::uint64_t address) {
  if (!is_in_plt_entry(file, architecture, address)) return std::nullopt;
  if (architecture.link_register) {
    return FrameRules{.frame_address = register_plus(architecture.stack_pointer, architecture.frame_address_bias),
                      .return_address = register_plus(*architecture.link_register, 0)};
  }
  // An entry's only direct jump is the one to the header, just after it has pushed its number.
  const bool has_pushed = read_code(file, address, 1) == 0xe9 || read_code(file, address, 2) == 0xe9f2;
  const int word = architecture.word_size;
  return FrameRules{.frame_address = register_plus(architecture.stack_pointer, has_pushed ? 2 * word : word),
                    .return_address = {.is_in_memory = true, .offset = -word}};
}

std::optional<FrameRules> signal_return_rules(const ElfFile& file, const Architecture& architecture,
                                              std::uint64_t address) {
  constexpr std::uint64_t kInstructions = 0xd4000001'd2801168;  // mov x8, #__NR_rt_sigreturn; svc #0
  constexpr int kSavedRegisters = 312;  // In the kernel's rt_sigframe: x0 to x30, the stack pointer, and the address.
  if (architecture.machine != EM_AARCH64) return std::nullopt;
  // A return address is looked up by the byte before it.
  const bool is_return = address % 4 == 3;
  if (read_code(file, is_return ? address + 1 : address, 8) != kInstructions &&
      (is_return || read_code(file, address - 4, 8) != kInstructions)) {
    return std::nullopt;
  }
  FrameRules rules{.frame_address = register_plus(architecture.stack_pointer, kSavedRegisters),
                   .return_address = {.is_in_memory = true, .offset = 8 * kRegisterCount},
                   .is_signal_frame = true};
  for (std::uint8_t number = 0; number < kRegisterCount; ++number) {
    rules.registers.push_back({.is_in_memory = true, .target = number, .offset = 8 * number});
  }
  return rules;
}

bool ends_call(const ElfFile& file, const Architecture& architecture, std::uint64_t address) {
  if (!architecture.frame_pointer) return false;
  const std::uint64_t end = address + 1;
  if (architecture.machine == EM_AARCH64) {
    // BL, and BLR with or without authentication.
    const std::uint64_t instruction = end % 4 == 0 ? read_code(file, end - 4, 4) : 0;
    return (instruction & 0xfc000000) == 0x94000000 || (instruction & 0xfefff000) == 0xd63f0000;
  }
  if (read_code(file, end - 5, 1) == 0xe8) return true;
  return std::ranges::any_of(std::array{2U, 3U, 4U, 6U, 7U},
                             [&](unsigned size) { return indirect_call_size(read_code(file, end - size, 3)) == size; });
}

}  // namespace perfmill::symbols
