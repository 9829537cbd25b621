#include <algorithm>
#include <array>

#include "analysis/spans/kernel_names.hpp"
#include "analysis/spans/nesting_pairer.hpp"

namespace perfmill::analysis {
namespace {

// The flags of lock:contention_begin.
constexpr std::uint64_t kLockSpin = 1;
constexpr std::uint64_t kLockRead = 2;
constexpr std::uint64_t kLockWrite = 4;
constexpr std::uint64_t kLockRealTime = 8;
constexpr std::uint64_t kLockPerCpu = 16;
constexpr std::uint64_t kLockMutex = 32;

std::string_view type_of_lock(std::uint64_t flags) {
  constexpr auto kTypes = std::to_array<std::pair<std::uint64_t, std::string_view>>({
      {0, "semaphore"},
      {kLockSpin, "spinlock"},
      {kLockSpin | kLockRead, "rwlock:R"},
      {kLockSpin | kLockWrite, "rwlock:W"},
      {kLockRead, "rwsem:R"},
      {kLockWrite, "rwsem:W"},
      {kLockRealTime, "rt-mutex"},
      {kLockRealTime | kLockRead, "rwlock-rt:R"},
      {kLockRealTime | kLockWrite, "rwlock-rt:W"},
      {kLockPerCpu | kLockRead, "pcpu-sem:R"},
      {kLockPerCpu | kLockWrite, "pcpu-sem:W"},
      {kLockMutex, "mutex"},
      {kLockMutex | kLockSpin, "mutex"},
  });
  for (const auto& [bits, name] : kTypes) {
    if (bits == flags) return name;
  }
  return {};
}

/// Whether the kernel's function only traces or takes a lock for its caller.
bool takes_locks(std::string_view function) {
  constexpr auto kStarts = std::to_array<std::string_view>(
      {"perf_trace_",   "traceiter_",    "trace_contention_", "raw_spin_",      "raw_read_",    "raw_write_",
       "raw_res_spin_", "do_raw_",       "queued_",           "native_queued_", "pv_queued_",   "resilient_queued_",
       "mutex_lock",    "ww_mutex_lock", "rwsem_down_",       "down_",          "percpu_down_", "percpu_rwsem_",
       "rt_mutex_",     "rt_spin_",      "rt_read_",          "rt_write_",      "rtlock_",      "rwbase_"});
  function.remove_prefix(std::min(function.find_first_not_of('_'), function.size()));
  return function == "down" ||
         std::ranges::any_of(kStarts, [function](std::string_view start) { return function.starts_with(start); });
}

/// Empty if the stack does not tell.
std::string_view caller_of_lock(const SiteStack& stack) {
  for (const SiteAddress& where : stack.addresses) {
    if (where.site->cpu_mode != CpuMode::kernel) break;
    if (!takes_locks(where.site->symbol)) return where.site->symbol;
  }
  return {};
}

/// Pairs by thread and lock. An interrupt, or the lock's own code, may wait for another lock meanwhile.
class LockPairer final : public NestingPairer {
 public:
  LockPairer(SpanLog& log, std::string_view machine) : NestingPairer(log, SpanKind::lock), errors_(machine) {}

  bool needs_stack(const Event& event) const override { return is_begin(event) && records_stacks(event); }

  std::optional<Role> claim(const Event& event, std::span<const Event> /*all*/) override {
    const bool begins = is_begin(event);
    if (!begins && tracepoint_named(event, "lock", "contention_end") == nullptr) return std::nullopt;
    const TracepointFormat& format = *event.tracepoint();
    sources_.push_back({begins, format.find("lock_addr"), format.find(begins ? "flags" : "ret")});
    return static_cast<Role>(sources_.size() - 1);
  }

  void take(Role role, const Hit& hit) override {
    const Source& source = sources_[role];
    const std::optional<std::uint64_t> address = integer_of(hit.sample(), source.address);
    const std::optional<std::int64_t> word = integer_of(hit.sample(), source.flags_or_result);
    if (!address || !word) return log().drop(SpanKind::lock, hit, source.begins ? SpanGap::no_end : SpanGap::no_begin);
    Nest& nest = nest_of(key_of_thread(hit));
    const Open* const open = innermost_of(nest, *address);
    if (source.begins) {
      const auto flags = static_cast<std::uint64_t>(*word);
      // A mutex begins anew whenever its waiter changes between spinning and sleeping.
      if (open != nullptr && (open->word & flags & kLockMutex) != 0) return;
      drop_from(nest, open, SpanGap::no_end);
      push(nest, *address, hit).word = flags;
      return;
    }
    Span span{.error = errors_.of(*word), .address = address};
    if (open != nullptr) {
      span.name = caller_of_lock(open->begin.thread().stack);
      span.detail = type_of_lock(open->word);
    }
    close(nest, open, span, hit);
  }

 private:
  struct Source {
    bool begins = false;
    const TracepointField* address = nullptr;
    const TracepointField* flags_or_result = nullptr;
  };

  static bool is_begin(const Event& event) { return tracepoint_named(event, "lock", "contention_begin") != nullptr; }

  ErrorNames errors_;
  std::vector<Source> sources_;  ///< By role.
};

}  // namespace

std::unique_ptr<Pairer> lock_pairer(SpanLog& log, std::string_view machine) {
  return std::make_unique<LockPairer>(log, machine);
}

}  // namespace perfmill::analysis
