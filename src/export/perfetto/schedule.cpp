#include "export/perfetto/schedule.hpp"

#include <charconv>

namespace perfmill::perfetto {
namespace {

/// Perfetto reads `prev_state` by the kernel's version, and takes an unknown kernel for an old one.
bool is_before_linux_4_14(std::string_view release) {
  std::pair<unsigned, unsigned> version;
  const char* const end = release.data() + release.size();
  const char* const dot = std::from_chars(release.data(), end, version.first).ptr;
  if (dot == end || *dot != '.') return true;
  std::from_chars(dot + 1, end, version.second);
  return version < std::pair(4U, 14U);
}

}  // namespace

Schedule::Schedule(Wire& wire, const Metadata& metadata)
    : wire_(wire), has_old_states_(is_before_linux_4_14(metadata.os_release.value_or(""))) {
  if (!metadata.os_release) return;
  wire.packet(kTrackSequence, [&] {
    wire.message(Packet::system_info, [&] {
      wire.message(SystemInfo::utsname, [&] {
        wire.text(Utsname::sysname, "Linux");
        wire.text(Utsname::release, *metadata.os_release);
        wire.text(Utsname::machine, metadata.arch.value_or(""));
      });
    });
  });
}

void Schedule::write_event(std::uint32_t cpu, std::uint64_t time, std::int32_t tid, auto fill) {
  wire_.packet(kTrackSequence, [&] {
    wire_.message(Packet::ftrace_events, [&] {
      wire_.number(FtraceBundle::cpu, cpu);
      wire_.message(FtraceBundle::event, [&] {
        wire_.number(FtraceEvent::timestamp, time);
        wire_.number(FtraceEvent::pid, tid);
        fill();
      });
    });
  });
}

bool Schedule::add_run(const Span& span) {
  if (!span.cpu || *span.cpu >= kFtraceCpus) return false;
  const std::uint32_t cpu = *span.cpu;
  if (cpu >= runs_.size()) runs_.resize(cpu + 1);
  Run& last = runs_[cpu];
  if (span.begin_ns < last.end) return false;
  Run next{span.thread.tid, std::string(span.thread.comm), bits_of(span.state), span.begin_ns + span.duration_ns};
  if (last.tid != 0 && last.end != span.begin_ns) {
    write_switch(cpu, last.end, last, idle_);
    last = idle_;
  }
  // An exec ends a span, but is no switch.
  if (last.tid != next.tid) write_switch(cpu, span.begin_ns, last, next);
  last = std::move(next);
  return true;
}

void Schedule::add_waking(const Span& span, const SpanThread& waker) {
  constexpr std::uint64_t kInInterrupt = 0x08;
  if (!span.cpu || *span.cpu >= kFtraceCpus) return;
  write_event(*span.cpu, span.begin_ns, std::max(waker.tid, 0), [&] {
    wire_.number(FtraceEvent::common_flags, waker.tid < 0 ? kInInterrupt : 0);
    wire_.message(FtraceEvent::sched_waking, [&] {
      wire_.text(SchedWaking::comm, span.thread.comm);
      wire_.number(SchedWaking::pid, span.thread.tid);
    });
  });
}

void Schedule::finish() {
  for (std::uint32_t cpu = 0; cpu < runs_.size(); ++cpu) {
    if (runs_[cpu].tid != 0) write_switch(cpu, runs_[cpu].end, runs_[cpu], idle_);
  }
}

std::uint64_t Schedule::bits_of(std::string_view state) const {
  // A SWITCH record tells only that the thread sleeps, and Perfetto has no state for that but `S`.
  if (state.empty()) return 1;
  if (has_old_states_ && state == "P") return 0x200;
  if (has_old_states_ && state == "I") return 0x402;
  const std::size_t bit = std::string_view("SDTtXZPI").find(state);
  return bit != std::string_view::npos ? std::uint64_t{1} << bit : 0;
}

void Schedule::write_switch(std::uint32_t cpu, std::uint64_t time, const Run& from, const Run& to) {
  write_event(cpu, time, from.tid, [&] {
    wire_.message(FtraceEvent::sched_switch, [&] {
      wire_.text(SchedSwitch::prev_comm, from.comm);
      wire_.number(SchedSwitch::prev_pid, from.tid);
      wire_.number(SchedSwitch::prev_state, from.state);
      wire_.text(SchedSwitch::next_comm, to.comm);
      wire_.number(SchedSwitch::next_pid, to.tid);
    });
  });
}

}  // namespace perfmill::perfetto
