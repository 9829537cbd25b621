#pragma once

#include <cstdint>

namespace perfmill::detail {

/// Whether a clock could have given this time. perf stamps its off-CPU totals near 2^64, so that they sort last.
constexpr bool is_clock_time(std::uint64_t time) { return time >> 63 == 0; }

}  // namespace perfmill::detail
