#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>
#include <utility>

#include "analysis/spans/pairer.hpp"
#include "base/index_table.hpp"
#include "perfmill/kernel_records.hpp"
#include "samples/statistics/thinning.hpp"

namespace perfmill::analysis {
namespace {

bool is_switch_count(const Event& event) { return event.attr().software() == SoftwareEvent::context_switches; }
bool is_sched_switch(const Event& event) { return tracepoint_named(event, "sched", "sched_switch") != nullptr; }
bool is_sched_waking(const Event& event) { return tracepoint_named(event, "sched", "sched_waking") != nullptr; }
bool is_wakeup(const Event& event) {
  return is_sched_waking(event) || tracepoint_named(event, "sched", "sched_wakeup") != nullptr ||
         tracepoint_named(event, "sched", "sched_wakeup_new") != nullptr;
}

/// From `prev_state`; `R` for a thread that could have run on.
std::string_view state_of(std::int64_t bits) {
  constexpr std::int64_t kOldIdle = 0x402;  // Before Linux 4.14.
  constexpr std::array<std::string_view, 8> kLetters{"S", "D", "T", "t", "X", "Z", "P", "I"};
  if (bits == kOldIdle) return "I";
  const auto first = static_cast<std::size_t>(std::countr_zero(static_cast<std::uint64_t>(bits)));
  return first < kLetters.size() ? kLetters[first] : "R";
}

/// Follows each thread from the CPU, through its wake-up, and back. Several records may tell of one switch: samples of
/// `sched_switch` and `context-switches`, and last SWITCH.
class SchedulerPairer final : public Pairer {
 public:
  SchedulerPairer(SpanLog& log, bool gives_running, bool gives_waker_stacks)
      : log_(log), gives_running_(gives_running), gives_waker_stacks_(gives_waker_stacks) {}

  bool needs_stack(const Event& event) const override {
    return is_sched_switch(event) || is_switch_count(event) || is_off_cpu_of_perf(event) ||
           (gives_waker_stacks_ && is_wakeup(event));
  }

  std::optional<Role> claim(const Event& event, std::span<const Event> all) override {
    const TracepointFormat* const format = event.tracepoint();
    learn_what_is_recorded(all);
    if (is_sched_switch(event)) {
      sources_.push_back({Source::switched, format->find("prev_pid"), format->find("next_pid"),
                          format->find("prev_state"), format->find("next_comm")});
    } else if (is_wakeup(event)) {
      // sched_wakeup may come from the target's CPU, and so cannot tell the waker.
      const bool is_second_best = format->name() == "sched_wakeup";
      if (is_second_best && std::ranges::any_of(all, is_sched_waking)) return std::nullopt;
      sources_.push_back({format->name() == "sched_wakeup_new" ? Source::started : Source::woken,
                          format->find("common_pid"), format->find("pid"), format->find("common_flags"),
                          format->find("comm")});
    } else if (is_switch_count(event)) {
      sources_.push_back({Source::counted});
    } else if (is_off_cpu_of_perf(event) && std::ranges::none_of(all, tells_of_returns)) {
      sources_.push_back({Source::perf});
    } else {
      return std::nullopt;
    }
    return static_cast<Role>(sources_.size() - 1);
  }

  void take(Role role, const Hit& hit) override {
    const Source& source = sources_[role];
    if (source.kind == Source::perf) return take_wait_of_perf(hit);
    if (source.kind == Source::counted) return leave(hit.thread.tid, hit, {});
    const Sample sample = hit.sample();
    const std::int32_t own = learn_tid(hit, integer_of(sample, source.own_pid));
    const std::int32_t other = tid_of(integer_of(sample, source.other_pid));
    if (source.kind != Source::switched) return wake(other, hit, source);
    const std::optional<std::int64_t> state = integer_of(sample, source.state);
    leave(own, hit, state ? state_of(*state) : "");
    arrive(other, hit, source.other_comm);
  }

  void follow(const Hit& hit) override {
    if (const auto change = hit.record.as<Switch>()) {
      if (!change->is_out()) return arrive(hit.thread.tid, hit, nullptr);
      return leave(hit.thread.tid, hit, change->is_preempted() ? "R" : "");
    }
    const auto comm = hit.record.as<Comm>();
    if (comm && !comm->is_exec()) return;
    const auto known = threads_.find(hit.thread.tid);
    if (known != threads_.end()) {
      Thread& thread = known->second;
      if (thread.phase == Phase::running && hit.record.type() != RecordType::fork) {
        end_running(thread, hit.time, comm ? "R" : "X");
        if (!comm && gives_running_ && thread.begin.cpu) exits_[*thread.begin.cpu].assign(hit);
      }
      drop(thread, SpanGap::task_change);
      threads_.erase(known);
    }
    if (comm) start_running(threads_[hit.thread.tid], hit.thread.tid, hit, nullptr);
    // A new thread has yet to run, which only its wake-up can tell the start of.
    if (hit.record.type() == RecordType::fork) threads_[hit.thread.tid].begin.assign(hit);
  }

  void drop_all(SpanGap why) override {
    for (auto& [tid, thread] : threads_) drop(thread, why);
    threads_.clear();
    exits_.clear();
  }

 private:
  struct Source {
    enum Kind : std::uint8_t { switched, woken, started, counted, perf } kind;
    const TracepointField* own_pid = nullptr;
    const TracepointField* other_pid = nullptr;
    const TracepointField* state = nullptr;  ///< For a wake-up, the flags that tell of an interrupt.
    const TracepointField* other_comm = nullptr;
  };
  enum class Phase : std::uint8_t { unknown, running, waiting };
  struct Thread {
    Phase phase = Phase::unknown;
    Opening begin;
    std::string_view state;
    bool is_new = false;                    ///< It waits for its first run.
    bool has_record = false;                ///< The SWITCH record, which is the last to tell of a switch.
    base::Index first_event = base::kNone;  ///< Of the sample that told of it first.
    bool skips_switches = false;            ///< The event does, so only a SWITCH record vouches for the next one.
    bool is_woken = false;
    bool is_woken_by_interrupt = false;
    bool has_run = false;  ///< `run` has ended, and is held back until the state at its end is known.
    Opening waker;
    Opening run;
  };

  static bool tells_of_returns(const Event& event) {
    return is_sched_switch(event) || event.attr().flags().has(AttrFlag::context_switch);
  }

  void learn_what_is_recorded(std::span<const Event> all) {
    has_all_wakeups_ = std::ranges::any_of(all, is_wakeup) && std::ranges::none_of(all, [](const Event& event) {
                         return is_wakeup(event) && samples::may_skip_hits(event.attr());
                       });
    skips_stacks_ = std::ranges::any_of(all, [](const Event& event) {
      return (is_sched_switch(event) || is_switch_count(event)) && samples::may_skip_hits(event.attr());
    });
  }

  /// Tracepoints have the ids of the outermost PID namespace, and all else those of perf's own.
  std::int32_t learn_tid(const Hit& hit, std::optional<std::int64_t> outer) {
    // A thread that has exited has lost its id.
    if (hit.thread.tid <= 0) return tid_of(outer);
    if (outer && *outer != hit.thread.tid) inner_tids_[*outer] = hit.thread.tid;
    return hit.thread.tid;
  }

  std::int32_t tid_of(std::optional<std::int64_t> outer) const {
    if (!outer) return -1;
    if (inner_tids_.empty()) return static_cast<std::int32_t>(*outer);
    const auto known = inner_tids_.find(*outer);
    return known != inner_tids_.end() ? known->second : -1;
  }

  /// `state` is empty where the record does not tell it.
  void leave(std::int32_t tid, const Hit& hit, std::string_view state) {
    if (tid <= 0) return;  // The idle task.
    const bool is_record = hit.record.type() != RecordType::sample;
    const base::Index event = is_record ? base::kNone : static_cast<base::Index>(hit.sample().event().index());
    Thread& thread = threads_[tid];
    const bool is_told_again =
        thread.phase == Phase::waiting && !thread.is_new && !thread.has_record && event != thread.first_event;
    if (!is_told_again) {
      if (thread.phase == Phase::unknown) resume_after_exit(thread, tid, hit);
      const bool was_running = thread.phase == Phase::running;
      drop(thread, SpanGap::no_end);
      if (was_running && gives_running_) {
        std::swap(thread.run, thread.begin);
        thread.has_run = true;
      }
      begin_waiting(thread, tid, hit);
      thread.skips_switches = !is_record && skips_hits(hit.sample());
      thread.first_event = event;
      log_.announce(thread.begin);
    } else if (!is_record) {
      thread.skips_switches = thread.skips_switches && skips_hits(hit.sample());
      if (thread.begin.stack_end == StackEnd::not_recorded && hit.stack.end != StackEnd::not_recorded)
        thread.begin.take_stack(hit);
    }
    thread.has_record |= is_record;
    if (thread.state.empty()) thread.state = state;
    // A sample of `context-switches` has no state, but a SWITCH record may follow.
    if (is_record || !state.empty()) give_run(thread);
    if (state == "X" || state == "Z") threads_.erase(tid);
  }

  /// A thread runs on after its EXIT record, to free its memory. Only an event of the whole CPU sees it leave.
  void resume_after_exit(Thread& thread, std::int32_t tid, const Hit& hit) {
    const auto exit = exits_.find(hit.cpu.value_or(base::kNone));
    // A thread that a FORK has told of is a new one with the same id.
    if (exit == exits_.end() || exit->second.tid != tid || thread.begin.time > exit->second.time) return;
    thread.phase = Phase::running;
    thread.begin = std::move(exit->second);
    exits_.erase(exit);
  }

  static void begin_waiting(Thread& thread, std::int32_t tid, const Hit& hit) {
    thread.phase = Phase::waiting;
    thread.begin.assign(hit);
    thread.begin.tid = tid;
    thread.state = {};
    thread.is_new = thread.has_record = thread.skips_switches = thread.is_woken = false;
  }

  void wake(std::int32_t tid, const Hit& hit, const Source& source) {
    constexpr std::int64_t kInInterrupt = 0x08 | 0x10;
    const auto known = threads_.find(tid);
    // A thinned event still tells truly of the wake-ups that it has, but the first run of a new thread may be skipped.
    if (known == threads_.end() || (source.kind == Source::started && skips_hits(hit.sample()))) return;
    Thread& thread = known->second;
    if (source.kind == Source::started && thread.phase == Phase::unknown) {
      thread.phase = Phase::waiting;
      thread.is_new = true;
      thread.begin.event = hit.sample().event();
    }
    // A thread can be woken before it has gone to sleep, and again before it runs.
    if (thread.phase != Phase::waiting || thread.state == "R" || std::exchange(thread.is_woken, true)) return;
    thread.waker.assign(hit);
    thread.is_woken_by_interrupt = (integer_of(hit.sample(), source.state).value_or(0) & kInInterrupt) != 0;
  }

  void arrive(std::int32_t tid, const Hit& hit, const TracepointField* comm) {
    if (tid <= 0) return;
    const auto [known, is_new] = threads_.try_emplace(tid);
    Thread& thread = known->second;
    const bool is_record = hit.record.type() != RecordType::sample;
    if (thread.phase == Phase::running && is_record) {
      // It follows the tracepoint of the same switch, and knows the thread better.
      const std::uint64_t since = thread.begin.time;
      thread.begin.assign(hit);
      thread.begin.time = since;
      return;
    }
    if (thread.phase == Phase::waiting) end_waiting(thread, hit.time);
    start_running(thread, tid, hit, comm);
  }

  /// A sample of `sched_switch` is of the thread that leaves, and has only the name of the one that arrives.
  void start_running(Thread& thread, std::int32_t tid, const Hit& hit, const TracepointField* comm) const {
    thread.phase = Phase::running;
    if (!gives_running_) return;
    if (hit.thread.tid == tid) {
      thread.begin.assign(hit);
      return log_.announce(thread.begin);
    }
    thread.begin.time = hit.time;
    thread.begin.tid = tid;
    thread.begin.cpu = hit.cpu;
    thread.begin.take_stack({hit.batch, hit.index, hit.record, hit.thread, hit.time});
    const bool has_comm = comm != nullptr && comm->kind == TracepointField::Kind::string;
    if (const auto name = has_comm ? hit.sample().field(*comm) : std::nullopt) thread.begin.comm = name->as_string();
    log_.announce(thread.begin);
  }

  void end_running(const Thread& thread, std::uint64_t time, std::string_view state) {
    if (gives_running_) log_.add({.kind = SpanKind::running, .state = state}, thread.begin, time);
  }

  /// The run before the thread's wait.
  void give_run(Thread& thread) {
    if (std::exchange(thread.has_run, false))
      log_.add({.kind = SpanKind::running, .state = thread.state}, thread.run, thread.begin.time);
  }

  void end_waiting(Thread& thread, std::uint64_t time) {
    give_run(thread);
    if (thread.skips_switches && !thread.has_record)
      return log_.drop(kind_of_wait(thread), thread.begin, SpanGap::sampled);
    if (thread.state == "R") return log_.add({.kind = SpanKind::runnable, .name = "preempted"}, thread.begin, time);
    add_blocked(thread, thread.is_woken ? thread.waker.time : time);
    if (thread.is_woken)
      log_.add({.kind = SpanKind::runnable, .name = "woken", .waker = waker_of(thread)}, thread.begin, time);
  }

  /// Moves the thread's begin on to `end`.
  void add_blocked(Thread& thread, std::uint64_t end) {
    if (!thread.is_new) {
      Span span = blocked_at(thread.begin);
      span.state = thread.state;
      span.waker = waker_of(thread);
      // What no thread ends is a sleep or a join rather than a wait for a lock.
      const bool lacks_clue = span.detail == "futex" || thread.begin.thread().stack.addresses.empty();
      const bool no_thread_woke = span.waker ? span.waker->tid <= 0 : has_all_wakeups_;
      span.is_stack_skipped = skips_stacks_ && !thread.begin.event;
      if (lacks_clue && no_thread_woke && !span.is_stack_skipped) span.is_idle = true;
      if (thread.state == "D" && span.detail != "child") span.is_idle = false;
      if (thread.state == "I" || thread.state == "P" || thread.state == "T") span.is_idle = true;
      log_.add(Span(span), thread.begin, end);
    }
    thread.begin.time = end;
  }

  Span blocked_at(const Opening& begin) {
    const WaitName name = log_.names.of(begin.thread().stack);
    return {.kind = SpanKind::blocked, .name = name.function, .detail = name.reason, .is_idle = name.is_idle};
  }

  static std::optional<SpanThread> waker_of(const Thread& thread) {
    if (!thread.is_woken) return std::nullopt;
    return thread.is_woken_by_interrupt ? SpanThread{.stack = thread.waker.thread().stack} : thread.waker.thread();
  }

  static SpanKind kind_of_wait(const Thread& thread) {
    return thread.state == "R" ? SpanKind::runnable : SpanKind::blocked;
  }

  /// Of a wait whose return to the CPU is unknown, the part up to its wake-up may still be.
  void drop(Thread& thread, SpanGap why) {
    give_run(thread);
    if (std::exchange(thread.phase, Phase::unknown) != Phase::waiting) return;
    if (!thread.is_woken || (thread.skips_switches && !thread.has_record))
      return log_.drop(kind_of_wait(thread), thread.begin, why);
    add_blocked(thread, thread.waker.time);
    log_.drop(SpanKind::runnable, thread.begin, why);
  }

  /// perf writes a long wait as a sample at its end, and sums the others by stack.
  void take_wait_of_perf(const Hit& hit) {
    const std::uint64_t duration = hit.sample().period();
    const bool is_sum = !detail::is_clock_time(hit.time) || duration > hit.time;
    Opening begin;
    begin.assign(hit);
    begin.time = is_sum ? 0 : hit.time - duration;
    Span span = blocked_at(begin);
    span.is_sum = is_sum;
    log_.add(Span(span), begin, begin.time + duration);
  }

  SpanLog& log_;
  const bool gives_running_;
  const bool gives_waker_stacks_;
  bool has_all_wakeups_ = false;
  bool skips_stacks_ = false;
  std::vector<Source> sources_;  ///< By role.
  std::unordered_map<std::int32_t, Thread> threads_;
  std::unordered_map<std::uint32_t, Opening> exits_;  ///< The last of each CPU.
  std::unordered_map<std::int64_t, std::int32_t> inner_tids_;
};

}  // namespace

std::unique_ptr<Pairer> scheduler_pairer(SpanLog& log, bool gives_running, bool gives_waker_stacks) {
  return std::make_unique<SchedulerPairer>(log, gives_running, gives_waker_stacks);
}

}  // namespace perfmill::analysis
