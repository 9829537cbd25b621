#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace perfmill {

/// Nanoseconds on the recording's clock, both ends included. An empty end is open.
struct TimeRange {
  std::optional<std::uint64_t> first;
  std::optional<std::uint64_t> last;

  /// From perf's `START,STOP` in seconds, such as `819.4,820` or `,820`. Throws Error (invalid_argument).
  static TimeRange parse(std::string_view text);

  bool is_everything() const { return !first && !last; }
  bool contains(std::uint64_t time) const { return time >= first.value_or(0) && time <= last.value_or(time); }
};

}  // namespace perfmill
