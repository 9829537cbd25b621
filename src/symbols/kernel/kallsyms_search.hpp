#pragma once

#include <memory>
#include <string>

#include "symbols/image.hpp"
#include "symbols/kernel/kallsyms.hpp"
#include "symbols/this_machine.hpp"

namespace perfmill::symbols {

/// A kallsyms that fits the recorded kernel, or why there is none.
struct FoundKallsyms {
  std::shared_ptr<const Kallsyms> symbols;
  std::uint64_t shift = 0;  ///< From its addresses to the recording's: each boot may place the kernel elsewhere.
  bool is_live = false;     ///< It is the running kernel's.
  BinaryStatus status = BinaryStatus::missing;
  std::string reason;
};

/// The symbol by which the recording places the kernel, such as `_text`; empty if it does not.
std::string_view reference_symbol(const Binary& kernel);

/// The one that the options name; or else the recording's own, one cached by build id, or the running kernel's.
FoundKallsyms find_kallsyms(const Binary& kernel, const Environment& environment, const RunningKernel& running);

}  // namespace perfmill::symbols
