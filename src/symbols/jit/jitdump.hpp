#pragma once

#include <cstdint>
#include <optional>

#include "perfmill/bytes.hpp"
#include "symbols/image.hpp"
#include "symbols/jit/code_history.hpp"

namespace perfmill::symbols {

struct Jitdump {
  JitCode code;
  bool is_swapped = false;
  bool has_counter_times = false;  ///< A processor's, and not those of CLOCK_MONOTONIC.
  /// Where a record that cannot be right kept the rest from being read. A last one that is cut short does not count.
  std::optional<std::uint64_t> damaged_at;
  bool is_cut = false;  ///< It ends within a record, as when its process runs on or was killed.
};

/// Of either byte order. Nothing if the file is no jitdump, nor the start of one.
std::optional<Jitdump> parse_jitdump(Bytes file);

/// Gives `code` the bytes of a function that parse_jitdump() has found in that file. False if they are not there.
bool read_generated_code(const std::string& path, Extent load_record, std::string_view name, FunctionCode& code);

}  // namespace perfmill::symbols
