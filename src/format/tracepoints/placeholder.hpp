#pragma once

#include <cstdint>
#include <string>

#include "perfmill/event.hpp"
#include "perfmill/tracepoint.hpp"

namespace perfmill::format {

/// A format with only the common fields, to replace a lost one: perf refuses a tracepoint without a format.
TracepointFormat placeholder_format(std::uint64_t id);
/// The placeholder's `system:name`.
std::string placeholder_name(std::uint64_t id);

/// Whether the event is a tracepoint with no format, or only a placeholder.
bool lacks_format(const Event& event);

}  // namespace perfmill::format
