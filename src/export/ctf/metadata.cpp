#include "export/ctf/metadata.hpp"

#include <fmt/core.h>

#include "export/ctf/stream.hpp"
#include "export/ctf/tsdl.hpp"
#include "perfmill/metadata.hpp"

namespace perfmill::ctf {
namespace {

constexpr std::string_view kStampType = "integer { size = 64; align = 8; map = clock.perf_clock.value; }";

std::string trace_block(std::endian byte_order) {
  FieldList header;
  header.add(integer_type(4, Notation::hex), "magic");
  header.add(integer_type(4), "stream_id");
  return fmt::format(
      "trace {{\n\tmajor = 1;\n\tminor = 8;\n\tbyte_order = {};\n\tpacket.header := struct {{\n{}\t}};\n}};\n\n",
      byte_order == std::endian::big ? "be" : "le", header.text());
}

/// Trace Compass chooses its kernel views by `domain`, and the names that it looks for by `tracer_name`.
std::string env_block(const Metadata& metadata) {
  std::string text = "env {\n";
  const auto add = [&](std::string_view key, const std::optional<std::string>& value) {
    if (value) text += fmt::format("\t{} = {};\n", key, string_literal(*value));
  };
  add("host", metadata.hostname);
  add("sysname", "Linux");
  add("release", metadata.os_release);
  add("version", metadata.perf_version);
  add("machine", metadata.arch);
  add("domain", "kernel");
  add("tracer_name", "perf");
  return text + "};\n\n";
}

std::string clock_block(const TraceClock& clock) {
  constexpr std::int64_t kSecond = 1'000'000'000;
  const std::int64_t rest = (clock.offset_ns % kSecond + kSecond) % kSecond;  // Only the seconds may be negative.
  return fmt::format(
      "clock {{\n\tname = perf_clock;\n\tdescription = {};\n\tfreq = {};\n\tprecision = 10;\n"
      "\toffset_s = {};\n\toffset = {};\n\tabsolute = FALSE;\n}};\n\n",
      string_literal(clock.description), kSecond, (clock.offset_ns - rest) / kSecond, rest);
}

std::string stream_block(StreamClass stream_class, std::string_view event_context) {
  FieldList header;
  header.add(integer_type(4), "id");
  header.add(kStampType, "timestamp");
  FieldList context;
  context.add(kStampType, "timestamp_begin");
  context.add(kStampType, "timestamp_end");
  for (const char* name : {"content_size", "packet_size", "events_discarded"}) context.add(integer_type(8), name);
  if (stream_class == StreamClass::with_cpu) context.add(integer_type(4), "cpu_id");
  return fmt::format(
      "stream {{\n\tid = {};\n\tevent.header := struct {{\n{}\t}};\n\tpacket.context := struct {{\n{}\t}};\n{}}};\n\n",
      static_cast<unsigned>(stream_class), header.text(), context.text(),
      event_context.empty() ? "" : "\tevent.context := struct {\n" + std::string(event_context) + "\t};\n");
}

std::string event_blocks(const Recording& recording, const EventClasses& classes, StreamClass stream_class) {
  std::string text;
  for (std::size_t id = 0; id < classes.size(); ++id) {
    const auto* event = std::get_if<std::size_t>(&classes[id].name);
    const std::string_view name = event != nullptr ? recording.events()[*event].name()
                                                   : std::string_view(std::get<std::string>(classes[id].name));
    text +=
        fmt::format("event {{\n\tid = {};\n\tname = {};\n\tstream_id = {};\n\tfields := struct {{\n{}\t}};\n}};\n\n",
                    id, string_literal(name), static_cast<unsigned>(stream_class), classes[id].fields);
  }
  return text;
}

}  // namespace

std::string metadata_text(const Recording& recording, const TraceClock& clock, const EventClasses& classes,
                          bool has_cpuless_streams, std::string_view event_context) {
  std::string text = std::string(kMetadataSignature) + " */\n\n" + trace_block(recording.byte_order()) +
                     env_block(recording.metadata()) + clock_block(clock);
  const auto declare = [&](StreamClass stream_class) {
    text += stream_block(stream_class, event_context) + event_blocks(recording, classes, stream_class);
  };
  declare(StreamClass::with_cpu);
  if (has_cpuless_streams) declare(StreamClass::without_cpu);
  return text;
}

}  // namespace perfmill::ctf
