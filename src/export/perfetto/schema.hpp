#pragma once

#include <cstdint>

// The field numbers of Perfetto's perfetto_trace.proto, by message.
namespace perfmill::perfetto {

enum class Trace : std::uint8_t { packet = 1 };
enum class Packet : std::uint8_t {
  ftrace_events = 1,
  process_tree = 2,
  timestamp = 8,
  sequence_id = 10,
  track_event = 11,
  interned_data = 12,
  sequence_flags = 13,
  system_info = 45,
  defaults = 59,
  track_descriptor = 60,
  perf_sample = 66,
};
inline constexpr std::uint64_t kIncrementalStateCleared = 1;

/// Each sequence has interned data of its own. Perfetto keeps number 1 for itself.
inline constexpr std::uint64_t kTrackSequence = 2;
inline constexpr std::uint64_t kTracepointSequence = 3;
/// Perfetto takes a sequence of samples for one event's, so each event has one from here on.
inline constexpr std::uint64_t kFirstSampleSequence = 4;

enum class SystemInfo : std::uint8_t { utsname = 1 };
enum class Utsname : std::uint8_t { sysname = 1, release = 3, machine };

enum class Interned : std::uint8_t {
  categories = 1,
  event_names = 2,
  annotation_names = 3,
  function_names = 5,
  frames = 6,
  callstacks = 7,
  build_ids = 16,
  mapping_paths = 17,
  mappings = 19,
  annotation_strings = 29,
};
enum class InternedString : std::uint8_t { iid = 1, text };
enum class InternedMapping : std::uint8_t { iid = 1, build_id, path = 7 };
enum class InternedFrame : std::uint8_t { iid = 1, function_name, mapping, rel_pc };
enum class Callstack : std::uint8_t { iid = 1, frame };

enum class Defaults : std::uint8_t { perf_sample = 12 };
enum class SampleDefaults : std::uint8_t { timebase = 1 };
enum class Timebase : std::uint8_t { name = 10 };
enum class PerfSample : std::uint8_t { cpu = 1, pid, tid, callstack, cpu_mode, timebase_count, unwind_error = 16 };
enum class UnwindError : std::uint8_t {
  unknown,
  none,
  memory_invalid,
  unwind_info,
  unsupported,
  invalid_map,
  max_frames_exceeded,
  invalid_elf = 8,
};

enum class ProcessTree : std::uint8_t { process = 1 };
enum class TreeProcess : std::uint8_t { pid = 1, argument = 3 };

enum class Track : std::uint8_t { uuid = 1, name, thread = 4, parent, counter = 8 };
enum class ThreadTrack : std::uint8_t { pid = 1, tid, name = 5 };

enum class TrackEvent : std::uint8_t { category = 3, annotation, type = 9, name, track, counter_value = 30 };
enum class EventType : std::uint8_t { begin = 1, end, instant, counter };
enum class Annotation : std::uint8_t {
  name = 1,
  unsigned_value = 3,
  signed_value,
  text = 6,
  pointer,
  element = 12,
  interned_text = 17,
};

enum class FtraceBundle : std::uint8_t { cpu = 1, event, lost_events };
enum class FtraceEvent : std::uint8_t { timestamp = 1, pid, sched_switch = 4, common_flags, sched_waking = 20 };
enum class SchedSwitch : std::uint8_t { prev_comm = 1, prev_pid, prev_state = 4, next_comm, next_pid };
enum class SchedWaking : std::uint8_t { comm = 1, pid };
/// Perfetto refuses a whole trace for one ftrace bundle of a higher CPU.
inline constexpr std::uint32_t kFtraceCpus = 1024;

}  // namespace perfmill::perfetto
