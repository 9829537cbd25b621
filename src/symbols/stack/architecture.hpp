#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "perfmill/metadata.hpp"

namespace perfmill::symbols {

/// The registers that unwinding follows have the DWARF numbers below this.
constexpr unsigned kRegisterCount = 32;

/// An instruction set and its calling convention. Registers go by their DWARF numbers.
struct Architecture {
  std::uint16_t machine = 0;  ///< As in an ELF header.
  std::uint8_t word_size = 8;
  std::uint8_t stack_pointer = 0;
  /// Only where it points at a pair of the caller's frame pointer and the return address.
  std::optional<std::uint8_t> frame_pointer;
  /// Empty where a call pushes the return address.
  std::optional<std::uint8_t> link_register;
  std::uint32_t preserved = 0;  ///< A bit for each register that a call leaves as it was.
  /// What remains of a return address without its Thumb bit or its authentication code.
  std::uint64_t code_mask = ~std::uint64_t{0};
  /// How far the canonical frame address is above the caller's stack pointer.
  std::uint8_t frame_address_bias = 0;
  std::uint8_t plt_header_size = 0;

  std::uint64_t word_mask() const { return ~std::uint64_t{0} >> (64 - 8 * word_size); }
};

/// How one kind of kernel numbers the sampled registers of one kind of process.
struct RegisterLayout {
  std::uint16_t kernel_machine = 0;
  const Architecture* architecture = nullptr;
  std::uint8_t program_counter = 0;
  std::span<const std::uint8_t> by_dwarf_number;
};

std::span<const RegisterLayout> register_layouts();
/// Null if its unwind rules are of no use.
const Architecture* find_architecture(std::uint16_t machine, unsigned word_size);
/// The RegisterLayout::kernel_machine of a recording, 0 for any other; empty if the recording does not tell.
std::optional<std::uint16_t> kernel_machine_of(const Metadata& metadata);

}  // namespace perfmill::symbols
