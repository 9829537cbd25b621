#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>

#include "symbols/stack/frame_rules.hpp"

namespace perfmill::symbols {

/// Empty if the call frame information, which may be null, says nothing usable of the link-time address.
std::optional<FrameRules> compile_rules(Dwarf_CFI* information, std::uint64_t address,
                                        const Architecture& architecture);

}  // namespace perfmill::symbols
