#include <algorithm>

#include "export/fields/field_writers.hpp"
#include "export/fields/record_fields.hpp"
#include "perfmill/metadata.hpp"
#include "perfmill/tool_records.hpp"

namespace perfmill::exporting {
namespace {

void describe(const HeaderAttr& header, FieldSink& sink) {
  const Attr attr = header.attr();
  sink.begin_object("attr");
  put(sink, "type", attr.type());
  sink.hex("config", attr.config());
  put(sink, "period", attr.period());
  put(sink, "frequency", attr.frequency());
  put(sink, "flags", attr.flags());
  put(sink, "sample_format", attr.sample_format());
  put(sink, "read_format", attr.read_format());
  put(sink, "bytes", attr.bytes());
  sink.end_object();
  put_list(sink, "ids", header.ids());
}

void describe(const HeaderEventType& header, FieldSink& sink) {
  sink.hex("config", header.config());
  put(sink, "name", header.name());
}

void describe(const HeaderTracingData& header, FieldSink& sink) { put(sink, "blob", header.payload()); }

void describe(const HeaderBuildId& header, FieldSink& sink) {
  put(sink, "machine_pid", header.machine_pid());
  put(sink, "build_id", header.build_id());
  put(sink, "filename", header.path());
}

void describe(const HeaderFeature& header, FieldSink& sink) {
  put(sink, "feature_id", static_cast<std::uint32_t>(header.feature()));
  if (header.is_end_marker()) {
    put(sink, "end_marker", true);
  } else {
    put(sink, "feature", header.feature());
    put(sink, "body", header.payload());
  }
}

void describe(const FinishedRound& /*marker*/, FieldSink& /*sink*/) {}
void describe(const FinishedInit& /*marker*/, FieldSink& /*sink*/) {}

void describe(const IdIndex& index, FieldSink& sink) {
  put_objects(sink, "descriptors", index, [&](const IdIndex::Entry& entry) {
    put(sink, "id", entry.id);
    put(sink, "buffer", entry.buffer);
    put(sink, "cpu", entry.cpu);
    put(sink, "tid", entry.tid);
    put(sink, "machine_pid", entry.machine_pid);
    put(sink, "virtual_cpu", entry.virtual_cpu);
  });
}

void describe(const EventUpdate& update, FieldSink& sink) {
  put(sink, "id", update.id());
  put(sink, "kind", update.kind());
  put(sink, "unit", update.unit());
  put(sink, "scale", update.scale());
  put(sink, "name", update.name());
  const auto cpus = update.cpus();
  if (cpus) sink.text("cpus", cpus->to_string());
  if (cpus || update.includes_any_cpu()) {
    put(sink, "any_cpu", update.includes_any_cpu());
  } else if (update.kind() >= EventUpdate::Kind::cpus) {
    put(sink, "bytes", update.value());
  }
}

void describe(const AuxtraceInfo& info, FieldSink& sink) {
  put(sink, "kind", info.kind());
  put_hex_list(sink, "parameters", info.parameters());
}

void describe(const Auxtrace& trace, FieldSink& sink) {
  sink.hex("aux_offset", trace.aux_offset());
  sink.hex("reference", trace.reference());
  put(sink, "buffer", trace.buffer());
  put(sink, "tid", trace.tid());
  put(sink, "cpu", trace.cpu());
  put(sink, "payload", trace.payload());
}

void describe(const AuxtraceError& error, FieldSink& sink) {
  put(sink, "kind", error.kind());
  put(sink, "code", error.code());
  put(sink, "cpu", error.cpu());
  put(sink, "pid", error.pid());
  put(sink, "tid", error.tid());
  sink.hex("ip", error.ip());
  put(sink, "body_time", error.time());
  put(sink, "message", error.message());
  put(sink, "machine_pid", error.machine_pid());
  put(sink, "virtual_cpu", error.virtual_cpu());
}

void describe(const TimeConv& conversion, FieldSink& sink) {
  put(sink, "shift", conversion.shift());
  put(sink, "multiplier", conversion.multiplier());
  put(sink, "zero", conversion.zero());
  if (const auto extension = conversion.extension()) {
    put(sink, "cycles", extension->cycles);
    sink.hex("mask", extension->mask);
    put(sink, "has_zero", extension->has_zero);
    put(sink, "short", extension->is_short);
  }
}

/// The payload is left out, as the records inside it are described on their own.
void describe(const Compressed& compressed, FieldSink& sink) { put(sink, "payload_size", compressed.payload().size()); }

void describe(const BpfMetadata& metadata, FieldSink& sink) {
  put(sink, "program_name", metadata.program_name());
  put_objects(sink, "entries", metadata, [&](const BpfMetadata::Entry& entry) {
    put(sink, "key", entry.key);
    put(sink, "value", entry.value);
  });
}

void describe(const ThreadMap& map, FieldSink& sink) {
  put_objects(sink, "threads", map, [&](const ThreadMap::Entry& thread) {
    put(sink, "pid", thread.tid);
    put(sink, "comm", thread.name);
  });
}

void describe(const CpuMap& map, FieldSink& sink) {
  if (const auto cpus = map.cpus()) {
    sink.text("cpus", cpus->to_string());
    put(sink, "any_cpu", map.includes_any_cpu());
  } else {
    put(sink, "bytes", map.record().bytes().subspan(8));
  }
}

void describe(const StatConfig& config, FieldSink& sink) {
  put_objects(sink, "terms", config, [&](const StatConfig::Entry& entry) {
    put(sink, "term", entry.term);
    put(sink, "value", entry.value);
  });
}

void describe(const Stat& stat, FieldSink& sink) {
  put(sink, "id", stat.id());
  put(sink, "cpu_index", stat.cpu_index());
  put(sink, "thread_index", stat.thread_index());
  put(sink, "value", stat.value());
  put(sink, "time_enabled", stat.time_enabled());
  put(sink, "time_running", stat.time_running());
}

void describe(const StatRound& round, FieldSink& sink) {
  put(sink, "kind", round.kind());
  put(sink, "body_time", round.elapsed());
}

template <RecordType Type>
void describe_schedstat(const detail::SchedstatView<Type>& line, FieldSink& sink) {
  put(sink, "jiffies", line.jiffies());
  put(sink, "cpu", line.cpu());
  put(sink, "version", line.version());
}

void describe(const SchedstatCpu& line, FieldSink& sink) {
  describe_schedstat(line, sink);
  const auto counts = line.counts();
  if (!counts) {
    put(sink, "bytes", line.payload());
    return;
  }
  put(sink, "yields", counts->yields);
  put(sink, "array_expirations", counts->array_expirations);
  put(sink, "schedules", counts->schedules);
  put(sink, "schedules_to_idle", counts->schedules_to_idle);
  put(sink, "wakeups", counts->wakeups);
  put(sink, "local_wakeups", counts->local_wakeups);
  put(sink, "running_ns", counts->running_ns);
  put(sink, "waiting_ns", counts->waiting_ns);
  put(sink, "timeslices", counts->timeslices);
}

void describe(const SchedstatDomain& line, FieldSink& sink) {
  describe_schedstat(line, sink);
  put(sink, "domain", line.domain());
  if (const auto columns = line.columns(); !columns.empty()) {
    put_list(sink, "columns", columns);
  } else {
    put(sink, "bytes", line.payload());
  }
}

void describe(const SimpleperfKernelSymbols& symbols, FieldSink& sink) {
  sink.begin_list("kallsyms");
  for (std::string_view rest = symbols.kallsyms(); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    put(sink, "", line);
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  sink.end_list();
}

void describe(const SimpleperfEventId& ids, FieldSink& sink) {
  put_objects(sink, "descriptors", ids, [&](const SimpleperfEventId::Entry& entry) {
    put(sink, "id", entry.id);
    put(sink, "event", entry.event);
  });
}

template <class... Views>
bool describe_tool_view(const Record& record, FieldSink& sink) {
  return ((Views::accepts(record) && (describe(Views(record), sink), true)) || ...);
}

}  // namespace

bool describe_tool_body(const Record& record, FieldSink& sink) {
  return describe_tool_view<FinishedRound, Compressed, HeaderAttr, HeaderEventType, HeaderTracingData, HeaderBuildId,
                            HeaderFeature, FinishedInit, IdIndex, EventUpdate, AuxtraceInfo, Auxtrace, AuxtraceError,
                            TimeConv, BpfMetadata, ThreadMap, CpuMap, StatConfig, Stat, StatRound, SchedstatCpu,
                            SchedstatDomain, SimpleperfKernelSymbols, SimpleperfEventId>(record, sink);
}

}  // namespace perfmill::exporting
