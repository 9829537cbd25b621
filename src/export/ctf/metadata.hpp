#pragma once

#include <string>
#include <string_view>

#include "export/ctf/clock.hpp"
#include "export/ctf/event_classes.hpp"
#include "perfmill/recording.hpp"

namespace perfmill::ctf {

inline constexpr std::string_view kMetadataSignature = "/* CTF 1.8";

/// The text of a trace's `metadata` file. The class of the streams without a CPU is declared only if there are some.
/// `event_context` is what every event has before its own fields, as FieldList::text().
std::string metadata_text(const Recording& recording, const TraceClock& clock, const EventClasses& classes,
                          bool has_cpuless_streams, std::string_view event_context = {});

}  // namespace perfmill::ctf
