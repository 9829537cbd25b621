#include "export/ctf_trace.hpp"

#include <gtest/gtest.h>

#include <filesystem>

#include "perfmill/bytes.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

/// Moves `line` past the text that it gives.
std::string take_between(std::string_view& line, std::string_view before, std::string_view after) {
  line.remove_prefix(line.find(before) + before.size());
  const std::string_view text = line.substr(0, line.find(after));
  line.remove_prefix(text.size());
  return std::string(text);
}

std::uint64_t take_time(std::string_view& line) {
  std::string digits = take_between(line, "[", "]");
  std::erase(digits, '.');
  return std::stoull(digits);
}

TraceEvent parse_event(std::string_view line) {
  TraceEvent event{take_time(line), take_between(line, " ", ": {")};
  event.fields = line.substr(2);
  return event;
}

TraceGap parse_gap(std::string_view line) {
  TraceGap gap{std::stoull(take_between(line, "Tracer discarded ", " ")), take_time(line), take_time(line)};
  gap.stream = std::filesystem::path(take_between(line, "stream \"", "\"")).filename();
  return gap;
}

/// The loss that Trace Compass finds in a stream. Its reader (ctf.core 5.2) ends a stream without a word at a packet
/// that is empty and not the first, or that begins before the last. The loss of a first packet counts in full.
std::uint64_t loss_for_trace_compass(const std::filesystem::path& path) {
  const std::string text = read_file(path);
  const Bytes bytes = bytes_of(text);
  const bool swapped = detail::load<std::uint32_t>(bytes.data(), false) != 0xC1FC1FC1;
  const std::size_t header_size = detail::load<std::uint32_t>(&bytes[4], swapped) == 0 ? 52 : 48;
  std::uint64_t begin = 0;
  std::uint64_t lost = 0;
  for (std::size_t at = 0; at < bytes.size();) {
    const auto word = [&](std::size_t offset) { return detail::load<std::uint64_t>(&bytes[at + offset], swapped); };
    const std::uint64_t size = word(32) / 8;
    if (size < header_size || (at != 0 && (size == header_size || word(8) < begin))) {
      ADD_FAILURE() << "Trace Compass stops at offset " << at << " of " << path;
      break;
    }
    begin = word(8);
    lost = word(40);
    at += size;
  }
  return lost;
}

void expect_whole_in_trace_compass(const std::string& directory, std::uint64_t discarded) {
  EXPECT_FALSE(std::filesystem::exists(directory + "/index")) << "Trace Compass refuses an index, or miscounts by it";
  std::uint64_t lost = 0;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    if (entry.is_regular_file() && entry.path().filename() != "metadata") lost += loss_for_trace_compass(entry.path());
  }
  EXPECT_EQ(lost, discarded);
}

}  // namespace

void PrintTo(const TraceGap& gap, std::ostream* out) {
  *out << gap.count << " from " << gap.begin << " to " << gap.end << " in " << gap.stream;
}

std::vector<std::uint64_t> Trace::times() const {
  std::vector<std::uint64_t> times;
  times.reserve(events.size());
  for (const TraceEvent& event : events) times.push_back(event.time);
  return times;
}

std::uint64_t Trace::discarded() const {
  std::uint64_t sum = 0;
  for (const TraceGap& gap : gaps) sum += gap.count;
  return sum;
}

Trace read_trace(const std::string& directory) {
  // babeltrace2 keeps every stream open. Asking for the loglevel, which no event has, keeps the host's name out.
  const Outcome outcome =
      run({"sh", "-c", "ulimit -Sn $(ulimit -Hn); exec babeltrace2 --clock-seconds --no-delta --fields=loglevel \"$0\"",
           directory});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  Trace trace;
  for (const std::string& line : lines_of(outcome.out)) trace.events.push_back(parse_event(line));
  for (const std::string& line : lines_of(outcome.err)) {
    if (line.starts_with("WARNING: Tracer discarded ")) {
      trace.gaps.push_back(parse_gap(line));
    } else {
      ADD_FAILURE() << "babeltrace2 says: " << line;
    }
  }
  expect_whole_in_trace_compass(directory, trace.discarded());
  return trace;
}

CtfSummary convert(const RecordingBuilder& builder, const std::string& directory, const CtfOptions& options) {
  const std::string bytes = builder.build();
  return write_ctf(Recording::open_memory(bytes_of(bytes)), directory, options);
}

Trace convert_and_read(const RecordingBuilder& builder, const CtfOptions& options) {
  const TempDir directory;
  convert(builder, directory / "trace", options);
  return read_trace(directory / "trace");
}

Trace convert_and_read(std::string_view bundled_recording, const CtfOptions& options) {
  const TempDir directory;
  write_ctf(Recording::open(recording_path(bundled_recording)), directory / "trace", options);
  return read_trace(directory / "trace");
}

std::map<std::string, std::string> files_below(const std::string& directory) {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(directory)] = read_file(entry.path());
  }
  return files;
}

}  // namespace perfmill::test
