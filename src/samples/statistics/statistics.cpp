#include "perfmill/statistics.hpp"

#include <algorithm>

#include "format/limits.hpp"
#include "perfmill/metadata.hpp"
#include "perfmill/tool_records.hpp"
#include "samples/statistics/record_tally.hpp"
#include "samples/statistics/run_sums.hpp"
#include "samples/statistics/thinning.hpp"
#include "samples/statistics/throttle_spans.hpp"
#include "stream/runs.hpp"
#include "stream/stored_events.hpp"

namespace perfmill {

using detail::RecordTally;

namespace {

/// The statistics of what is stored do not list the events that a hardware trace would be decoded into.
Statistics without_unused_decoded(Statistics statistics, const Recording& recording) {
  const std::size_t stored = stream::stored_events(recording).size();
  const auto is_used = [](const EventStatistics& event) { return event.samples + event.unselected != 0; };
  if (std::ranges::none_of(std::span(statistics.events).subspan(stored), is_used)) statistics.events.resize(stored);
  return statistics;
}

/// To sample context switches is no fault, unless they are there to give stacks to the waits of SWITCH records.
bool is_thinned(const Event& event, bool has_switch_records) {
  const bool gives_waits_stacks = has_switch_records && event.attr().software() == SoftwareEvent::context_switches;
  return (event.tracepoint() != nullptr || gives_waits_stacks) && samples::may_skip_hits(event.attr());
}

}  // namespace

RecordTally::RecordTally(Recording recording, const Selection& selection, bool counts_left_out, bool is_one_of_several)
    : recording_(std::move(recording)),
      selector_(selection, recording_, is_one_of_several),
      is_of_selection_(!selection.is_everything() && !counts_left_out) {}

std::size_t RecordTally::add(const Batch& batch, std::vector<std::uint32_t>& selected,
                             std::vector<std::uint32_t>& left_out) {
  events_.resize(recording_.events().size());
  if (selected.size() < batch.size()) selected.resize(batch.size());
  left_out.clear();
  std::uint32_t* next_selected = selected.data();
  std::uint64_t samples = 0;
  std::uint64_t sample_bytes = 0;
  for (std::uint32_t index = 0; const Record& record : batch) {
    // Records that have waited in a window are no longer cached.
    constexpr std::size_t kLookAhead = 16;
    if (index + kLookAhead < batch.size()) __builtin_prefetch(frame_of(batch.records()[index + kLookAhead]).data + 16);
    const bool is_kept = selector_.keeps(record);
    const Event* const event = record.event();
    if (!is_kept) left_out.push_back(index);
    if (!frame_of(record).has(detail::RecordFrame::kSample)) {
      add_other(record);
    } else if (is_kept || !is_of_selection_) {
      ++samples;
      sample_bytes += record.bytes().size();
      ++(event != nullptr ? events_[event->index()].samples : unattributed_samples_);
      if (is_kept && event != nullptr) *next_selected++ = index;
    } else if (event != nullptr) {
      ++events_[event->index()].unselected;
    }
    note_time(record);
    ++index;
  }
  sample_bytes_ += sample_bytes;
  if (samples != 0) records_[RecordType::sample] += samples;
  return static_cast<std::size_t>(next_selected - selected.data());
}

Statistics RecordTally::result() const {
  Statistics statistics{.is_complete = recording_.is_complete(),
                        .events = events_,
                        .is_of_selection = is_of_selection_,
                        .mismatch = selector_.mismatch()};
  for (const auto& [type, count] : records_) statistics.records.push_back({type, count});
  statistics.events.resize(recording_.events().size());
  const auto has_switches = [](const Event& event) { return event.attr().flags().has(AttrFlag::context_switch); };
  const bool has_switch_records = std::ranges::any_of(recording_.events(), has_switches);
  for (const Event& event : recording_.events()) {
    statistics.events[event.index()].name = event.name();
    statistics.events[event.index()].is_thinned = is_thinned(event, has_switch_records);
  }
  statistics.unattributed_samples = unattributed_samples_;
  statistics.sample_bytes = sample_bytes_;
  for (EventStatistics& event : statistics.events) {
    std::ranges::stable_sort(event.throttle_spans, {}, &ThrottleSpan::begin);
  }
  ledger_.settle(recording_.events(), statistics);
  statistics.loss.aux = aux_;
  statistics.loss.doubt = doubt();
  statistics.loss.is_exact = statistics.loss.doubt.empty();
  return statistics;
}

void RecordTally::add_other(const Record& record) {
  ++records_[record.type()];
  if (const auto lost = record.as<Lost>()) ledger_.add(*lost, last_time(record));
  if (const auto lost = record.as<LostSamples>()) ledger_.add(*lost, last_time(record));
  if (const auto throttle = record.as<Throttle>()) add_throttle(*throttle);
  if (const auto aux = record.as<Aux>()) add_aux(aux->flags());
  if (const auto threads = record.as<ThreadMap>(); threads && threads->size() == 1) workload_ = (*threads)[0].tid;
  if (const auto exit = record.as<Exit>(); exit && exit->pid() == workload_ && exit->tid() == workload_) {
    workload_has_exited_ = true;
  }
}

void RecordTally::add_throttle(const Throttle& throttle) {
  const Event* const event = throttle.record().event();
  if (event == nullptr) return;
  EventStatistics& statistics = events_[event->index()];
  if (throttle.is_start()) {
    ++statistics.throttles;
    const Descriptor* const descriptor = event->descriptor(throttle.id());
    const auto cpu = descriptor != nullptr && descriptor->cpu ? descriptor->cpu : throttle.record().origin_cpu();
    stops_[throttle.stream_id()] = {.begin = throttle.time(), .cpu = cpu, .tid = throttle.record().tid()};
  } else if (const auto stop = stops_.extract(throttle.stream_id())) {
    ThrottleSpan& span = stop.mapped();
    span.end = std::max(span.begin, throttle.time());
    span.throttled_ns = span.end - span.begin;
    statistics.throttled_ns += span.throttled_ns;
    samples::add_throttle_span(statistics.throttle_spans, span);
  }
}

void RecordTally::add_aux(Flags<AuxFlag> flags) {
  ++aux_.records;
  aux_.truncated += flags.has(AuxFlag::truncated) ? 1 : 0;
  aux_.partial += flags.has(AuxFlag::partial) ? 1 : 0;
  aux_.collisions += flags.has(AuxFlag::collision) ? 1 : 0;
}

/// The record that follows a LOST is stamped before it, but belongs after the gap.
inline void RecordTally::note_time(const Record& record) {
  const std::uint32_t cpu = record.cpu().value_or(~0U);
  if (cpu >= format::kCpuLimit.most || frame_of(record).has(detail::RecordFrame::kFollowsLost)) return;
  if (cpu >= last_times_.size()) last_times_.resize(cpu + 1);
  last_times_[cpu] = std::max(last_times_[cpu], record.time().value_or(0));
}

std::optional<std::uint64_t> RecordTally::last_time(const Record& record) const {
  const std::uint32_t cpu = record.cpu().value_or(~0U);
  return cpu < last_times_.size() && last_times_[cpu] != 0 ? std::optional(last_times_[cpu]) : std::nullopt;
}

/// Loss that is still pending at the end shows only in exit totals, so the count is exact only if perf wrote them.
std::string RecordTally::doubt() const {
  const Metadata& metadata = recording_.metadata();
  const std::span<const Event> events = stream::stored_events(recording_);
  const auto overwrites = [](const Event& event) { return event.attr().flags().has(AttrFlag::write_backward); };
  const auto lacks_totals = [](const Event& event) { return !event.attr().read_format().has(ReadField::lost); };
  const auto switches_output = [](const std::string& word) { return word.starts_with("--switch-output"); };
  const auto touches_records = [](const Damage& damage) { return damage.kind != DamageKind::feature; };

  if (metadata.provenance && !metadata.provenance->doubt.empty()) {
    return metadata.provenance->doubt + " (as found before it was rewritten)";
  }
  if (events.empty() || records_.contains(RecordType::stat_config)) return {};
  if (std::ranges::any_of(recording_.damage(), touches_records)) return "the recording is unfinished or damaged";
  if (metadata.provenance) return {};  // Its original was judged while all its records were there.
  if (std::ranges::any_of(events, overwrites)) return "records that --overwrite replaced are not counted";
  if (std::ranges::any_of(events, lacks_totals) || !metadata.simpleperf_info.empty()) {
    return "the recorder did not total its losses at exit, as perf does since 6.1 on Linux 6.0";
  }
  if (ledger_.exit_totals_fall_short()) return "the totals that perf writes at exit are missing or short";
  if (stream::has_pieces(recording_)) {
    if (ledger_.exit_totals_exceed()) return "the totals that perf writes at exit also count any piece that is missing";
    if (ledger_.has_exit_totals() || workload_has_exited_) return {};
    return "nothing shows that the last piece of --switch-output, which has the totals, is among these";
  }
  if (std::ranges::any_of(metadata.command_line, switches_output)) {
    return ledger_.has_exit_totals() ? "the last piece of --switch-output also counts the loss of the earlier ones"
                                     : "only the last piece of --switch-output has the totals that perf writes at exit";
  }
  if (ledger_.has_exit_totals()) return {};
  if (workload_has_exited_) return {};
  if (recording_.container() == Container::pipe) return "nothing in the pipe shows that perf ended in good order";
  // perf 7.2 records no arguments.
  if (metadata.command_line.size() <= 1 && events.front().attr().flags().has(AttrFlag::enable_on_exec)) {
    return "the file ends before its workload does, as a piece of --switch-output without the totals would";
  }
  return {};
}

std::optional<double> EventStatistics::drop_rate() const {
  const std::uint64_t kept = samples + unselected;
  if (!lost || (kept == 0 && *lost == 0)) return std::nullopt;
  return static_cast<double>(*lost) / (static_cast<double>(kept) + static_cast<double>(*lost));
}

StatisticsCollector::StatisticsCollector(const Recording& recording, const Selection& selection)
    : tally_(std::make_unique<detail::RecordTally>(recording, selection)) {}
StatisticsCollector::StatisticsCollector(StatisticsCollector&&) noexcept = default;
StatisticsCollector& StatisticsCollector::operator=(StatisticsCollector&&) noexcept = default;
StatisticsCollector::~StatisticsCollector() = default;

void StatisticsCollector::add(const Batch& batch) { tally_->add(batch); }
Statistics StatisticsCollector::result() const { return without_unused_decoded(tally_->result(), tally_->recording()); }

Statistics collect_statistics(const Recording& recording, const Selection& selection) {
  StatisticsCollector collector(recording, selection);
  Reader reader = recording.records(selection.comms.empty() ? Order::file : Order::causal);
  for (Batch batch; reader.next(batch);) collector.add(batch);
  return collector.result();
}

Statistics collect_statistics(const Recordings& recordings, const Selection& selection) {
  samples::RunSums sums(recordings, selection);
  recordings.for_each([&](const Recording& recording, const Recordings::Run& run) {
    RecordTally tally(recording, selection, false, recordings.runs().size() > 1);
    Reader reader = recording.records(selection.comms.empty() ? Order::file : Order::causal);
    for (Batch batch; reader.next(batch);) tally.add(batch);
    sums.add(recording, run, without_unused_decoded(tally.result(), recording));
  });
  return sums.result();
}

}  // namespace perfmill
