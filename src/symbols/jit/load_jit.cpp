#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <limits>

#include "symbols/image.hpp"
#include "symbols/jit/jitdump.hpp"
#include "symbols/jit/perf_map.hpp"
#include "symbols/text_file.hpp"
#include "symbols/this_machine.hpp"

namespace perfmill::symbols {
namespace {

/// How to choose among the functions that an address has held.
enum class Choice : std::uint8_t { newest, by_time, only_if_undisputed };

class JitImage final : public Image {
 public:
  JitImage(JitCode code, Choice choice) : history_(std::move(code)), choice_(choice) {}

  std::optional<SymbolHit> symbol(const Mapping& /*mapping*/, std::uint64_t address,
                                  std::uint64_t time) const override {
    const Placement* placement = find(address, time);
    if (placement == nullptr) return std::nullopt;
    return SymbolHit{history_.function_of(*placement).name, address - placement->start};
  }

  void source(const Mapping& /*mapping*/, std::uint64_t address, std::uint64_t time,
              std::vector<Frame>& frames) const override {
    const Placement* placement = find(address, time);
    // Two compilations of a function share its name, but not their lines.
    if (placement == nullptr || (!knows(time) && placement != history_.sole(address))) return;
    const JitFunction& function = history_.function_of(*placement);
    const auto next = std::ranges::upper_bound(function.lines, address - placement->start, {}, &JitLine::offset);
    if (next == function.lines.begin()) return;
    const JitLine& line = *std::prev(next);
    frames.push_back({.function = {}, .file = function.files[line.file], .line = line.line});
  }

  bool depends_on_time() const override { return choice_ == Choice::by_time; }

 private:
  /// A sample without a time has 0.
  bool knows(std::uint64_t time) const { return choice_ == Choice::by_time && time != 0; }

  const Placement* find(std::uint64_t address, std::uint64_t time) const {
    if (choice_ == Choice::newest) return history_.at(address, std::numeric_limits<std::uint64_t>::max());
    return knows(time) ? history_.at(address, time) : history_.undisputed(address);
  }

  CodeHistory history_;
  Choice choice_;
};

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

LoadedImage loaded(JitCode code, Choice choice, std::string doubt) {
  const BinaryStatus status = doubt.empty() ? BinaryStatus::ok : BinaryStatus::suspect;
  return {std::make_unique<JitImage>(std::move(code), choice), status, std::move(doubt)};
}

bool has_monotonic_times(const Metadata& metadata) {
  if (metadata.clock_data) return metadata.clock_data->clock == Clock::monotonic;
  const auto clock = metadata.simpleperf_info.find("clockid");
  return clock != metadata.simpleperf_info.end() && clock->second == "monotonic";
}

LoadedImage load_dump(const Binary& binary, const Namesake& namesake, const Environment& environment) {
  std::optional<std::string> contents;
  const std::string path = environment.options.symfs + binary.jitdump;
  if (!namesake.root.empty()) contents = read_whole_file(namesake.root + binary.jitdump);
  if (!contents) contents = read_whole_file(path);
  if (!contents) return {nullptr, BinaryStatus::missing, "cannot read " + path};
  auto dump = parse_jitdump(std::as_bytes(std::span(*contents)));
  if (!dump) return {nullptr, BinaryStatus::mismatched, path + " is not a jitdump"};

  std::string doubt = doubt_about(path, namesake, environment);
  if (dump->damaged_at) doubt = path + " is damaged at byte " + std::to_string(*dump->damaged_at);
  if (dump->code.placements.empty()) {
    return {nullptr, BinaryStatus::stripped, doubt.empty() ? path + " names no code" : doubt};
  }
  const bool clocks_match = dump->is_monotonic && has_monotonic_times(environment.metadata);
  return loaded(std::move(dump->code), clocks_match ? Choice::by_time : Choice::only_if_undisputed, doubt);
}

LoadedImage load_map(const Binary& binary, const Namesake& namesake, const Environment& environment) {
  std::optional<std::string> text;
  const std::string path = environment.options.symfs + binary.name;
  if (namesake.process && !namesake.root.empty()) {
    text = read_whole_file(namesake.root + "/tmp/perf-" + namesake.process->own_pid + ".map");
  }
  if (!text) text = read_whole_file(path);
  if (!text) return {nullptr, BinaryStatus::missing, "no map file; have the runtime write one"};
  JitCode code = parse_perf_map(*text);
  if (code.placements.empty()) return {nullptr, BinaryStatus::stripped, "it has no lines of the form START SIZE NAME"};
  return loaded(std::move(code), Choice::newest, doubt_about(path, namesake, environment));
}

}  // namespace

LoadedImage load_jit(const Binary& binary, const Environment& environment) {
  const Namesake namesake = namesake_of(binary, environment);
  if (binary.jitdump.empty()) return load_map(binary, namesake, environment);
  LoadedImage dump = load_dump(binary, namesake, environment);
  if (dump.image) return dump;
  LoadedImage map = load_map(binary, namesake, environment);
  return map.image ? std::move(map) : std::move(dump);
}

}  // namespace perfmill::symbols
