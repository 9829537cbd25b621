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

/// A part of the time from a recording's first sample to its last, in percent. A sample on the border of two parts
/// belongs to the later one. 0 and 100 leave their end open, so the parts of a whole miss no record and no loss.
struct PercentRange {
  double first = 0;
  double last = 100;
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
  /// These two are one list: a sample must be in one of its items, and in `time`. Items may overlap.
  std::vector<TimeRange> time_ranges{};
  /// Where the header lacks the times of the first and last sample, a pass finds them. A pipe is then refused.
  std::vector<PercentRange> time_percentages{};

  /// Adds the ranges of perf's `--time`: seconds, as in `1.5,2 7,`, or percentages, as in `10%/2,30%-40%`. Throws Error
  /// (invalid_argument).
  void add_times(std::string_view text);

  bool narrows_time() const;
  /// It selects by pid, tid or name.
  bool narrows_threads() const { return !pids.empty() || !tids.empty() || !comms.empty(); }
  bool is_everything() const { return !narrows_time() && !narrows_threads() && cpus.empty() && events.empty(); }
};

/// Why a selection matched no sample of a recording that has some.
struct Mismatch {
  enum class Field : std::uint8_t { time, pid, tid, comm, cpu, event };

  /// One that samples have.
  struct Value {
    std::string text;
    std::string name;  ///< The last name of a process or thread, if it is known.
    std::uint64_t samples = 0;
  };

  /// A field that the selection narrows.
  struct Filter {
    Field field{};
    std::uint64_t matches = 0;  ///< The samples that pass this filter, whatever the others say.
    /// If none does, and the field is not the time: what the samples have instead. The busiest ten, in that order.
    std::vector<Value> values{};
    std::uint64_t other_samples = 0;  ///< Those with another value than these, or with none.
  };

  std::uint64_t samples = 0;
  TimeRange sample_times{};  ///< Of the first and the last sample, if the selection narrows the time.
  std::vector<Filter> filters{};
};

}  // namespace perfmill
