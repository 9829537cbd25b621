#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <tuple>

#include "analysis/latency/durations.hpp"
#include "analysis/latency/latency_sums.hpp"
#include "analysis/spans/span_tracker.hpp"
#include "analysis/spans/wait_names.hpp"
#include "base/index_table.hpp"
#include "format/names/name_table.hpp"
#include "perfmill/latency.hpp"

namespace perfmill {

std::string_view name_of(LatencyKey value) {
  return format::name_in_sequence(value, {"name", "thread", "comm", "stack", "detail", "address"});
}

namespace analysis {

/// What a row is found by.
struct RowKey {
  SpanKind kind{};
  std::string_view name{};
  std::string_view detail{};
  std::optional<std::uint64_t> address{};
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::string_view comm{};
  std::string_view host{};
  std::span<const std::string_view> stack{};
  bool is_idle = false;  ///< Only where idle spans have rows of their own.

  std::uint32_t hash() const {
    const auto of = [](std::string_view text) { return text.empty() ? 0 : std::hash<std::string_view>()(text); };
    std::uint64_t texts = of(name) + 3 * of(detail) + 5 * of(comm);
    for (const std::string_view function : stack) texts = base::mix(texts, of(function));
    return base::hash_of(static_cast<unsigned>(kind), texts, address.value_or(0), pid, tid);
  }
  bool is_of(const LatencyRow& row) const {
    const LatencyThread& thread = row.thread;
    const auto is_same = [](std::string_view left, const std::string& right) {
      return left.size() == right.size() && (left.empty() || std::memcmp(left.data(), right.data(), left.size()) == 0);
    };
    return kind == row.kind && is_idle == row.is_idle && is_same(name, row.name) && is_same(detail, row.detail) &&
           address == row.address && pid == thread.pid && tid == thread.tid && is_same(comm, thread.comm) &&
           is_same(host, thread.host) && std::ranges::equal(stack, thread.stack);
  }
};

class RowSums {
 public:
  void add(const RowKey& key, std::size_t own_frame, const Span& span, bool is_idle) {
    // A pairer gives a name from the same place each time, which finds most rows without hashing their texts.
    Sum*& recent = recent_[base::hash_of(reinterpret_cast<std::uintptr_t>(key.name.data()), key.tid) % recent_.size()];
    if (recent == nullptr || !key.is_of(recent->row)) recent = &find(key, own_frame);
    Sum& sum = *recent;
    sum.row.total_ns += span.duration_ns;
    if (is_idle) sum.idle_ns += span.duration_ns;
    if (!is_idle && span.duration_ns >= kStall) sum.has_stall = true;
    if (!span.error.empty()) ++sum.row.errors[std::string(span.error)];
    span.is_sum ? static_cast<void>(sum.row.summed_ns += span.duration_ns) : sum.durations.add(span.duration_ns);
  }

  std::vector<LatencyRow> take_rows() {
    std::vector<LatencyRow> rows;
    for (auto& [row, durations, idle_ns, has_stall] : sums_) {
      row.is_idle = idle_ns > row.total_ns / 2 && !has_stall;
      row.count = durations.count();
      row.p50_ns = durations.percentile(50);
      row.p99_ns = durations.percentile(99);
      row.max_ns = durations.most();
      row.histogram = durations.by_powers_of_two();
      rows.push_back(std::move(row));
    }
    std::ranges::sort(rows, [](const LatencyRow& left, const LatencyRow& right) {
      return std::tie(left.is_idle, right.total_ns, left.kind, left.name, left.detail, left.address, left.thread) <
             std::tie(right.is_idle, left.total_ns, right.kind, right.name, right.detail, right.address, right.thread);
    });
    return rows;
  }

 private:
  static constexpr std::uint64_t kStall = 1'000'000;

  struct Sum {
    LatencyRow row;
    Durations durations{};
    std::uint64_t idle_ns = 0;
    bool has_stall = false;
  };

  Sum& find(const RowKey& key, std::size_t own_frame) {
    const base::Index found = index_.find_or_add(key.hash(), base::next_index(sums_),
                                                 [&](base::Index row) { return key.is_of(sums_[row].row); });
    if (found != sums_.size()) return sums_[found];
    const LatencyThread thread{
        key.pid,  key.tid, std::string(key.comm), std::string(key.host), {key.stack.begin(), key.stack.end()},
        own_frame};
    return sums_.emplace_back(
        Sum{{key.kind, std::string(key.name), std::string(key.detail), key.address, thread, key.is_idle}});
  }

  std::deque<Sum> sums_;
  base::IndexTable index_;
  std::array<Sum*, 256> recent_{};
};

class LatencySums::State {
 public:
  State(const Recordings& recordings, const LatencyOptions& options)
      : options_(options), has_several_runs_(recordings.runs().size() > 1) {
    const std::span<const Recordings::Run> runs = recordings.runs();
    has_several_hosts_ = std::ranges::count(runs, runs.front().host, &Recordings::Run::host) != std::ssize(runs);
    for (const LatencyKey key : options.keys) keys_ |= 1U << static_cast<unsigned>(key);
  }

  void add(const Span& span, const Recordings::Run& run) {
    if (!options_.kinds.empty() && std::ranges::count(options_.kinds, span.kind) == 0) return;
    if (std::exchange(run_, &run) != &run) first_begin_ = span.begin_ns;
    const bool is_idle = span.is_idle || seems_idle(span);
    const std::size_t own_frame = has(LatencyKey::stack) ? list_functions(span.thread.stack) : 0;
    rows_.add(key_of(span, is_idle), own_frame, span, is_idle);
    if (span.kind == SpanKind::blocked && !span.waker && !span.is_sum) ++without_waker_;
    if (span.address && span.detail.find("WAKE") == std::string_view::npos &&
        span.detail.find("wake") == std::string_view::npos) {
      // The kernel's locks have the same address for all processes.
      const bool is_futex = span.kind == SpanKind::syscall;
      addresses_.add({.kind = span.kind,
                      .name = is_futex ? span.name : span.detail,
                      .address = span.address,
                      .pid = is_futex ? span.thread.pid : -1,
                      .host = host()},
                     0, span, is_idle);
    }
    if (!span.is_sum) keep_if_long(span, is_idle);
  }

  void finish(LatencyReport& report) {
    report.rows = rows_.take_rows();
    report.addresses = addresses_.take_rows();
    for (std::vector<LongSpan>& spans : longest_) {
      std::ranges::sort(spans, is_longer);
      report.longest.insert(report.longest.end(), spans.begin(), spans.end());
    }
    report.blocked_without_waker = without_waker_;
  }

 private:
  static bool is_longer(const LongSpan& left, const LongSpan& right) {
    return std::tie(right.duration_ns, left.begin_ns, left.kind) <
           std::tie(left.duration_ns, right.begin_ns, right.kind);
  }

  bool has(LatencyKey key) const { return (keys_ >> static_cast<unsigned>(key) & 1) != 0; }
  std::string_view host() const { return has_several_hosts_ ? run_->host : std::string_view(); }

  /// For a sleep whose stack gives no clue: a pool's thread, or a joining one, sleeps through most of the recording.
  bool seems_idle(const Span& span) {
    constexpr std::uint64_t kLongSleep = 250'000'000;
    if (span.is_sum) return false;
    first_begin_ = std::min(first_begin_, span.begin_ns);
    if (span.is_stack_skipped) return false;
    if (span.duration_ns < kLongSleep || span.duration_ns <= span.begin_ns - first_begin_ || span.state == "D")
      return false;
    if (span.kind != SpanKind::blocked && (span.kind != SpanKind::syscall || !span.address)) return false;
    const std::string_view reason = names_.of(span.thread.stack).reason;
    return reason.empty() || reason == "futex";
  }

  RowKey key_of(const Span& span, bool is_idle) const {
    const bool is_usual = keys_ == 0;
    const bool is_blocked = span.kind == SpanKind::blocked;
    RowKey key{.kind = span.kind, .is_idle = is_usual && is_blocked && is_idle};
    if (is_usual || has(LatencyKey::name)) key.name = span.name;
    if ((is_usual && is_blocked) || has(LatencyKey::detail)) key.detail = span.detail;
    if (has(LatencyKey::address)) key.address = span.address;
    if ((is_usual && is_blocked && span.name.empty()) || has(LatencyKey::comm) || has(LatencyKey::thread))
      key.comm = span.thread.comm;
    if (has(LatencyKey::thread) || (key.address && span.kind == SpanKind::syscall)) {
      key.pid = span.thread.pid;
      key.host = host();
    }
    if (has(LatencyKey::thread)) key.tid = span.thread.tid;
    if (has(LatencyKey::stack)) key.stack = functions_;
    return key;
  }

  /// Fills `functions_`, and gives the index of the program's own frame.
  std::size_t list_functions(const SiteStack& stack) {
    const WaitName own = names_.of(stack);
    std::size_t own_frame = 0;
    functions_.clear();
    for (std::size_t depth = 0; depth < stack.addresses.size(); ++depth) {
      const std::span<const Frame> frames = stack.addresses[depth].site->frames;
      for (const Frame& frame : frames) {
        const bool is_own = depth == own.depth && &frame == &frames[own.frame];
        if (is_own) own_frame = functions_.size();
        const std::string_view name = is_own && !own.function.empty() ? own.function : frame.function;
        functions_.push_back(name.empty() ? "[unknown]" : name);
      }
    }
    return own_frame;
  }

  LatencyThread copy_of(const SpanThread& thread) {
    const std::size_t own_frame = list_functions(thread.stack);
    return {
        thread.pid, thread.tid, std::string(thread.comm), std::string(host()), {functions_.begin(), functions_.end()},
        own_frame};
  }

  void keep_if_long(const Span& span, bool is_idle) {
    std::vector<LongSpan>& heap = longest_[is_idle ? 1 : 0];
    if (heap.size() == options_.longest) {
      if (heap.empty() || span.duration_ns <= heap.front().duration_ns) return;
      std::ranges::pop_heap(heap, is_longer);
      heap.pop_back();
    }
    heap.push_back({span.kind, std::string(span.name), std::string(span.detail), std::string(span.state),
                    std::string(span.error), span.address, span.begin_ns, span.duration_ns, copy_of(span.thread),
                    span.waker ? std::optional(copy_of(*span.waker)) : std::nullopt, is_idle,
                    has_several_runs_ ? run_->name : ""});
    std::ranges::push_heap(heap, is_longer);
  }

  const LatencyOptions& options_;
  const bool has_several_runs_;
  bool has_several_hosts_ = false;
  unsigned keys_ = 0;  ///< A bit for each.
  const Recordings::Run* run_ = nullptr;
  std::uint64_t first_begin_ = 0;
  std::uint64_t without_waker_ = 0;
  RowSums rows_;
  RowSums addresses_;
  std::array<std::vector<LongSpan>, 2> longest_;  ///< Heaps, with the shortest on top; the second is of idle spans.
  WaitNames names_;
  std::vector<std::string_view> functions_;
};

LatencySums::LatencySums(const Recordings& recordings, const LatencyOptions& options)
    : state_(std::make_unique<State>(recordings, options)) {}
LatencySums::~LatencySums() = default;
void LatencySums::add(const Span& span, const Recordings::Run& run) { state_->add(span, run); }
void LatencySums::finish(LatencyReport& report) { state_->finish(report); }

}  // namespace analysis

LatencyReport report_latency(const Recordings& recordings, const LatencyOptions& options) {
  const auto sum = [&](bool learns_loss_first) {
    analysis::LatencySums sums(recordings, options);
    const auto add = [&sums](const Span& span, const Recordings::Run& run) { sums.add(span, run); };
    LatencyReport whole{analysis::find_spans(
        recordings, options.spans, {.running = options.spans.running, .learns_loss_first = learns_loss_first}, add)};
    sums.finish(whole);
    return whole;
  };
  // Most recordings have lost nothing, and need no pass to learn that.
  const bool is_alone = recordings.runs().size() == 1;
  LatencyReport report = sum(!is_alone);
  if (is_alone && report.may_span_loss && recordings.open_run(0).can_be_reread()) report = sum(true);
  std::erase_if(report.unmeasured, [&](const auto& each) {
    return !options.kinds.empty() && std::ranges::count(options.kinds, each.first.first) == 0;
  });
  return report;
}

}  // namespace perfmill
