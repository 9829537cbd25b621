#include "export/info/parts.hpp"

namespace perfmill::exporting {
namespace {

void describe_times(const Outline& out, const Metadata& metadata) {
  out.object("sample_times", metadata.sample_times, [&](const auto& times) {
    out.number("first_ns", times.first_ns);
    out.number("last_ns", times.last_ns);
  });
  out.number("clock_resolution_ns", metadata.clock_resolution_ns);
  out.object("clock_data", metadata.clock_data, [&](const auto& clock) {
    out.text("clock", to_string(clock.clock));
    out.number("clock_ns", clock.clock_ns);
    out.number("wall_ns", clock.wall_ns);
  });
}

void describe_storage(const Outline& out, const Metadata& metadata) {
  out.object("compression", metadata.compression, [&](const auto& compression) {
    out.text("method", to_string(compression.method));
    out.number("version", compression.version);
    out.number("level", compression.level);
    out.number("ratio", compression.ratio);
    out.number("ring_buffer_size", compression.ring_buffer_size);
  });
  out.number("directory_version", metadata.directory_version);
  if (out.is_for_people()) return out.number("auxtrace_index_entries", unless_zero(metadata.auxtrace_index.size()));
  out.objects("auxtrace_index", metadata.auxtrace_index, [&](const AuxtraceIndexEntry& entry) {
    out.number("offset", entry.offset);
    out.number("size", entry.size);
  });
}

void describe_provenance(const Outline& out, const Provenance& provenance) {
  out.object("provenance", [&] {
    if (!provenance.doubt.empty()) out.text("doubt", provenance.doubt);
    out.objects("notes", provenance.notes, [&](const std::string& note) { out.text("text", note); });
  });
}

}  // namespace

void describe_run(const Outline& out, const Metadata& metadata) {
  out.text("perf_version", metadata.perf_version);
  out.words("command_line", metadata.command_line);
  describe_times(out, metadata);
  describe_storage(out, metadata);
  if (metadata.provenance) describe_provenance(out, *metadata.provenance);
  if (!metadata.simpleperf_info.empty()) {
    out.object("simpleperf_info", [&] {
      for (const auto& [key, value] : metadata.simpleperf_info) out.sink().text(key, value);
    });
  }
  out.objects("groups", metadata.groups, [&](const EventGroup& group) {
    out.text("name", group.name);
    out.number("leader", group.leader);
    out.number("size", group.size);
  });
}

}  // namespace perfmill::exporting
