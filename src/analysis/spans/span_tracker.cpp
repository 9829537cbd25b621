#include "analysis/spans/span_tracker.hpp"

#include <algorithm>

#include "analysis/spans/gaps.hpp"
#include "format/limits.hpp"
#include "perfmill/kernel_records.hpp"
#include "samples/joint_pass.hpp"
#include "stream/runs.hpp"

namespace perfmill {
namespace analysis {
namespace {

std::vector<stream::TimeSet::Range> gaps_beforehand(const Recording& recording) {
  const auto may_be_paired = [](const Event& event) {
    return event.tracepoint() != nullptr || event.attr().flags().has(AttrFlag::context_switch);
  };
  if (!recording.can_be_reread() || std::ranges::none_of(recording.events(), may_be_paired)) return {};
  return find_gaps(recording);
}

/// Without such an event, a run would seem to last from an exec to the exit.
bool tells_of_every_switch(const Event& event) {
  const bool is_switch = tracepoint_named(event, "sched", "sched_switch") != nullptr;
  return event.attr().flags().has(AttrFlag::context_switch) ||
         (is_switch && !event.attr().frequency() && event.attr().period().value_or(1) <= 1);
}

}  // namespace

SpanTracker::SpanTracker(const Recording& recording, detail::SamplePass& pass, const Selection& selection,
                         SpanChoice choice, SpanSummary& summary, SpanLog::Take take)
    : events_(recording.events().begin(), recording.events().end()),
      recording_(recording),
      knows_gaps_(recording.can_be_reread() && (choice.learns_loss_first || stream::has_pieces(recording))),
      summary_(summary),
      selector_(pass.selector()),
      log_(selection, selector_, knows_gaps_ ? gaps_beforehand(recording) : std::vector<stream::TimeSet::Range>(),
           summary, std::move(take)) {
  choice.running = choice.running && std::ranges::any_of(events_, tells_of_every_switch);
  pairers_.push_back(scheduler_pairer(log_, choice.running, !choice.only_waits));
  if (choice.only_waits) return;
  const std::string machine = recording.metadata().arch.value_or("");
  pairers_.push_back(syscall_pairer(log_, machine));
  pairers_.push_back(lock_pairer(log_, machine));
  pairers_.push_back(block_io_pairer(log_, machine));
  pairers_.push_back(irq_pairer(log_));
  pairers_.push_back(probe_pairer(log_));
}

void SpanTracker::finish() {
  for (const auto& pairer : pairers_) pairer->drop_all(SpanGap::no_end);
  summary_.may_span_loss |= lacks_records_of_original(recording_) || (!knows_gaps_ && !recording_.damage().empty());
}

void SpanTracker::take_sample(const Hit& hit) {
  const Sample sample = hit.sample();
  const Event& event = sample.event();
  if (event.index() >= claims_.size()) claims_.resize(event.index() + 1);
  Claims& claims = claims_[event.index()];
  if (std::exchange(claims.of, &event.attr()) != &event.attr()) [[unlikely]] {
    claims.all.clear();
    // In a group that its leader reads, the time and the stack are those of the leader's sample.
    const bool is_read_by_leader = event.attr().sample_format().has(SampleField::read) &&
                                   event.group_leader().value_or(event.index()) != event.index();
    for (const auto& pairer : pairers_) {
      const auto role = is_read_by_leader ? std::nullopt : pairer->claim(event, events_);
      if (role) claims.all.push_back({pairer.get(), *role});
    }
  }
  for (const Claim& claim : claims.all) claim.pairer->take(claim.role, hit);
}

void SpanTracker::take_other(const Hit& hit) {
  const RecordType type = hit.record.type();
  if (type == RecordType::lost) {
    const std::uint32_t cpu = hit.cpu.value_or(base::kNone);
    log_.meet_loss(cpu < last_heard_.size() && last_heard_[cpu] != 0 ? last_heard_[cpu] : first_time_.value_or(0));
    for (const auto& pairer : pairers_) pairer->drop_all(SpanGap::loss);
  } else if (Switch::accepts(hit.record) || type == RecordType::fork || type == RecordType::exit ||
             type == RecordType::comm) {
    for (const auto& pairer : pairers_) pairer->follow(hit);
  } else if (const auto mapping = hit.record.as<Mmap>()) {
    for (const auto& pairer : pairers_) pairer->follow_mapping(*mapping);
  }
}

void SpanTracker::note_time(const Hit& hit) {
  if (!first_time_) first_time_ = hit.time;
  summary_.recorded_ns = std::max(summary_.recorded_ns, hit.time - std::min(hit.time, *first_time_));
  const std::optional<std::uint32_t> cpu = hit.cpu;
  if (!cpu || *cpu >= format::kCpuLimit.most) return;
  if (*cpu >= last_heard_.size()) last_heard_.resize(*cpu + 1);
  last_heard_[*cpu] = hit.time;
}

void SpanTracker::Worker::work(const SampleBatch& batch) {
  start();
  for (std::size_t index = 0; index < batch.records().size(); ++index) {
    const std::optional<Sample> sample = batch.records()[index].as<Sample>();
    if (sample && needs_stack(sample->event())) look_at(batch, index);
  }
}

void SpanTracker::Worker::look_at(const SampleBatch& batch, std::size_t index) {
  const std::optional<Sample> plain = batch.records()[index].as<Sample>();
  if (!plain || !needs_stack(plain->event())) return;
  const NamedSample sample = batch.sample(index);
  const SiteStack stack = sample.sites();
  stacks_.push_back({index, addresses_.size(), stack.addresses.size(), stack.end, detail::own_site(sample, stack)});
  addresses_.insert(addresses_.end(), stack.addresses.begin(), stack.addresses.end());
}

bool SpanTracker::Worker::needs_stack(const Event& event) {
  if (event.index() >= needs_stack_.size()) needs_stack_.resize(event.index() + 1);
  auto& [attr, is_needed] = needs_stack_[event.index()];
  if (std::exchange(attr, &event.attr()) != &event.attr()) {
    is_needed = std::ranges::any_of(tracker_.pairers_, [&](const auto& pairer) { return pairer->needs_stack(event); });
  }
  return is_needed;
}

void SpanTracker::Worker::commit(const SampleBatch& batch, std::size_t end) {
  for (; next_record_ < end; ++next_record_) {
    const Record& record = batch.records()[next_record_];
    Hit hit{batch, next_record_, record, batch.thread(next_record_), record.time().value_or(0)};
    const std::optional<Sample> sample = record.as<Sample>();
    hit.cpu = sample && sample->cpu() ? sample->cpu() : record.origin_cpu();
    if (next_stack_ < stacks_.size() && stacks_[next_stack_].index == next_record_) {
      const Stack& stack = stacks_[next_stack_++];
      hit.stack = {std::span(addresses_).subspan(stack.first, stack.size), stack.end};
      hit.own = stack.own;
    }
    // The times of perf's off-CPU sums are made up.
    const bool has_time = hit.time != 0 && detail::is_clock_time(hit.time);
    if (has_time) tracker_.log_.advance(hit.time);
    if (sample) {
      if (has_time || (hit.time != 0 && is_off_cpu_of_perf(hit.sample().event()))) tracker_.take_sample(hit);
    } else if (has_time || record.type() == RecordType::lost) {
      tracker_.take_other(hit);
    }
    if (has_time) tracker_.note_time(hit);
  }
  if (end == batch.records().size()) next_record_ = next_stack_ = 0;
}

detail::PassOptions span_pass_options(const SpanOptions& options) {
  SymbolOptions symbols = options.symbols;
  symbols.source_lines = true;  // They tell the standard library's inlined functions from the program's.
  return {
      .selection = options.selection, .symbols = symbols, .threads = options.threads, .merges_unmapped_callers = true};
}

}  // namespace analysis

SpanSummary find_spans(const Recordings& recordings, const SpanOptions& options,
                       const std::function<void(const Span&, const Recordings::Run&)>& take) {
  return analysis::find_spans(recordings, options, {.running = options.running}, take);
}

SpanSummary analysis::find_spans(const Recordings& recordings, const SpanOptions& options, SpanChoice choice,
                                 const std::function<void(const Span&, const Recordings::Run&)>& take) {
  SpanSummary summary;
  detail::JointPass pass(recordings, analysis::span_pass_options(options));
  pass.run([&](const detail::JointPass::Part& part) {
    analysis::SpanTracker tracker(part.recording, part.pass, options.selection, choice, summary,
                                  [&](const Span& span, const analysis::Opening& /*begin*/) { take(span, part.run); });
    part.pass.run([&tracker] { return std::make_unique<analysis::SpanOnlyWorker>(tracker); });
    tracker.finish();
  });
  pass.summarize(summary);
  for (const Recordings::Run& run : recordings.runs())
    summary.damage.insert(summary.damage.end(), run.damage.begin(), run.damage.end());
  return summary;
}

}  // namespace perfmill
