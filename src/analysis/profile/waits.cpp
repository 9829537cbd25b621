#include "analysis/profile/waits.hpp"

#include <algorithm>

namespace perfmill::analysis {
namespace {

bool is_sched_switch(const Event& event) {
  const TracepointFormat* const format = event.tracepoint();
  return format != nullptr && format->name() == "sched_switch" && format->system() == "sched";
}

template <class List, class Value>
bool allows(const List& list, const Value& value) {
  return list.empty() || std::ranges::find(list, value) != list.end();
}

}  // namespace

void Waits::add_sample(const Sample& sample, const Profile::Entry* entry) {
  const bool is_tracepoint = is_sched_switch(sample.event());
  if (!is_tracepoint && sample.event().attr().software() != SoftwareEvent::context_switches) return;
  // In a group that its leader reads, the time and the stack are those of the leader's sample, not of a switch.
  if (const Event& event = sample.event();
      sample.format().has(SampleField::read) && event.group_leader().value_or(event.index()) != event.index()) {
    return;
  }
  const std::optional<std::uint64_t> time = sample.time();
  const std::optional<std::int32_t> tid = sample.tid();
  if (!time || !tid || !detail::is_clock_time(*time)) return;
  if (const auto next = is_tracepoint ? sample.field("next_pid") : std::nullopt) {
    end(static_cast<std::int32_t>(next->as_signed()), *time);
  }
  if (entry == nullptr) return;
  // Two events can tell of one switch. The first has the stack.
  const auto known = waiting_.find(*tid);
  if (known != waiting_.end() && !known->second.has_record && known->second.source != entry->event) return;
  const bool skips_switches = sample.event().attr().frequency().has_value() || sample.period() > 1;
  begin(*tid, {.entry = *entry, .begin = *time, .source = entry->event, .skips_switches = skips_switches});
}

void Waits::add_other(const Record& record, const ThreadState& thread) {
  if (record.type() == RecordType::lost) {
    // Any of them may have ended in the gap.
    unmeasured_ += std::exchange(waiting_, {}).size();
    return;
  }
  const auto change = record.as<Switch>();
  const std::optional<std::uint64_t> time = record.time();
  if (!change || !time || !detail::is_clock_time(*time)) return;
  if (!change->is_out()) return end(thread.tid, *time);
  if (const auto known = waiting_.find(thread.tid); known != waiting_.end() && !known->second.has_record) {
    known->second.has_record = true;
  } else if (is_selected(record, thread)) {
    begin(thread.tid, {{.thread = sums_.thread(thread), .stack = sums_.stack({}, nullptr)}, *time, true});
  }
}

void Waits::begin(std::int32_t tid, Wait wait) {
  if (tid <= 0) return;  // The idle task, or one that has exited.
  if (const auto ranges = times_.ranges_from(wait.begin); !ranges.empty())
    wait.begin = std::max(wait.begin, ranges[0].first);
  sums_.cover(wait.begin);
  wait.entry.event = wait.entry.cpu = kNone;
  wait.entry.samples = 1;
  if (!waiting_.insert_or_assign(tid, wait).second) ++unmeasured_;
}

void Waits::end(std::int32_t tid, std::uint64_t time) {
  const auto known = waiting_.extract(tid);
  if (!known) return;
  Wait& wait = known.mapped();
  const auto ranges = times_.ranges_from(wait.begin);
  if (ranges.empty() || time < ranges[0].first) return;
  if (wait.skips_switches && !wait.has_record) {
    ++unmeasured_;
    return;
  }
  for (const stream::TimeSet::Range& range : ranges) {
    if (time < range.first) break;
    const std::uint64_t first = std::max(wait.begin, range.first);
    wait.entry.period = std::max(std::min(time, range.last), first) - first;
    sums_.add_span(wait.entry, first);
    wait.entry.samples = 0;  // It is one wait, however many ranges it reaches into.
  }
}

bool Waits::is_selected(const Record& record, const ThreadState& thread) const {
  const std::optional<std::uint32_t> cpu = record.origin_cpu();
  return selection_.events.empty() && !times_.ends_before(record.time().value_or(0)) &&
         (selection_.cpus.empty() || (cpu && selection_.cpus.contains(*cpu))) && allows(selection_.pids, thread.pid) &&
         allows(selection_.tids, thread.tid) && allows(selection_.comms, thread.name);
}

}  // namespace perfmill::analysis
