#pragma once

#include <string>
#include <string_view>

#include "export/ctf/clock.hpp"
#include "export/ctf/event_classes.hpp"
#include "perfmill/recording.hpp"

namespace perfmill::ctf {

inline constexpr std::string_view kMetadataSignature = "/* CTF 1.8";

/// The text of a trace's `metadata` file. The class of the streams without a CPU is declared only if there are some.
std::string metadata_text(const Recording& recording, const TraceClock& clock, const EventClasses& classes,
                          bool has_cpuless_streams);

}  // namespace perfmill::ctf
