#pragma once

#include <optional>

#include "format/cursor.hpp"
#include "perfmill/cpu_set.hpp"

namespace perfmill::format {

struct CpuMapContents {
  CpuSet cpus;
  bool includes_any = false;  ///< The map has the entry -1, "whichever CPU the thread is on".
};

/// The CPU map of CPU_MAP and EVENT_UPDATE records, in any of its three encodings; empty for any other.
/// Throws Error (damaged).
std::optional<CpuMapContents> parse_cpu_map(Cursor cursor);

}  // namespace perfmill::format
