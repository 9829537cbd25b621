#include "export/fields/record_fields.hpp"

#include "export/fields/field_writers.hpp"
#include "perfmill/sample.hpp"

namespace perfmill::exporting {
namespace {

/// A record of any type, of which only header and trailer are understood.
class Opaque : public detail::View<> {
 public:
  using View::View;

  /// Samples have no trailer, even where their layout does.
  Bytes body() const { return record().type() == RecordType::sample ? record().bytes().subspan(8) : rest(8); }
};

/// perf leaves `misc` 0 in its other records, and simpleperf keeps part of the size there.
bool has_cpu_mode(RecordType type) { return is_kernel_type(type) || type == RecordType::header_build_id; }

void describe_trailer(const Record& record, FieldSink& sink) {
  if (!record.pid() && !record.cpu() && !record.id() && !record.stream_id()) return;
  sink.begin_object("trailer");
  put(sink, "pid", record.pid());
  put(sink, "tid", record.tid());
  put(sink, "cpu", record.cpu());
  put(sink, "id", record.id());
  put(sink, "stream_id", record.stream_id());
  sink.end_object();
}

}  // namespace

void describe_record(const Record& record, FieldSink& sink) {
  put(sink, "type", record.type());
  put(sink, "offset", record.offset());
  if (record.file() != 0) put(sink, "file", record.file());
  describe_contents(record, sink);
}

void describe_contents(const Record& record, FieldSink& sink) {
  if (record.was_wrapped()) put(sink, "packed", true);
  if (has_cpu_mode(record.type())) put(sink, "cpu_mode", record.cpu_mode());
  if (has_cpu_mode(record.type()) || record.misc() != 0) sink.hex("misc", record.misc());
  if (const Event* event = record.event()) {
    put(sink, "event", event->index());
    put(sink, "event_name", event->name());
  }
  if (const auto sample = record.as<Sample>()) {
    describe_sample(*sample, sink);
    return;
  }
  put(sink, "time", record.time());
  describe_body(record, sink);
  if (record.type() != RecordType::sample) describe_trailer(record, sink);
}

void describe_body(const Record& record, FieldSink& sink) {
  const auto describe = is_kernel_type(record.type()) ? describe_kernel_body : describe_tool_body;
  if (!describe(record, sink)) sink.bytes("bytes", Opaque(record).body());
}

}  // namespace perfmill::exporting
