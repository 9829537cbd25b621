#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "perfmill/record_type.hpp"
#include "perfmill/symbols.hpp"
#include "symbols/stack/dump_gauge.hpp"
#include "symbols/stack/rule_cache.hpp"

namespace perfmill::symbols {

struct StackAddress {
  std::uint64_t address = 0;
  CpuMode cpu_mode{};
};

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

 private:
  const RegisterLayout* layout_of(const Registers& registers, const AddressSpace& space);

  std::optional<std::uint16_t> kernel_machine_;
  RuleCache sites_;
};

}  // namespace perfmill::symbols
