#pragma once

#include <cstdint>
#include <string>

#include "perfmill/event.hpp"
#include "perfmill/tracepoint.hpp"

namespace perfmill::format {

/// Stands in for a format that is gone, as perf opens no file without one. It has the common fields only.
TracepointFormat placeholder_format(std::uint64_t id);
/// As `system:name`.
std::string placeholder_name(std::uint64_t id);

/// Whether it is a tracepoint with no format, or only a placeholder.
bool lacks_format(const Event& event);

}  // namespace perfmill::format
