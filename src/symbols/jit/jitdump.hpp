#pragma once

#include <cstdint>
#include <optional>

#include "perfmill/bytes.hpp"
#include "symbols/jit/code_history.hpp"

namespace perfmill::symbols {

struct Jitdump {
  JitCode code;
  /// Its times are those of CLOCK_MONOTONIC, and not a processor's counter.
  bool is_monotonic = false;
  /// Where a record that cannot be right kept the rest from being read. A last one that is cut short does not count.
  std::optional<std::uint64_t> damaged_at;
};

/// Of either byte order. Nothing if it is no jitdump.
std::optional<Jitdump> parse_jitdump(Bytes file);

}  // namespace perfmill::symbols
