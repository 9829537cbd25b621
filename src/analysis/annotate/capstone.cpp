#include <capstone.h>
#include <dlfcn.h>
#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "analysis/annotate/disassembler.hpp"
#include "base/hex.hpp"
#include "base/parse.hpp"

namespace perfmill::analysis {
namespace {

/// It is loaded on first use, as its 77,000 relocations would slow the start of every program that links us.
struct Capstone {
  template <class Function>
  Function* find(const char* function) const {
    return library != nullptr ? reinterpret_cast<Function*>(::dlsym(library, function)) : nullptr;
  }

  std::string name = fmt::format("libcapstone.so.{}", CS_API_MAJOR);
  void* library = ::dlopen(name.c_str(), RTLD_NOW);
  decltype(cs_open)* open = find<decltype(cs_open)>("cs_open");
  decltype(cs_close)* close = find<decltype(cs_close)>("cs_close");
  decltype(cs_option)* set_option = find<decltype(cs_option)>("cs_option");
  decltype(cs_malloc)* allocate = find<decltype(cs_malloc)>("cs_malloc");
  decltype(cs_free)* release = find<decltype(cs_free)>("cs_free");
  decltype(cs_disasm_iter)* decode = find<decltype(cs_disasm_iter)>("cs_disasm_iter");
};

std::optional<std::pair<cs_arch, unsigned>> capstone_mode(const symbols::InstructionSet& set) {
  const unsigned order = set.is_big_endian ? CS_MODE_BIG_ENDIAN : CS_MODE_LITTLE_ENDIAN;
  switch (set.machine) {
    // ARM's instructions are little-endian whatever its data is.
    case EM_AARCH64:
      return std::pair(CS_ARCH_ARM64, CS_MODE_ARM);
    case EM_ARM:
      return std::pair(CS_ARCH_ARM, set.is_thumb ? CS_MODE_THUMB : CS_MODE_ARM);
    case EM_PPC64:
      return std::pair(CS_ARCH_PPC, order | CS_MODE_64);
    case EM_S390:
      return std::pair(CS_ARCH_SYSZ, order);
    default:
      return std::nullopt;
  }
}

/// Capstone lacks the newer instructions, but their first bits tell their length.
Decoded unknown_instruction(const symbols::InstructionSet& set, Bytes bytes, std::uint64_t address) {
  std::size_t size = 4;
  if (set.machine == EM_S390) size = (std::to_integer<std::size_t>(bytes[0]) / 64 + 3) / 2 * 2;
  if (set.is_thumb && bytes.size() > 1 && bytes[1] < std::byte{0xe8}) size = 2;
  bytes = bytes.first(std::min(size, bytes.size()));
  std::vector<std::byte> word(bytes.begin(), bytes.end());
  if (set.machine == EM_AARCH64 || set.machine == EM_ARM || !set.is_big_endian) std::ranges::reverse(word);
  if (set.is_thumb && word.size() == 4) std::swap_ranges(word.begin(), word.begin() + 2, word.begin() + 2);
  return {address, static_cast<std::uint32_t>(word.size()), ".inst 0x" + base::to_hex(word)};
}

bool has_target(const cs_insn& instruction) {
  const auto is_branch = [](std::uint8_t group) {
    return group == CS_GRP_JUMP || group == CS_GRP_CALL || group == CS_GRP_BRANCH_RELATIVE;
  };
  const std::string_view mnemonic = instruction.mnemonic;
  // Capstone has no group for ARM's calls, nor for many of s390's branches.
  return base::is_one_of(mnemonic, {"bl", "bras", "brasl", "larl"}) || mnemonic.find('j') != std::string_view::npos ||
         std::ranges::any_of(std::span(instruction.detail->groups, instruction.detail->groups_count), is_branch);
}

Decoded from_capstone(const cs_insn& instruction) {
  Decoded decoded{instruction.address, instruction.size, instruction.mnemonic};
  const std::string_view operands = instruction.op_str;
  if (operands.empty()) return decoded;
  const std::size_t last = operands.rfind(' ') + 1;
  const std::string_view number = operands.substr(last + (operands.substr(last).starts_with('#') ? 1 : 0));
  if (has_target(instruction) && number.starts_with("0x"))
    decoded.target = base::to_number<std::uint64_t>(number.substr(2), 16);
  decoded.text +=
      decoded.target ? fmt::format(" {}{:x}", operands.substr(0, last), *decoded.target) : fmt::format(" {}", operands);
  return decoded;
}

}  // namespace

std::optional<std::string> disassemble_other(const symbols::FunctionCode& code, const TakeDecoded& take) {
  const auto mode = capstone_mode(code.instruction_set);
  if (!mode) return fmt::format("there is no disassembler for ELF machine {}", code.instruction_set.machine);
  static const Capstone capstone;
  if (capstone.decode == nullptr)
    return fmt::format("code other than x86 needs {}, which is not installed", capstone.name);
  csh handle = 0;
  if (capstone.open(mode->first, static_cast<cs_mode>(mode->second), &handle) != CS_ERR_OK) {
    return capstone.name + " was built without this architecture";
  }
  const std::unique_ptr<csh, decltype(cs_close)*> closer(&handle, capstone.close);
  capstone.set_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
  const auto release = [](cs_insn* instruction) { capstone.release(instruction, 1); };
  const std::unique_ptr<cs_insn, decltype(release)> instruction(capstone.allocate(handle), release);
  if (!instruction) throw std::bad_alloc();

  for (Bytes rest = code.bytes; !rest.empty();) {
    const std::uint64_t address = code.start + (code.bytes.size() - rest.size());
    const auto* next = reinterpret_cast<const std::uint8_t*>(rest.data());
    std::size_t left = rest.size();
    std::uint64_t next_address = address;
    Decoded decoded = capstone.decode(handle, &next, &left, &next_address, instruction.get())
                          ? from_capstone(*instruction)
                          : unknown_instruction(code.instruction_set, rest, address);
    rest = rest.subspan(decoded.size);
    take(std::move(decoded));
  }
  return std::nullopt;
}

}  // namespace perfmill::analysis
