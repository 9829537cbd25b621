#include "symbols/jit/jit_tables.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <limits>
#include <system_error>

#include "symbols/jit/jitdump.hpp"
#include "symbols/jit/perf_map.hpp"
#include "symbols/text_file.hpp"

namespace perfmill::symbols {
namespace {

constexpr std::uint64_t kEndOfTime = std::numeric_limits<std::uint64_t>::max();

/// Why read_whole_file() has just failed; empty if there is no such file.
std::string cause_of_failure(const std::string& path, bool counts_hidden) {
  const int error = errno;
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) {
    return errno == ENOENT || errno == ENOTDIR || !counts_hidden ? "" : std::generic_category().message(errno);
  }
  if (!S_ISREG(status.st_mode)) return "it is not a regular file";
  if (static_cast<std::uint64_t>(status.st_size) >= kLargestWholeFile) return "it is larger than 2 GiB";
  return std::generic_category().message(error != 0 ? error : EIO);
}

/// Sets `reading` if the file is there but cannot be read.
std::optional<std::string> read_source(const JitSources::File& file, bool is_in_container, JitReading& reading) {
  for (const std::string* path : {&file.live_path, &file.path}) {
    if (path->empty()) continue;
    errno = 0;
    if (auto contents = read_whole_file(*path)) return contents;
    // The root of another user's process is closed to us, but hides nothing unless it is a container's.
    const std::string cause = cause_of_failure(*path, path == &file.path || is_in_container);
    if (!cause.empty()) reading = {BinaryStatus::unreadable, "cannot read " + *path + ": " + cause};
  }
  return std::nullopt;
}

}  // namespace

JitReading JitTables::read_dump(const JitSources& sources) {
  const std::string& path = sources.dump.path;
  if (path.empty()) return {};
  JitReading reading{.reason = path + " does not exist"};
  const std::optional<std::string> contents = read_source(sources.dump, sources.is_in_container, reading);
  if (!contents) return reading;
  std::optional<Jitdump> dump = parse_jitdump(std::as_bytes(std::span(*contents)));
  if (!dump) return {BinaryStatus::mismatched, path + " is not a jitdump"};

  reading = {BinaryStatus::stripped, path + " does not list the sampled code"};
  dump_is_whole_ = !dump->is_cut && !dump->damaged_at;
  if (dump->is_cut) reading.reason = path + " is cut short at byte " + std::to_string(contents->size());
  if (dump->damaged_at) reading.reason = path + " is damaged at byte " + std::to_string(*dump->damaged_at);
  if (dump->code.placements.empty())
    return {dump_is_whole_ ? reading.status : BinaryStatus::unreadable, reading.reason};

  has_times_ = dump->has_counter_times ? sources.counter_clock.has_value() : sources.has_monotonic_times;
  if (dump->has_counter_times && sources.counter_clock) {
    for (Placement& placement : dump->code.placements) placement.time = sources.counter_clock->time_of(placement.time);
  }
  is_swapped_ = dump->is_swapped;
  dump_.emplace(std::move(dump->code));
  return {BinaryStatus::ok, reading.reason, true, dump->damaged_at.has_value()};
}

JitReading JitTables::read_map(const JitSources& sources) {
  JitReading reading{.reason = "no map file; none was written, or it stayed in a container or on another machine"};
  const std::optional<std::string> text = read_source(sources.map, sources.is_in_container, reading);
  if (!text) return reading;
  JitCode code = parse_perf_map(*text);
  if (code.placements.empty()) return {BinaryStatus::stripped, "the map file has no lines of the form START SIZE NAME"};
  map_.emplace(std::move(code));
  return {BinaryStatus::ok, "the map file does not list the sampled code", true};
}

JitTables::Hit JitTables::hit_in(const std::optional<Table>& table, const Placement* placement) const {
  if (!table || placement == nullptr) return {};
  const auto index = static_cast<std::size_t>(placement - table->history.code().placements.data());
  return {&table->history, placement, &table == &dump_, &table->shown_names[index]};
}

JitTables::Hit JitTables::find(std::uint64_t address, std::uint64_t time) const {
  const auto in_map = [&] { return hit_in(map_, map_ ? map_->history.at(address, kEndOfTime) : nullptr); };
  if (!dump_) return in_map();
  const CodeHistory& dump = dump_->history;
  const Hit hit = hit_in(dump_, knows(time) ? dump.at(address, time) : dump.undisputed(address));
  if (!map_) return hit;
  // A map file has no times, so it cannot settle what the jitdump leaves open.
  if (hit.placement == nullptr) return dump.at(address, kEndOfTime) == nullptr ? in_map() : hit;
  if (dump_is_whole_ || (knows(time) && time <= dump.code().placements.back().time)) return hit;

  // The address may have got other code after the jitdump's last record.
  const Hit later = in_map();
  const bool agrees =
      later.placement == nullptr || (later.placement->start == hit.placement->start &&
                                     later.history->name_of(*later.placement) == dump.name_of(*hit.placement));
  return agrees ? hit : later;
}

JitTables::Hit JitTables::find_compilation(std::uint64_t address, std::uint64_t time) const {
  if (!dump_) return {};
  const Hit hit = find(address, time);
  return hit.is_from_dump && (knows(time) || hit.placement == hit.history->sole(address)) ? hit : Hit();
}

std::optional<GeneratedEhFrame> JitTables::eh_frame(std::uint64_t address, std::uint64_t time) const {
  const Hit hit = find_compilation(address, time);
  if (hit.placement == nullptr) return std::nullopt;
  const std::string_view rules = hit.history->code().text_of(hit.history->function_of(*hit.placement).eh_frame);
  if (rules.empty()) return std::nullopt;
  // Runtimes write the pointers for where `perf inject` puts the section: after the code, at a multiple of 8 from its
  // start.
  const std::uint64_t distance = (hit.placement->size + 7) / 8 * 8;
  return GeneratedEhFrame{std::as_bytes(std::span(rules)), hit.placement->start + distance, is_swapped_};
}

bool JitTables::has_ever_listed(std::uint64_t address) const {
  return (dump_ && dump_->history.at(address, kEndOfTime) != nullptr) ||
         (map_ && map_->history.at(address, kEndOfTime) != nullptr);
}

std::size_t JitTables::footprint() const {
  const auto of = [](const std::optional<Table>& table) {
    return table ? table->history.footprint() + std::span(table->shown_names).size_bytes() : 0;
  };
  return sizeof(*this) + of(dump_) + of(map_);
}

}  // namespace perfmill::symbols
