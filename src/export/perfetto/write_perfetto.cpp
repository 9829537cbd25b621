#include <array>
#include <set>

#include "analysis/spans/span_tracker.hpp"
#include "export/perfetto/instants.hpp"
#include "export/perfetto/profiles.hpp"
#include "export/perfetto/schedule.hpp"
#include "export/perfetto/slices.hpp"
#include "export/perfetto/stat_counters.hpp"
#include "perfmill/perfetto.hpp"

namespace perfmill {
namespace perfetto {
namespace {

/// By event: whether it is the entry or exit of system calls, and the other of the two is there as well.
std::vector<bool> paired_syscalls(std::span<const Event> events, stream::Selector selector) {
  const auto call_of = [&](const Event& event, std::string_view prefix) -> std::optional<std::string> {
    const TracepointFormat* const format = event.tracepoint();
    if (format == nullptr || !format->system().ends_with("syscalls") || !format->name().starts_with(prefix) ||
        !selector.has_event(event)) {
      return std::nullopt;
    }
    return format->name().substr(prefix.size());
  };
  std::set<std::string> entries;
  std::set<std::string> exits;
  for (const Event& event : events) {
    if (const auto call = call_of(event, "sys_enter")) entries.insert(*call);
    if (const auto call = call_of(event, "sys_exit")) exits.insert(*call);
  }
  std::vector<bool> paired;
  for (const Event& event : events) {
    const auto entry = call_of(event, "sys_enter");
    const auto exit = call_of(event, "sys_exit");
    paired.push_back((entry && exits.contains(*entry)) || (exit && entries.contains(*exit)));
  }
  return paired;
}

Owner owner_of(const SampleBatch& batch, std::size_t index) {
  const ThreadState& thread = batch.thread(index);
  return {thread.pid, thread.tid, batch.records()[index].origin_cpu(), text_or_empty(thread.name),
          text_or_empty(thread.process_name)};
}

/// What the workers share. Only the commit step changes it.
struct Timeline {
  Timeline(const Recording& source, detail::SamplePass& pass, const PerfettoOptions& options)
      : recording(source),
        only_slices(options.all_tracepoints ? std::vector<bool>() : paired_syscalls(source.events(), pass.selector())),
        schedule(wire, source.metadata()),
        tracker(source, pass, options.selection, {.running = true}, summary,
                [this](const Span& span, const analysis::Opening& begin) {
                  take(span, text_or_empty(begin.process_name));
                }) {}

  void take(const Span& span, std::string_view process_name) {
    if (span.is_sum) return;  // Its sample counts as untimed.
    const SpanThread& thread = span.thread;
    if (span.kind == SpanKind::running && schedule.add_run(span)) {
      const Owner owner{thread.pid, thread.tid, span.cpu, thread.comm, process_name};
      if (owner.is_thread()) tracks.describe(owner, span.begin_ns);
      return;
    }
    if (span.kind == SpanKind::runnable && span.waker) schedule.add_waking(span, *span.waker);
    if (span.kind != SpanKind::running) ++summary.spans;
    slices.add(span, process_name);
  }

  void flush(const Output& output) {
    if (!wire.view().empty()) output(wire.view());
    wire.clear();
  }

  const Recording& recording;
  const std::vector<bool> only_slices;  ///< By event: its samples become no instants.
  PerfettoSummary summary;
  std::uint64_t last_time = 0;
  Wire wire;
  Tracks tracks{wire};
  Slices slices{wire, tracks};
  Profiles profiles{wire};
  StatCounters counters{wire, tracks};
  Schedule schedule;
  analysis::SpanTracker tracker;
};

class TimelineWorker final : public SampleWorker {
 public:
  TimelineWorker(Timeline& timeline, const Output& output)
      : timeline_(timeline), output_(output), spans_(timeline.tracker) {}

  /// A stream may add events, so only this step can look at them.
  void prepare(const SampleBatch& batch) override {
    if (batch.selected().size() < batch.records().size()) {
      events_.assign(timeline_.recording.events().begin(), timeline_.recording.events().end());
    }
  }

  void work(const SampleBatch& batch) override {
    spans_.start();
    stacks_.clear();
    instants_.clear();
    tally_ = {};
    introductions_.clear();
    stats_.clear();
    const std::span<const std::uint32_t> selected = batch.selected();
    auto next = selected.begin();
    for (std::uint32_t index = 0; index < batch.records().size(); ++index) {
      const Record& record = batch.records()[index];
      const std::optional<std::uint64_t> time = record.time();
      const bool has_time = time && detail::is_clock_time(*time);
      if (has_time) tally_.last_time = std::max(tally_.last_time, *time);
      spans_.look_at(batch, index);
      if (next != selected.end() && *next == index) {
        ++next;
        ++(has_time ? encode(batch, index) : tally_.untimed);
      } else if (record.type() == RecordType::stat || record.type() == RecordType::stat_round) {
        stats_.push_back(index);
      }
    }
  }

  void commit(const SampleBatch& batch) override {
    for (const std::uint32_t index : introductions_)
      timeline_.tracks.describe(owner_of(batch, index), batch.records()[index].time().value_or(0));
    for (const std::uint32_t index : stats_) count(batch.records()[index]);
    timeline_.profiles.add(batch, stacks_);
    spans_.commit(batch);
    timeline_.flush(output_);
    if (!instants_.view().empty()) output_(instants_.view());
    timeline_.summary.samples += tally_.written;
    timeline_.summary.syscall_samples += tally_.syscalls;
    timeline_.summary.untimed_samples += tally_.untimed;
    timeline_.last_time = std::max(timeline_.last_time, tally_.last_time);
  }

 private:
  /// Of one batch.
  struct Tally {
    std::uint64_t written = 0;
    std::uint64_t syscalls = 0;
    std::uint64_t untimed = 0;
    std::uint64_t last_time = 0;
    std::array<std::pair<const ThreadState*, std::uint64_t>, 64> introduced{};  ///< Recent threads, with their tracks.
  };

  /// Returns the count that the sample belongs to.
  std::uint64_t& encode(const SampleBatch& batch, std::uint32_t index) {
    const Sample sample(batch.records()[index]);
    const Event& event = sample.event();
    const bool is_slice = event.index() < timeline_.only_slices.size() && timeline_.only_slices[event.index()] &&
                          !analysis::skips_hits(sample);
    const bool has_callchain = sample.format().has(SampleField::callchain);
    if (is_slice && !has_callchain) return tally_.syscalls;

    const Owner owner = owner_of(batch, index);
    const std::pair seen(&batch.thread(index), owner.uuid());
    auto& recent = tally_.introduced[base::hash_of(seen.second) % tally_.introduced.size()];
    if (std::exchange(recent, seen) != seen) introductions_.push_back(index);

    const TracepointFormat* const format = event.tracepoint();
    if (format == nullptr || has_callchain) stacks_.add(batch, index);
    if (format != nullptr && !is_slice) instants_.add(sample, *format, owner);
    return tally_.written;
  }

  void count(const Record& record) {
    if (const auto round = record.as<StatRound>()) return timeline_.counters.end_round(round->elapsed());
    const std::optional<Stat> stat = record.as<Stat>();
    for (const Event& event : events_) {
      if (stat && event.descriptor(stat->id()) != nullptr) return timeline_.counters.add(event, *stat);
    }
  }

  Timeline& timeline_;
  const Output& output_;
  analysis::SpanTracker::Worker spans_;
  std::vector<Event> events_;
  FoundStacks stacks_;
  Instants instants_;
  Tally tally_;
  std::vector<std::uint32_t> introductions_;  ///< The samples whose tracks may be new.
  std::vector<std::uint32_t> stats_;
};

}  // namespace
}  // namespace perfetto

PerfettoSummary write_perfetto(const Recording& recording, const PerfettoOptions& options, const Output& output) {
  SymbolOptions symbols = options.symbols;
  symbols.source_lines = false;
  detail::SamplePass pass(recording, {.selection = options.selection,
                                      .symbols = symbols,
                                      .threads = options.threads,
                                      .merges_unmapped_callers = true});
  perfetto::Timeline timeline(recording, pass, options);
  pass.run([&] { return std::make_unique<perfetto::TimelineWorker>(timeline, output); });
  timeline.tracker.finish();

  PerfettoSummary& summary = timeline.summary;
  if (summary.untimed_samples != 0 && timeline.last_time == 0)
    throw Error(ErrorCode::unsupported, "a timeline needs times, and the samples have none: record with -T");
  static_cast<PassSummary&>(summary) = pass.summary();
  timeline.schedule.finish();
  timeline.slices.add_gaps(summary.statistics, pass.selector(), timeline.last_time);
  timeline.flush(output);
  return std::move(summary);
}

}  // namespace perfmill
