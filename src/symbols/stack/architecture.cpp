#include "symbols/stack/architecture.hpp"

#include <elf.h>

#include <array>
#include <utility>

namespace perfmill::symbols {
namespace {

constexpr std::uint32_t bit(unsigned number) { return std::uint32_t{1} << number; }
constexpr std::uint32_t bits(unsigned first, unsigned last) { return (bit(last) - bit(first)) | bit(last); }

constexpr Architecture kAmd64{.machine = EM_X86_64,
                              .stack_pointer = 7,
                              .frame_pointer = 6,
                              .preserved = bit(3) | bit(6) | bits(12, 15),
                              .plt_header_size = 16};
constexpr Architecture kI386{.machine = EM_386,
                             .word_size = 4,
                             .stack_pointer = 4,
                             .frame_pointer = 5,
                             .preserved = bit(3) | bits(5, 7),
                             .code_mask = 0xffffffff,
                             .plt_header_size = 16};
constexpr Architecture kArm64{.machine = EM_AARCH64,
                              .stack_pointer = 31,
                              .frame_pointer = 29,
                              .link_register = 30,
                              .preserved = bits(19, 29),
                              .code_mask = 0xffffffffffff,
                              .plt_header_size = 32};
constexpr Architecture kArm{.machine = EM_ARM,
                            .word_size = 4,
                            .stack_pointer = 13,
                            .link_register = 14,
                            .preserved = bits(4, 11),
                            .code_mask = 0xfffffffe,
                            .plt_header_size = 32};
constexpr Architecture kRiscv64{.machine = EM_RISCV,
                                .stack_pointer = 2,
                                .link_register = 1,
                                .preserved = bits(8, 9) | bits(18, 27),
                                .plt_header_size = 32};
// Their stack dumps are not unwound, but their rules tell which entry of a callchain is stale.
constexpr Architecture kPowerpc64{.machine = EM_PPC64, .stack_pointer = 1, .link_register = 65};
constexpr Architecture kPowerpc{.machine = EM_PPC, .word_size = 4, .stack_pointer = 1, .link_register = 65};
constexpr Architecture kS390x{.machine = EM_S390,
                              .stack_pointer = 15,
                              .link_register = 14,
                              .preserved = bits(6, 13),
                              .frame_address_bias = 160,
                              .plt_header_size = 32};

constexpr std::array<std::uint8_t, 16> kAmd64Numbers{0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23};
constexpr std::array<std::uint8_t, 8> kI386Numbers{0, 2, 3, 1, 7, 6, 4, 5};
constexpr std::array<std::uint8_t, 32> kSameNumbers{0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                                    16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

constexpr std::array kLayouts{
    RegisterLayout{EM_X86_64, &kAmd64, 8, kAmd64Numbers},
    RegisterLayout{EM_X86_64, &kI386, 8, kI386Numbers},
    RegisterLayout{EM_AARCH64, &kArm64, 32, kSameNumbers},
    RegisterLayout{EM_AARCH64, &kArm, 32, std::span(kSameNumbers).first(15)},
    RegisterLayout{EM_ARM, &kArm, 15, std::span(kSameNumbers).first(16)},
    RegisterLayout{EM_RISCV, &kRiscv64, 0, kSameNumbers},
    // Its floating-point registers are sampled too, but as they were when the kernel last saved them.
    RegisterLayout{EM_S390, &kS390x, 33, std::span(kSameNumbers).first(16)},
};

}  // namespace

std::span<const RegisterLayout> register_layouts() { return kLayouts; }

const Architecture* find_architecture(std::uint16_t machine, unsigned word_size) {
  if (machine == EM_PPC64 || machine == EM_PPC) return machine == EM_PPC ? &kPowerpc : &kPowerpc64;
  for (const RegisterLayout& layout : kLayouts) {
    if (layout.architecture->machine == machine && layout.architecture->word_size == word_size) {
      return layout.architecture;
    }
  }
  return nullptr;
}

std::optional<std::uint16_t> kernel_machine_of(const Metadata& metadata) {
  // By how `uname -m` starts. An arm64 kernel tells a 32-bit perf that it is `armv8l`. Both x86 kernels number alike.
  constexpr std::array<std::pair<std::string_view, std::uint16_t>, 11> kPrefixes{{{"x86", EM_X86_64},
                                                                                  {"i386", EM_X86_64},
                                                                                  {"i486", EM_X86_64},
                                                                                  {"i586", EM_X86_64},
                                                                                  {"i686", EM_X86_64},
                                                                                  {"aarch64", EM_AARCH64},
                                                                                  {"arm64", EM_AARCH64},
                                                                                  {"armv8", EM_AARCH64},
                                                                                  {"arm", EM_ARM},
                                                                                  {"riscv", EM_RISCV},
                                                                                  {"s390", EM_S390}}};
  if (!metadata.arch || metadata.arch->empty()) return std::nullopt;
  for (const auto& [prefix, machine] : kPrefixes) {
    if (metadata.arch->starts_with(prefix)) return machine;
  }
  return EM_NONE;
}

}  // namespace perfmill::symbols
