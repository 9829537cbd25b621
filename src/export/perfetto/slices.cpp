#include "export/perfetto/slices.hpp"

namespace perfmill::perfetto {

void Slices::add(const Span& span, std::string_view process_name) {
  const SpanThread& thread = span.thread;
  // An interrupt is not the work of the thread that it stops.
  const Owner owner = span.kind == SpanKind::irq ? Owner{.cpu = span.cpu}
                                                 : Owner{thread.pid, thread.tid, span.cpu, thread.comm, process_name};
  if (!owner.is_thread() && thread.tid > 0) note("tid", Annotation::signed_value, static_cast<unsigned>(thread.tid));
  note("detail", span.detail);
  note("state", span.state);
  note("error", span.error);
  if (span.address) note("address", Annotation::pointer, *span.address);
  // A `runnable` span would repeat the stacks of the `blocked` one before it.
  const bool repeats_stacks = span.kind == SpanKind::runnable && span.waker;
  if (!repeats_stacks) note("stack", thread.stack);
  if (span.waker) {
    if (span.waker->tid >= 0) note("waker_tid", Annotation::signed_value, static_cast<unsigned>(span.waker->tid));
    note("waker", span.waker->tid >= 0 ? span.waker->comm : "[interrupt]");
    if (!repeats_stacks) note("waker_stack", span.waker->stack);
  }
  const std::string_view kind = name_of(span.kind);
  write(owner, kind, span.name.empty() ? kind : span.name, span.begin_ns, span.begin_ns + span.duration_ns);
}

void Slices::add_gaps(const Statistics& statistics, const stream::Selector& selector, std::uint64_t last_time) {
  const auto is_selected = [&](std::optional<std::uint32_t> cpu, std::uint64_t begin, std::uint64_t end) {
    const auto ranges = selector.times().ranges_from(begin);
    return selector.may_concern(cpu) && !ranges.empty() && ranges.front().first <= end && detail::is_clock_time(end);
  };
  for (const CpuLoss& cpu : statistics.loss.cpus) {
    std::vector<LossSpan> gaps = cpu.spans;
    if (cpu.at_end != 0) gaps.push_back({.begin = last_time, .end = last_time, .count = cpu.at_end});
    bool has_loss = false;
    for (const LossSpan& gap : gaps) {
      const std::uint64_t end = gap.end.value_or(last_time);
      const std::uint64_t begin = std::min(gap.begin.value_or(end), end);
      if (!is_selected(cpu.cpu, begin, end)) continue;
      note("records", Annotation::unsigned_value, gap.count);
      write({.cpu = cpu.cpu}, "loss", "lost records", begin, end);
      has_loss = true;
    }
    if (!has_loss || !cpu.cpu || *cpu.cpu >= kFtraceCpus) continue;
    // With this, Perfetto itself warns of data loss.
    wire_.packet(kTrackSequence, [&] {
      wire_.message(Packet::ftrace_events, [&] {
        wire_.number(FtraceBundle::cpu, *cpu.cpu);
        wire_.number(FtraceBundle::lost_events, true);
      });
    });
  }
  for (const EventStatistics& event : statistics.events) {
    for (const ThrottleSpan& stop : event.throttle_spans) {
      if (stop.end < stop.begin || !is_selected(stop.cpu, stop.begin, stop.end)) continue;
      note("throttled_ns", Annotation::unsigned_value, stop.throttled_ns);
      write({.cpu = stop.cpu}, "throttled", event.name, stop.begin, stop.end);
    }
  }
}

void Slices::note(std::string_view name, Annotation type, std::uint64_t value) {
  arguments_.push_back({sequence_.intern(Interned::annotation_names, name), type, value});
}

void Slices::note(std::string_view name, std::string_view text) {
  if (!text.empty()) note(name, Annotation::interned_text, sequence_.intern(Interned::annotation_strings, text));
}

void Slices::note(std::string_view name, const SiteStack& stack) {
  stack_text_.clear();
  for (const SiteAddress& where : stack.addresses) {
    for (const Frame& frame : where.site->frames) {
      if (!stack_text_.empty()) stack_text_ += '\n';
      if (frame.function.empty()) stack_text_ += label_of(*where.site, frame);
      stack_text_ += frame.function;
    }
  }
  note(name, stack_text_);
}

void Slices::write(const Owner& owner, std::string_view kind, std::string_view name, std::uint64_t begin,
                   std::uint64_t end) {
  const std::uint64_t track = tracks_.lane(owner, kind, begin, end);
  const Iid category = sequence_.intern(Interned::categories, kind);
  const Iid label = sequence_.intern(Interned::event_names, name);
  wire_.packet_at(begin, kTrackSequence, Packet::track_event, [&] {
    wire_.number(TrackEvent::type, EventType::begin);
    wire_.number(TrackEvent::track, track);
    wire_.number(TrackEvent::category, category);
    wire_.number(TrackEvent::name, label);
    for (const Argument& argument : arguments_) {
      wire_.message(TrackEvent::annotation, [&] {
        wire_.number(Annotation::name, argument.name);
        wire_.number(argument.type, argument.value);
      });
    }
  });
  wire_.packet_at(end, kTrackSequence, Packet::track_event, [&] {
    wire_.number(TrackEvent::type, EventType::end);
    wire_.number(TrackEvent::track, track);
  });
  arguments_.clear();
  if (sequence_.weight() > kMostInternedBytes) sequence_ = Sequence(wire_, kTrackSequence);
}

}  // namespace perfmill::perfetto
