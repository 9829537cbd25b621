#pragma once

#include <cstddef>
#include <string>

#include "perfmill/tracepoint.hpp"

namespace perfmill::printfmt {

/// A payload has at most 64 KiB, so only a format that repeats itself without sense gives more text than this.
inline constexpr std::size_t kMaxText = std::size_t{1} << 20;

/// Appends the value as its type alone suggests. It takes no further string of an array once `out` has `limit` bytes.
void print_value(const TracepointValue& value, std::size_t limit, std::string& out);

/// Appends perf's mark of failure, and `name=value` for each field but the common ones. A missing value is `?`.
void print_pairs(const TracepointFormat& format, Bytes payload, bool swapped, std::string& out);

}  // namespace perfmill::printfmt
