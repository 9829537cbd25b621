#include "symbols/stack/unwinder.hpp"

#include <elf.h>

namespace perfmill::symbols {

Unwinder::Unwinder(ImageCache& images)
    : kernel_machine_(kernel_machine_of(images.environment().metadata)), quick_(images), sites_(images) {}

StackEnd Unwinder::unwind(const Sample& sample, const AddressSpace& space, std::size_t limit,
                          std::vector<StackAddress>& addresses, DumpGauge& dumps) {
  const auto sampled = sample.user_registers();
  if (!sampled) return StackEnd::bad_frame;
  if (sampled->abi == RegisterAbi::none) return StackEnd::complete;
  sites_.trim();
  const RegisterLayout* const layout = layout_of(*sampled, space);
  if (layout == nullptr) return kernel_machine_ ? StackEnd::unsupported_architecture : StackEnd::no_binary;

  const Architecture& architecture = *layout->architecture;
  RegisterFile registers;
  for (unsigned number = 0; number < layout->by_dwarf_number.size(); ++number) {
    if (const auto value = sampled->get(layout->by_dwarf_number[number])) {
      registers.set(number, *value & architecture.word_mask());
    }
  }
  const auto program_counter = sampled->get(layout->program_counter);
  const auto stack_pointer = registers.get(architecture.stack_pointer);
  if (!program_counter || !stack_pointer) return StackEnd::bad_frame;

  const UserStack dump = sample.user_stack().value_or(UserStack());
  const StackDump stack(dump.bytes, *stack_pointer, sample.record().byte_order() != std::endian::native);
  const std::uint64_t address = *program_counter & architecture.word_mask();
  const std::size_t first = addresses.size();
  std::optional<StackEnd> end = quick_.unwind(space, architecture, address, registers, stack, limit, addresses);
  if (!end) {
    addresses.resize(first);
    FrameCursor cursor(sites_, space, architecture, address, registers, stack, sample.time().value_or(0));
    for (; !end && addresses.size() - first < limit; end = cursor.step()) addresses.push_back(cursor.address());
  }
  // An exec drops the old program's stack and mappings long before it changes the registers.
  const bool lacks_stack = dump.bytes.empty() && sample.record().cpu_mode() == CpuMode::kernel;
  if (lacks_stack && (end == StackEnd::stack_dump_exhausted || end == StackEnd::no_mapping))
    return StackEnd::no_stack_dump;
  dumps.add(sample.record().tid().value_or(-1), *stack_pointer, dump, end.value_or(StackEnd::depth_limit));
  return end.value_or(StackEnd::depth_limit);
}

std::optional<std::uint64_t> Unwinder::link_register_caller(const Registers& registers, const AddressSpace& space,
                                                            std::uint64_t address) {
  if (kernel_machine_.value_or(EM_AARCH64) != EM_AARCH64 || registers.abi != RegisterAbi::bits64) return std::nullopt;
  sites_.trim();
  const CodeSite& site = sites_.find(space, address);
  if (site.kind != CodeSite::Kind::has_rules || site.architecture->machine != EM_AARCH64) return std::nullopt;
  const Rule& rule = site.rules.return_address;
  if (site.rules.is_outermost || rule.base != Rule::Base::register_value || rule.is_in_memory) return std::nullopt;

  // perf and DWARF number arm64's registers alike.
  auto caller = registers.get(rule.source);
  if (!caller || find_caller(sites_, space, *site.architecture, *caller).kind == CodeSite::Kind::unmapped) {
    return std::nullopt;
  }
  return caller;
}

std::optional<std::size_t> Unwinder::stale_powerpc_caller(const AddressSpace& space, std::uint64_t address) {
  sites_.trim();
  const CodeSite& site = sites_.find(space, address);
  if (site.kind != CodeSite::Kind::has_rules || site.rules.is_outermost) return std::nullopt;
  // Once it is saved, the register repeats the saved address or is left over from a call that has returned.
  if (site.rules.return_address.is_in_memory) return 1;
  // With a frame of its own, the function has a slot for its return address that it has not written.
  const Rule& frame = site.rules.frame_address;
  const bool has_frame =
      frame.base != Rule::Base::register_value || frame.source != site.architecture->stack_pointer || frame.offset != 0;
  return has_frame ? std::optional<std::size_t>(2) : std::nullopt;
}

const RegisterLayout* Unwinder::layout_of(const Registers& registers, const AddressSpace& space) {
  const unsigned word_size = registers.abi == RegisterAbi::bits32 ? 4 : 8;
  for (const RegisterLayout& layout : register_layouts()) {
    if (layout.architecture->word_size != word_size) continue;
    if (kernel_machine_ == layout.kernel_machine) return &layout;
    if (kernel_machine_) continue;
    // A recording that was cut short does not name its machine, but the right layout points into its own kind of code.
    const auto address = registers.get(layout.program_counter);
    if (address && sites_.find(space, *address).architecture == layout.architecture) return &layout;
  }
  return nullptr;
}

}  // namespace perfmill::symbols
