#include "symbols/jit/load_jit.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "symbols/jit/jit_image.hpp"
#include "symbols/this_machine.hpp"

namespace perfmill::symbols {
namespace {

/// The process that has the binary's pid on this machine now.
struct Namesake {
  std::optional<LiveProcess> process;
  bool is_later = false;  ///< It began after the recording had ended.
  std::string root;       ///< Its file system, if it may be the recorded process.
};

Namesake namesake_of(const Binary& binary, const Environment& environment) {
  constexpr std::int64_t kRoundingSeconds = 2;
  Namesake namesake;
  if (environment.options.symfs.empty()) namesake.process = live_process(binary.pid);
  if (!namesake.process) return namesake;
  namesake.is_later =
      environment.recorded_at && namesake.process->started_at > *environment.recorded_at + kRoundingSeconds;
  if (!namesake.is_later && environment.metadata.hostname.value_or(host_name()) == host_name()) {
    namesake.root = "/proc/" + std::to_string(binary.pid) + "/root";
  }
  return namesake;
}

/// Why a file seems to be of a later process with the same pid; empty if it does not.
std::string doubt_about(const std::string& path, const Namesake& namesake, const Environment& environment) {
  // Some runtimes write their map only when they are asked to, or as they exit.
  constexpr std::int64_t kGraceSeconds = 600;
  struct statx status {};
  if (!environment.options.symfs.empty() || !environment.recorded_at || !namesake.root.empty()) return {};
  if (::statx(AT_FDCWD, path.c_str(), 0, STATX_MTIME | STATX_BTIME, &status) != 0) return {};
  if (namesake.process && namesake.is_later && status.stx_mtime.tv_sec + 1 >= namesake.process->started_at) {
    return "a process that began after the recording has its pid, and may have written it";
  }
  // A copy may keep its time of change, and a process that ran on has an old file.
  const bool has_birth = (status.stx_mask & STATX_BTIME) != 0;
  if (has_birth &&
      std::min(status.stx_btime.tv_sec, status.stx_mtime.tv_sec) > *environment.recorded_at + kGraceSeconds) {
    return "it was made well after the recording, perhaps by another process with that pid";
  }
  return {};
}

bool has_monotonic_times(const Metadata& metadata) {
  if (metadata.clock_data) return metadata.clock_data->clock == Clock::monotonic;
  const auto clock = metadata.simpleperf_info.find("clockid");
  return clock != metadata.simpleperf_info.end() && clock->second == "monotonic";
}

JitSources sources_of(const Binary& binary, const Namesake& namesake, const Environment& environment) {
  JitSources sources{.has_monotonic_times = has_monotonic_times(environment.metadata)};
  // TIME_CONV leads to the kernel's own perf clock, and not to one that `perf record -k` chose.
  if (!environment.metadata.clock_data) sources.counter_clock = binary.internal.counter_clock;
  sources.map.path = environment.options.symfs + binary.name;
  if (!binary.jitdump.empty()) sources.dump.path = environment.options.symfs + binary.jitdump;
  if (namesake.process && !namesake.root.empty()) {
    sources.map.live_path = namesake.root + "/tmp/perf-" + namesake.process->own_pid + ".map";
    if (!binary.jitdump.empty()) sources.dump.live_path = namesake.root + binary.jitdump;
    sources.is_in_container = namesake.process->own_pid != std::to_string(binary.pid);
  }
  return sources;
}

/// What both files have to say of an address that neither names. The map file counts only if it is there.
Shortfall combined(const JitReading& dump, const JitReading& map) {
  if (dump.reason.empty()) return {map.status, map.reason};
  if (map.status == BinaryStatus::missing) return {dump.status, dump.reason};
  const bool map_decides = map.status == BinaryStatus::unreadable;
  return {map_decides ? map.status : dump.status, dump.reason + ", and " + map.reason};
}

}  // namespace

LoadedImage load_jit(const Binary& binary, const Environment& environment, std::shared_ptr<JitBudget> budget) {
  const Namesake namesake = namesake_of(binary, environment);
  JitSources sources = sources_of(binary, namesake, environment);
  auto tables = std::make_shared<JitTables>();
  const JitReading dump = tables->read_dump(sources);
  std::string doubt = doubt_about(dump.has_code ? sources.dump.path : sources.map.path, namesake, environment);
  if (dump.has_code && doubt.empty() && !doubt_about(sources.map.path, namesake, environment).empty()) sources.map = {};
  const JitReading map = tables->read_map(sources);
  Shortfall unlisted = combined(dump, map);
  if (!dump.has_code && !map.has_code) return {nullptr, unlisted.status, std::move(unlisted.reason)};

  if (dump.has_code && dump.is_damaged) doubt = dump.reason;
  if (unlisted.status != BinaryStatus::unreadable) unlisted.status = BinaryStatus::incomplete;
  if (!dump.has_code) sources.dump = {};
  if (!map.has_code) sources.map = {};
  const BinaryStatus status = doubt.empty() ? BinaryStatus::ok : BinaryStatus::suspect;
  return {make_jit_image(std::move(sources), std::move(tables), std::move(unlisted), environment.options.demangle,
                         std::move(budget)),
          status, std::move(doubt)};
}

}  // namespace perfmill::symbols
