#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "perfmill/ctf.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {

/// An event as babeltrace2 prints it.
struct TraceEvent {
  std::uint64_t time = 0;
  std::string name;
  std::string fields;  ///< With the packet's context before them: `{ cpu_id = 0 }, { perf_ip = 0x1, ... }`.
};

/// A loss as babeltrace2 reports it, in nanoseconds.
struct TraceGap {
  std::uint64_t count = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::string stream;

  bool operator==(const TraceGap&) const = default;
};
void PrintTo(const TraceGap& gap, std::ostream* out);

struct Trace {
  std::vector<TraceEvent> events;
  std::vector<TraceGap> gaps;

  std::vector<std::uint64_t> times() const;
  std::uint64_t discarded() const;
};

/// Fails the test unless babeltrace2 takes the whole trace, and Trace Compass would find the same events and loss.
Trace read_trace(const std::string& directory);

CtfSummary convert(const RecordingBuilder& builder, const std::string& directory, const CtfOptions& options = {});
Trace convert_and_read(const RecordingBuilder& builder, const CtfOptions& options = {});
Trace convert_and_read(std::string_view bundled_recording, const CtfOptions& options = {});

/// The contents of all files below a directory, by their paths within it.
std::map<std::string, std::string> files_below(const std::string& directory);

}  // namespace perfmill::test
