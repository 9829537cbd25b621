#pragma once

#include <string_view>

#include "perfmill/tracepoint.hpp"

namespace perfmill::format {

/// Parses the text after `field:`, such as `int prio; offset:8; size:4; signed:1;`. Throws Error (damaged).
TracepointField parse_tracepoint_field(std::string_view line, unsigned long_size);

}  // namespace perfmill::format
