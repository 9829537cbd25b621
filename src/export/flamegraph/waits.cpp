#include "export/flamegraph/waits.hpp"

#include <algorithm>
#include <cmath>

#include "export/fields/field_writers.hpp"

namespace perfmill::exporting::flame {
namespace {

void describe_thread(FieldSink& sink, const LatencyThread& thread) {
  put_or_unknown(sink, "tid", thread.tid != -1 ? std::optional(thread.tid) : std::nullopt);
  sink.text("comm", printable(thread.comm));
  sink.begin_list("stack");
  for (const std::string& function : thread.stack) sink.text("", printable(function));
  sink.end_list();
  sink.number("own_frame", thread.own_frame);
}

/// A thread that was renamed has a lane for each name.
std::optional<Index> lane_of_thread(const Side& side, const LatencyThread& wanted) {
  std::optional<Index> lane;
  for (Index index = 0; const Profile::Thread& thread : side.profile.threads) {
    const bool is_same = thread.tid == wanted.tid && thread.host == wanted.host;
    if (is_same && (!lane || thread.name == wanted.comm)) lane = side.lanes[index];
    ++index;
  }
  return lane;
}

}  // namespace

void sum_states(const Side& side, std::vector<LaneStates>& states) {
  const Profile& profile = side.profile;
  if (profile.slice_ns == 0 || !profile.time.first || (side.timeline.running.empty() && side.timeline.runnable.empty()))
    return;
  const std::size_t slices =
      (profile.time.last.value_or(*profile.time.first) - *profile.time.first) / profile.slice_ns + 1;
  const auto add = [&](std::size_t state, const Profile::Entry& entry) {
    if (entry.slice >= slices || side.lanes[entry.thread] >= side.lanes_end) return;
    LaneStates& lane = states[side.lanes[entry.thread]];
    if (lane[0].empty()) lane.fill(std::vector<std::uint64_t>(slices));
    lane[state][entry.slice] += entry.period;
  };
  for (const Profile::Entry& entry : side.timeline.running) add(0, entry);
  for (const Profile::Entry& entry : side.timeline.runnable) add(1, entry);
  for (const std::vector<Profile::Entry>* const entries : {&profile.entries, &side.long_waits}) {
    for (const Profile::Entry& entry : *entries) {
      if (profile.events[entry.event].is_off_cpu) add(2, entry);
    }
  }
}

void describe_states(FieldSink& sink, const LaneStates& states, std::uint64_t slice_ns) {
  if (states[0].empty()) return;
  sink.begin_object("states");
  for (std::size_t state = 0; const char* const name : {"running", "runnable", "blocked"}) {
    sink.begin_list(name);
    for (std::size_t slice = 0; slice < states[state].size(); ++slice) {
      // The third has all time off the CPU.
      const std::uint64_t time = states[state][slice] - (state == 2 ? std::min(states[1][slice], states[2][slice]) : 0);
      sink.number("", static_cast<std::uint64_t>(
                          std::llround(1000 * static_cast<double>(time) / static_cast<double>(slice_ns))));
    }
    sink.end_list();
    ++state;
  }
  sink.end_object();
}

void describe_longest(FieldSink& sink, const FlameGraphInput& input, const Side& side) {
  if (input.longest.empty()) return;
  const bool has_start = side.timeline.has_one_clock && input.profile.time.first;
  const std::uint64_t start = input.profile.time.first.value_or(0);
  put_objects(sink, "longest", input.longest, [&](const LongSpan& span) {
    sink.text("kind", name_of(span.kind));
    sink.text("name", printable(span.name));
    sink.text("detail", printable(span.detail));
    sink.text("state", span.state);
    sink.boolean("idle", span.is_idle);
    const std::optional<Index> lane = lane_of_thread(side, span.thread);
    put_or_unknown(sink, "lane", lane && *lane < side.lanes_end ? lane : std::nullopt);
    // A span may have begun before the selected time.
    has_start ? sink.signed_number("begin", static_cast<std::int64_t>(span.begin_ns - start)) : sink.unknown("begin");
    sink.number("duration_ns", span.duration_ns);
    describe_thread(sink, span.thread);
    if (!span.waker) return sink.unknown("waker");
    sink.begin_object("waker");
    describe_thread(sink, *span.waker);
    sink.end_object();
  });
}

}  // namespace perfmill::exporting::flame
