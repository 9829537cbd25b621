#pragma once

#include "symbols/stack/call_frames.hpp"
#include "symbols/stack/frame_rules.hpp"

namespace perfmill::symbols {

/// Runs an entry's call frame instructions up to the address. Empty if they are malformed.
std::optional<FrameRules> compile_rules(const CallFrames& frames, const FrameEntry& entry, std::uint64_t address,
                                        const Architecture& architecture);

}  // namespace perfmill::symbols
