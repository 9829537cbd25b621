#include "export/fields/field_writers.hpp"
#include "export/fields/record_fields.hpp"
#include "perfmill/kernel_records.hpp"

namespace perfmill::exporting {
namespace {

void describe(const Mmap& mmap, FieldSink& sink) {
  put(sink, "pid", mmap.pid());
  put(sink, "tid", mmap.tid());
  sink.hex("start", mmap.start());
  put(sink, "filename", mmap.path());
  sink.hex("length", mmap.length());
  sink.hex("file_offset", mmap.file_offset());
  put(sink, "data", mmap.is_data());
  put(sink, "timed_out", mmap.has_timed_out());
  put(sink, "protection", mmap.protection());
  put_hex(sink, "map_flags", mmap.map_flags());
  if (const auto file = mmap.file_identity()) {
    put(sink, "major", file->major);
    put(sink, "minor", file->minor);
    put(sink, "inode", file->inode);
    put(sink, "generation", file->generation);
  } else if (mmap.record().type() == RecordType::mmap2) {
    put(sink, "build_id", mmap.build_id());
  }
}

void describe(const Lost& lost, FieldSink& sink) {
  put(sink, "id", lost.id());
  put(sink, "lost", lost.count());
}

void describe(const LostSamples& lost, FieldSink& sink) {
  put(sink, "lost", lost.count());
  put(sink, "cause", lost.cause());
}

void describe(const Comm& comm, FieldSink& sink) {
  put(sink, "pid", comm.pid());
  put(sink, "tid", comm.tid());
  put(sink, "comm", comm.name());
  put(sink, "exec", comm.is_exec());
}

template <RecordType Type>
void describe_task(const detail::TaskView<Type>& task, FieldSink& sink) {
  put(sink, "pid", task.pid());
  put(sink, "ppid", task.parent_pid());
  put(sink, "tid", task.tid());
  put(sink, "ptid", task.parent_tid());
  put(sink, "body_time", task.time());
}

void describe(const Fork& fork, FieldSink& sink) {
  describe_task(fork, sink);
  put(sink, "inherits_mappings", fork.inherits_mappings());
}

void describe(const Exit& exit, FieldSink& sink) { describe_task(exit, sink); }

void describe(const Throttle& throttle, FieldSink& sink) {
  put(sink, "body_time", throttle.time());
  put(sink, "id", throttle.id());
  put(sink, "stream_id", throttle.stream_id());
}

void describe(const Read& read, FieldSink& sink) {
  put(sink, "pid", read.pid());
  put(sink, "tid", read.tid());
  if (read.record().event() != nullptr) {
    describe_counters(read.counters(), sink);
  } else {
    put(sink, "bytes", read.record().bytes().subspan(8));
  }
}

void describe(const Aux& aux, FieldSink& sink) {
  sink.hex("aux_offset", aux.aux_offset());
  put(sink, "aux_size", aux.aux_size());
  put(sink, "flags", aux.flags());
  put(sink, "pmu_format", aux.pmu_format());
}

void describe(const ItraceStart& start, FieldSink& sink) {
  put(sink, "pid", start.pid());
  put(sink, "tid", start.tid());
}

void describe(const Switch& change, FieldSink& sink) {
  put(sink, "out", change.is_out());
  put(sink, "preempted", change.is_preempted());
  put(sink, "other_pid", change.other_pid());
  put(sink, "other_tid", change.other_tid());
}

void describe(const Namespaces& task, FieldSink& sink) {
  put(sink, "pid", task.pid());
  put(sink, "tid", task.tid());
  put_objects(sink, "namespaces", task.namespaces(), [&](const Namespace& space) {
    put(sink, "kind", space.kind);
    put(sink, "device", space.device);
    put(sink, "inode", space.inode);
  });
}

void describe(const Ksymbol& symbol, FieldSink& sink) {
  sink.hex("start", symbol.start());
  put(sink, "length", symbol.length());
  put(sink, "kind", symbol.kind());
  sink.hex("flags", symbol.flags());
  put(sink, "removal", symbol.is_removal());
  put(sink, "name", symbol.name());
}

void describe(const BpfEvent& event, FieldSink& sink) {
  put(sink, "kind", event.kind());
  sink.hex("flags", event.flags());
  put(sink, "program_id", event.program_id());
  put(sink, "tag", event.tag());
}

void describe(const Cgroup& cgroup, FieldSink& sink) {
  put(sink, "id", cgroup.id());
  put(sink, "path", cgroup.path());
}

void describe(const TextPoke& poke, FieldSink& sink) {
  sink.hex("address", poke.address());
  put(sink, "old_bytes", poke.old_bytes());
  put(sink, "new_bytes", poke.new_bytes());
}

void describe(const AuxOutputHwId& id, FieldSink& sink) { sink.hex("hardware_id", id.hardware_id()); }

void describe(const DeferredCallchain& deferred, FieldSink& sink) {
  sink.hex("cookie", deferred.cookie());
  put_hex_list(sink, "callchain", deferred.callchain());
}

template <class... Views>
bool describe_kernel_view(const Record& record, FieldSink& sink) {
  return ((Views::accepts(record) && (describe(Views(record), sink), true)) || ...);
}

}  // namespace

bool describe_kernel_body(const Record& record, FieldSink& sink) {
  return describe_kernel_view<Mmap, Lost, LostSamples, Comm, Fork, Exit, Throttle, Read, Aux, ItraceStart, Switch,
                              Namespaces, Ksymbol, BpfEvent, Cgroup, TextPoke, AuxOutputHwId, DeferredCallchain>(record,
                                                                                                                 sink);
}

}  // namespace perfmill::exporting
