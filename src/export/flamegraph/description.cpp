#include "export/flamegraph/description.hpp"

#include <algorithm>
#include <array>

#include "analysis/profile/thread_name.hpp"
#include "export/fields/field_writers.hpp"
#include "perfmill/flamegraph.hpp"

namespace perfmill::exporting::flame {
namespace {

struct Stretch {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// The part that lies on the timeline, counted from its start.
std::optional<Stretch> on_timeline(const Profile& profile, std::uint64_t begin, std::uint64_t end) {
  if (!profile.time.first || !profile.time.last || profile.slice_ns == 0) return std::nullopt;
  begin = std::max(begin, *profile.time.first);
  end = std::min(end, *profile.time.last);
  if (begin > end) return std::nullopt;
  return Stretch{begin - *profile.time.first, end - *profile.time.first};
}

void write_span(FieldSink& sink, const Stretch& span) {
  sink.number("begin", span.begin);
  sink.number("end", span.end);
}

void write_loss(FieldSink& sink, const Profile& profile) {
  std::vector<Stretch> spans;
  std::uint64_t in_spans = 0;
  std::uint64_t without_begin = 0;
  for (const CpuLoss& cpu : profile.statistics.loss.cpus) {
    for (const LossSpan& loss : cpu.spans) {
      const auto span = loss.end ? on_timeline(profile, loss.begin.value_or(*loss.end), *loss.end) : std::nullopt;
      if (!span) continue;
      spans.push_back(*span);
      in_spans += loss.count;
      if (!loss.begin) without_begin += loss.count;
    }
  }
  std::ranges::sort(spans, {}, &Stretch::begin);
  std::vector<Stretch> joined;
  for (const Stretch& span : spans) {
    if (joined.empty() || span.begin >= joined.back().end + profile.slice_ns / 4) joined.push_back(span);
    joined.back().end = std::max(joined.back().end, span.end);
  }
  sink.number("lost", profile.statistics.loss.total);
  sink.number("lost_in_spans", in_spans);
  sink.number("lost_without_begin", without_begin);
  put_objects(sink, "lost_spans", joined, [&](const Stretch& span) { write_span(sink, span); });
}

void write_finding(FieldSink& sink, const Finding& finding) {
  sink.text("message", printable(finding.message));
  sink.begin_list("details");
  for (const std::string& detail : finding.details) sink.text("", printable(detail));
  sink.end_list();
  sink.text("remedy", printable(finding.remedy));
}

void write_side(FieldSink& sink, const EventSide& event_side) {
  const Profile& profile = event_side.side.profile;
  std::uint64_t without_stack = 0;
  for (const Profile::Entry* const entry : event_side.entries) {
    const Profile::Stack& stack = profile.stacks[entry->stack];
    if (stack.size == 0 || stack.end == StackEnd::not_recorded) without_stack += entry->samples;
  }
  sink.number("without_stack", without_stack);

  const EventStatistics none;
  const Index event = event_side.entries.empty() ? kNone : event_side.entries.front()->event;
  const EventStatistics& statistics =
      event < profile.statistics.events.size() ? profile.statistics.events[event] : none;
  sink.number("throttles", statistics.throttles);
  sink.begin_list("throttled_spans");
  for (const ThrottleSpan& throttle : statistics.throttle_spans) {
    const std::optional<Stretch> span = on_timeline(profile, throttle.begin, throttle.end);
    if (!span) continue;
    sink.begin_object("");
    write_span(sink, *span);
    if (throttle.tid) sink.signed_number("tid", *throttle.tid);
    sink.end_object();
  }
  sink.end_list();
}

void write_tree(FieldSink& sink, const Tree& tree) {
  for (const auto& [name, member] : {std::pair("parents", &Tree::Node::parent), {"frames", &Tree::Node::frame}}) {
    sink.begin_list(name);
    for (const Tree::Node& node : tree.nodes) sink.number("", node.*member);
    sink.end_list();
  }
  put_or_unknown(sink, "widest_pruned", tree.widest_pruned);
}

}  // namespace

void describe_side(FieldSink& sink, const FlameGraphInput& input, const Side& side) {
  const Profile& profile = input.profile;
  sink.begin_object("");
  sink.text("name", printable(input.name));
  sink.number("duration_ns", on_timeline(profile, 0, ~std::uint64_t{0}).value_or(Stretch()).end);
  sink.number("unmeasured_waits", profile.unmeasured_waits);
  const bool has_start = side.timeline.has_one_clock && profile.time.first;
  // As text, since JavaScript's numbers lack the digits.
  has_start ? sink.text("start_ns", std::to_string(*profile.time.first)) : sink.unknown("start_ns");
  sink.number("slice_ns", profile.slice_ns);
  describe_longest(sink, input, side);
  write_loss(sink, profile);
  if (input.findings) {
    put_objects(sink, "findings", *input.findings, [&](const Finding& finding) { write_finding(sink, finding); });
  }
  sink.end_object();
}

void describe_lane(FieldSink& sink, const Lane& lane, const LaneStates& states, std::uint64_t slice_ns) {
  sink.begin_object("");
  sink.number("side", lane.side);
  sink.number("threads", lane.threads);
  describe_states(sink, states, slice_ns);
  if (lane.thread != nullptr) {
    sink.text("name", printable(analysis::shown_name(*lane.thread)));
    sink.text("process", printable(lane.thread->process_name));
    if (!lane.thread->host.empty()) sink.text("host", printable(lane.thread->host));
    sink.signed_number("pid", lane.thread->pid);
    sink.signed_number("tid", lane.thread->tid);
  }
  sink.end_object();
}

void describe_function(FieldSink& sink, const FunctionTable::Function& function) {
  sink.begin_object("");
  sink.text("name", printable(function.name));
  sink.text("binary", printable(function.binary));
  sink.text("kind", function.kind);
  if (function.standing != analysis::Standing{}) sink.number("standing", static_cast<unsigned>(function.standing));
  sink.end_object();
}

void describe_event(FieldSink& sink, const Profile::Event& event, std::span<const EventSide> event_sides,
                    std::span<const Tree> trees, const Counts& counts, std::size_t offset) {
  sink.begin_object("");
  sink.text("name", printable(event.name));
  sink.boolean("is_time", event.counts_nanoseconds);
  sink.boolean("is_off_cpu", event.is_off_cpu);
  sink.boolean("is_wall_clock", event.is_wall_clock);
  sink.number("period_unit", counts.period_unit);
  sink.number("slice_ns", counts.slice_ns);
  put_objects(sink, "sides", event_sides, [&](const EventSide& event_side) { write_side(sink, event_side); });
  put_objects(sink, "trees", trees, [&](const Tree& tree) { write_tree(sink, tree); });
  put_objects(sink, "cells", counts.cells, [&](const Counts::Cell& cell) {
    sink.number("lane", cell.lane);
    cell.slice != kNone ? sink.number("slice", cell.slice) : sink.unknown("slice");
    sink.number("samples", cell.samples);
    sink.number("period", cell.period);
    put_list(sink, "runs", std::array{offset + cell.callers_first, offset + cell.callees_first});
  });
  put_objects(sink, "totals", counts.totals, [&](const Counts::Totals& totals) {
    sink.number("lane", totals.lane);
    sink.number("run", offset + totals.run);
  });
  sink.end_object();
}

}  // namespace perfmill::exporting::flame
