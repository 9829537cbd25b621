#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "perfmill/named_samples.hpp"
#include "perfmill/recordings.hpp"

namespace perfmill {

enum class SpanKind : std::uint8_t {
  blocked,   ///< Asleep, until it is woken; or until it runs, if the recording has no wake-up for it.
  runnable,  ///< Waiting for a CPU.
  syscall,
  lock,  ///< Contention for one of the kernel's.
  block_io,
  irq,
  probe,    ///< A call, from an entry probe to its return probe.
  running,  ///< On a CPU. Only with SpanOptions::running.
};

/// Why something that began or ended is no span.
enum class SpanGap : std::uint8_t {
  no_begin,     ///< Only its end is recorded, as when it began before the recording did.
  no_end,       ///< Only its begin is.
  loss,         ///< Records were lost meanwhile.
  task_change,  ///< Its thread exited, ran another program, or is another of the same id.
  sampled,      ///< Its event does not record every hit.
};

std::string_view name_of(SpanKind);
std::string_view name_of(SpanGap);

/// A thread, and where it was. What cannot be told is -1 or empty.
struct SpanThread {
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::string_view comm{};
  SiteStack stack{.end = StackEnd::not_recorded};
};

/// The time between two events. Its views last for the call that gives it, and the sites for the whole pass.
struct Span {
  SpanKind kind{};
  /// For `blocked` the program's function that waited, and for `runnable` either `woken` or `preempted`. Otherwise the
  /// system call, the lock's caller, the device, the handler or the probe.
  std::string_view name{};
  std::uint64_t begin_ns = 0;
  std::uint64_t duration_ns = 0;
  SpanThread thread{};  ///< At the begin, as is the CPU.
  std::optional<std::uint32_t> cpu{};
  /// What sort of its kind it is: for `blocked`, what it waited for, which is `lock`, `io`, `sleep`, `poll`,
  /// `condition`, `child` or else `futex`; the type of a lock; the operation of a request or a futex.
  std::string_view detail{};
  /// For `blocked`, the scheduler's letter, such as `S` or `D`. For `running`, the one in which it left the CPU.
  std::string_view state{};
  std::string_view error{};                ///< Such as `ETIMEDOUT`; empty if it succeeded, or if that cannot be told.
  std::optional<std::uint64_t> address{};  ///< Of a futex or a lock.
  /// For `blocked`, and for the `runnable` that follows. An interrupt that woke the thread has only a stack.
  std::optional<SpanThread> waker{};
  bool is_idle = false;  ///< The thread waited for work or for time to pass, and nothing held it up.
  /// It stands for all waits with its stack, as perf's `--off-cpu` sums the short ones. It has no begin.
  bool is_sum = false;
  bool is_stack_skipped = false;  ///< For `blocked`: the event that would have had its stack skipped this hit.
};

struct SpanOptions {
  /// A span is selected by the thread, CPU and event of its begin, if it overlaps the selected time.
  Selection selection{};
  SymbolOptions symbols{};
  bool running = false;
  unsigned threads = 0;  ///< 0 chooses by the number of CPUs. The spans are the same for any number.
};

struct SpanSummary : PassSummary {
  std::map<std::pair<SpanKind, SpanGap>, std::uint64_t> unmeasured;
  /// The longest time from the first to the last record of one run.
  std::uint64_t recorded_ns = 0;
  /// Records may be missing within spans that were given: a pipe tells of loss and damage too late, and a rewritten
  /// file does not tell when its missing records were.
  bool may_span_loss = false;
};

/// Gives the spans of each run in turn, roughly in the order of their ends, and one at a time. Memory follows the
/// threads. It makes two passes where it can, the first to learn of loss.
SpanSummary find_spans(const Recordings& recordings, const SpanOptions& options,
                       const std::function<void(const Span&, const Recordings::Run&)>& take);

}  // namespace perfmill
