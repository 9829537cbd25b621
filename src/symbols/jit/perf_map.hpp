#pragma once

#include <string_view>

#include "symbols/jit/code_history.hpp"

namespace perfmill::symbols {

/// Reads the `START SIZE name` lines of a perf-PID.map, and passes over any others. All times are 0.
JitCode parse_perf_map(std::string_view text);

}  // namespace perfmill::symbols
