#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/doctor/checks.hpp"
#include "samples/statistics/thinning.hpp"

namespace perfmill::analysis {
namespace {

/// For how long the event was sampling, summed over its CPUs and threads.
double running_ns(const Profile& profile, const Event& event) {
  const EventStatistics& counts = profile.statistics.events[event.index()];
  const auto samples = static_cast<double>(counts.samples + counts.unselected + counts.lost.value_or(0));
  if (const auto frequency = event.attr().frequency(); frequency > 0U)
    return samples * 1e9 / static_cast<double>(*frequency);
  if (profile.events[event.index()].counts_nanoseconds)
    return samples * static_cast<double>(event.attr().period().value_or(0));

  std::set<std::optional<std::uint32_t>> cpus;
  for (const ThrottleSpan& span : counts.throttle_spans) cpus.insert(span.cpu);
  const auto duration = static_cast<double>(profile.time.last.value_or(0) - profile.time.first.value_or(0));
  return std::max(0.0, duration * static_cast<double>(cpus.size()) - static_cast<double>(counts.throttled_ns));
}

void check_throttling(const Profile& profile, const Event& event, Findings& findings) {
  const EventStatistics& counts = profile.statistics.events[event.index()];
  if (counts.throttles == 0) return;
  const auto stopped = static_cast<double>(counts.throttled_ns);
  const double all = std::max(1.0, stopped + running_ns(profile, event));
  // A frequency is often overshot for a moment, while the kernel seeks the period.
  if (stopped / all < 0.01 && !matters(counts.throttles, counts.samples + counts.unselected)) return;
  const double bearable = std::max(0.01, 1 - stopped / all) / 2;
  findings.push_back(
      {.kind = FindingKind::throttled,
       .subject = counts.name,
       .count = counts.throttles,
       .unit = "stops",
       .message = fmt::format("The kernel stopped sampling {} {}, for {:.1f} ms in all, or about {:.0f}% of its time.",
                              counts.name, counted(counts.throttles, "time"), stopped / 1e6, 100 * stopped / all),
       .remedy = fmt::format("Record with `{}`, or raise `kernel.perf_event_max_sample_rate`.",
                             rate_flag(event.attr(), bearable))});
}

bool has_records(const Statistics& statistics, RecordType type) {
  return std::ranges::find(statistics.records, type, &RecordCount::type) != statistics.records.end();
}

void report_no_samples(const Statistics& statistics, Findings& findings) {
  if (has_records(statistics, RecordType::auxtrace)) return;
  findings.push_back(
      {.kind = FindingKind::few_samples,
       .unit = "samples",
       .message = statistics.is_of_selection ? "The selection has no samples." : "The recording has no samples.",
       .remedy = has_records(statistics, RecordType::stat)
                     ? "`perf stat record` only counts: use `perf record`."
                     : "Check that the event occurs in the threads and at the time that are recorded."});
}

/// Only the best-sampled event is judged: a rare one beside it is no fault.
void check_sample_count(const Evidence& evidence, const Profile& profile, Findings& findings) {
  constexpr std::uint64_t kFewest = 100;
  constexpr double kEnough = 1000;
  constexpr double kHighestRate = 20'000;
  bool has_samples = false;
  const Event* best = nullptr;
  for (const Event& event : evidence.events) {
    const Profile::Event& sums = profile.events[event.index()];
    has_samples = has_samples || sums.samples != 0;
    const bool is_estimate = sums.period > sums.samples && (event.attr().frequency() || event.attr().period() > 1U);
    if (is_estimate && (best == nullptr || sums.samples > profile.events[best->index()].samples)) best = &event;
  }
  if (!has_samples) report_no_samples(profile.statistics, findings);
  if (best == nullptr || profile.events[best->index()].samples >= kFewest) return;

  const Profile::Event& sums = profile.events[best->index()];
  const auto samples = static_cast<double>(sums.samples);
  const double factor = kEnough / samples;
  const bool has_known_rate = best->attr().frequency() || sums.counts_nanoseconds;
  const bool could_be_faster = !has_known_rate || kEnough * 1e9 / running_ns(profile, *best) <= kHighestRate;
  const std::string faster = could_be_faster ? "with `" + rate_flag(best->attr(), factor) + "`, or " : "";
  findings.push_back({.kind = FindingKind::few_samples,
                      .subject = sums.name,
                      .count = sums.samples,
                      .unit = "samples",
                      // The 95% confidence interval of a share of one half.
                      .message = fmt::format("{} has only {}, so a share can be off by {:.0f} percentage points.",
                                             sums.name, counted(sums.samples, "sample"), 98 / std::sqrt(samples)),
                      .remedy = fmt::format("For {:.0f} samples, record {}for {:.0f} times as long.", kEnough, faster,
                                            std::ceil(factor))});
}

void check_thinning(const Statistics& statistics, Findings& findings) {
  const std::string names = samples::thinned_names(statistics);
  if (names.empty()) return;
  const auto count = static_cast<std::uint64_t>(std::ranges::count_if(statistics.events, &EventStatistics::is_thinned));
  findings.push_back(
      {.kind = FindingKind::thinned_events,
       .subject = count == 1 ? names : "",
       .count = count,
       .total = statistics.events.size(),
       .unit = "events",
       .message = names + " did not record every hit, so spans are missing or lack their stacks and wakers.",
       .remedy = "Leave out `-F` and `-c`, which apply to all events. Give each its own rate, as in "
                 "`-e cpu-clock/freq=999/` and `-e context-switches/period=1/`; a tracepoint needs none."});
}

}  // namespace

void check_rates(const Evidence& evidence, const Profile& profile, Findings& findings) {
  for (const Event& event : evidence.events) check_throttling(profile, event, findings);
  check_sample_count(evidence, profile, findings);
  check_thinning(profile.statistics, findings);
}

}  // namespace perfmill::analysis
