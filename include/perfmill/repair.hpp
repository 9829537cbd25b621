#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "perfmill/recording.hpp"
#include "perfmill/writer.hpp"

namespace perfmill {

/// A release of perf.
struct PerfVersion {
  unsigned major = 0;
  unsigned minor = 0;

  /// Such as `6.1` or `6.1.187`. Throws Error (invalid_argument).
  static PerfVersion parse(std::string_view text);
  auto operator<=>(const PerfVersion&) const = default;
};

struct RepairOptions {
  WriteOptions write{};
  /// The perf that has to read the result, from 6.1 up. Otherwise it takes one as new as the recorder.
  std::optional<PerfVersion> for_perf{};
};

/// Writes all that can be read of a recording as one whole file, in one pass. Recording::damage() then tells what
/// could not be read. Throws Error (invalid_argument) if the path is a part of the recording, (unsupported) if
/// `for_perf` would misread the samples, and whatever reading or a Writer throws.
RewriteSummary repair(const Recording& recording, const std::string& path, const RepairOptions& options = {});

}  // namespace perfmill
