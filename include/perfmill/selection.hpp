#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "perfmill/cpu_set.hpp"

namespace perfmill {

/// Nanoseconds on the recording's clock, both ends included. An empty end is open.
struct TimeRange {
  std::optional<std::uint64_t> first{};
  std::optional<std::uint64_t> last{};

  /// From perf's `START,STOP` in seconds, such as `819.4,820` or `,820`. Throws Error (invalid_argument).
  static TimeRange parse(std::string_view text);

  bool is_everything() const { return !first && !last; }
  bool contains(std::uint64_t time) const { return time >= first.value_or(0) && time <= last.value_or(time); }
};

/// Some of a recording's samples: those that match one item of each member that is not empty. A sample that lacks the
/// field does not match.
struct Selection {
  TimeRange time{};
  std::vector<std::int32_t> pids{};
  std::vector<std::int32_t> tids{};
  /// The thread's name at the time of the sample. The idle task is `swapper`.
  std::vector<std::string> comms{};
  /// By Record::origin_cpu().
  CpuSet cpus{};
  /// By Event::name(). Where no event has just that name, `cycles` also stands for `cycles:u` and `cycles/period=9/`.
  std::vector<std::string> events{};

  /// It selects by pid, tid or name.
  bool narrows_threads() const { return !pids.empty() || !tids.empty() || !comms.empty(); }
  bool is_everything() const { return time.is_everything() && !narrows_threads() && cpus.empty() && events.empty(); }
};

}  // namespace perfmill
