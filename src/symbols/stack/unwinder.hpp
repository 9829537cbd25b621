#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "perfmill/record_type.hpp"
#include "perfmill/symbols.hpp"
#include "symbols/stack/dump_gauge.hpp"
#include "symbols/stack/quick_unwinder.hpp"

namespace perfmill::symbols {

/// Finds the user frames that take call frame information. It is for one thread.
class Unwinder {
 public:
  explicit Unwinder(ImageCache& images);

  /// Appends the first `limit` frames of the sample's stack dump.
  StackEnd unwind(const Sample& sample, const AddressSpace& space, std::size_t limit,
                  std::vector<StackAddress>& addresses, DumpGauge& dumps);
  /// On arm64, the return address of the function at `address`, if that is still in the link register alone.
  std::optional<std::uint64_t> link_register_caller(const Registers& registers, const AddressSpace& space,
                                                    std::uint64_t address);

  /// PowerPC's kernel lists the link register after the sampled address, and then the saved return addresses. This
  /// gives the depth, 1 or 2, of the one that is stale, if any is.
  std::optional<std::size_t> stale_powerpc_caller(const AddressSpace& space, std::uint64_t address);

 private:
  const RegisterLayout* layout_of(const Registers& registers, const AddressSpace& space);

  std::optional<std::uint16_t> kernel_machine_;
  QuickUnwinder quick_;
  RuleCache sites_;
};

}  // namespace perfmill::symbols
