#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "analysis/doctor/checks.hpp"
#include "perfmill/metadata.hpp"

namespace perfmill::analysis {
namespace {

constexpr std::uint64_t kDefaultBuffer = 512 << 10;
constexpr std::uint64_t kLargestBuffer = 1 << 30;

/// The value of `-m`: pages, or bytes with a unit.
std::optional<std::uint64_t> parse_buffer_size(std::string_view text) {
  std::uint32_t number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure != std::errc()) return std::nullopt;
  const std::size_t unit = end != text.data() + text.size() ? std::string_view("BKMG").find(*end) : std::string::npos;
  return std::uint64_t{number} << (unit != std::string::npos ? 10 * unit : 12);
}

/// Only the command line tells, and the workload's arguments look like perf's. So this serves as a floor, not as a
/// fact.
std::uint64_t likely_buffer_size(const std::vector<std::string>& words) {
  for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    for (const std::string_view flag : {"-m", "--mmap-pages=", "--mmap-pages"}) {
      if (!words[i].starts_with(flag)) continue;
      const bool is_apart = words[i] == flag && i + 1 < words.size();
      if (const auto size = parse_buffer_size(is_apart ? words[i + 1] : words[i].substr(flag.size()))) return *size;
    }
  }
  return kDefaultBuffer;
}

std::uint64_t kept_samples(const Statistics& statistics) {
  const auto samples = std::ranges::find(statistics.records, RecordType::sample, &RecordCount::type);
  return samples != statistics.records.end() ? samples->count : 0;
}

std::uint64_t largest_gap(const CpuLoss& cpu) {
  std::uint64_t largest = cpu.at_end;
  for (const LossSpan& span : cpu.spans) largest = std::max(largest, span.count);
  return largest;
}

/// Room for twice what the buffer held and refused at its worst, as the next run will differ.
std::string buffer_remedy(const Evidence& evidence, const Statistics& statistics) {
  constexpr double kSmallRecord = 64;
  const double record_size = std::max(kSmallRecord, static_cast<double>(statistics.sample_bytes) /
                                                        std::max(1.0, static_cast<double>(kept_samples(statistics))));
  std::uint64_t gap = 0;
  for (const CpuLoss& cpu : statistics.loss.cpus) gap = std::max(gap, largest_gap(cpu));
  const auto held = static_cast<double>(likely_buffer_size(evidence.command_line));
  const double needed = 2 * (held + static_cast<double>(gap) * record_size);
  if (needed > kLargestBuffer) return "No buffer would hold the longest gap: record fewer events, or at a lower rate.";

  const std::uint64_t size = std::max(kDefaultBuffer, std::bit_ceil(static_cast<std::uint64_t>(needed)));
  if (size == kDefaultBuffer) return "Record with `-m 512K`, which would hold the longest gap.";
  return fmt::format(
      "Record with `-m {}M`, which would hold the longest gap, or at a lower rate. Without root, that "
      "may take a higher `ulimit -l`.",
      size >> 20);
}

std::string describe(const CpuLoss& cpu, bool tells_times) {
  const auto seconds = [](std::uint64_t time) {
    return fmt::format("{}.{:06}", time / 1'000'000'000, time % 1'000'000'000 / 1000);
  };
  std::string text = fmt::format("{} lost {}", cpu.cpu ? fmt::format("CPU {}", *cpu.cpu) : "An unknown CPU", cpu.lost);
  if (!cpu.spans.empty()) {
    text += " in " + counted(cpu.spans.size(), "gap");
    const auto begin = cpu.spans.front().begin ? cpu.spans.front().begin : cpu.spans.front().end;
    const auto end = cpu.spans.back().end;
    if (tells_times && begin && end) {
      text +=
          begin != end ? fmt::format(" between {} and {}", seconds(*begin), seconds(*end)) : " before " + seconds(*end);
    }
  }
  if (cpu.at_end != 0) text += cpu.spans.empty() ? " at the end" : fmt::format(", {} of them at the end", cpu.at_end);
  return text + ".";
}

std::vector<std::string> details_of(const Evidence& evidence, const Statistics& statistics) {
  constexpr std::size_t kMostCpus = 8;
  const Loss& loss = statistics.loss;
  std::vector<std::string> details;
  for (const EventStatistics& event : statistics.events) {
    const std::uint64_t lost = event.lost.value_or(0);
    if (lost == 0) continue;
    details.push_back(fmt::format("{} lost {}{}.", event.name,
                                  share(lost, lost + event.samples + event.unselected, "record"),
                                  event.lost_includes_side_band ? ", with any MMAP, COMM, FORK and EXIT" : ""));
  }
  if (loss.unattributed != 0) details.push_back(fmt::format("The event of {} cannot be told.", loss.unattributed));
  std::vector<const CpuLoss*> cpus;
  for (const CpuLoss& cpu : loss.cpus) cpus.push_back(&cpu);
  std::ranges::stable_sort(cpus, std::greater(), &CpuLoss::lost);
  const bool tells_times = evidence.recordings.runs().size() == 1;  // A profile moves those of later runs.
  for (std::size_t i = 0; i < std::min(cpus.size(), kMostCpus); ++i) details.push_back(describe(*cpus[i], tells_times));
  if (cpus.size() > kMostCpus) {
    details.push_back(fmt::format("`perfmill stats` lists {}.", counted(cpus.size() - kMostCpus, "more CPU")));
  }
  if (!loss.is_exact) details.push_back(fmt::format("The count is not exact: {}.", loss.doubt));
  return details;
}

void check_records(const Evidence& evidence, const Statistics& statistics, Findings& findings) {
  const Loss& loss = statistics.loss;
  std::uint64_t total = loss.total + statistics.unattributed_samples;
  for (const EventStatistics& event : statistics.events) total += event.samples + event.unselected;
  const std::uint64_t in_buffers = loss.total - loss.in_hardware;
  if (in_buffers != 0) {
    findings.push_back({.kind = FindingKind::lost_records,
                        .count = in_buffers,
                        .total = total,
                        .unit = "records",
                        .message = "Full ring buffers lost " + share(in_buffers, total, "record") + ".",
                        .details = details_of(evidence, statistics),
                        .remedy = buffer_remedy(evidence, statistics)});
  }
  if (loss.in_hardware != 0 && evidence.has_decoded_trace) {
    // It has no share, as a record of the trace is a sample of any number of events.
    findings.push_back({.kind = FindingKind::lost_in_hardware,
                        .count = loss.in_hardware,
                        .unit = "records",
                        .message = "The hardware trace has only a part of " + counted(loss.in_hardware, "record") + ".",
                        .remedy = "Give the trace a larger buffer with `-m ,SIZE`."});
  } else if (loss.in_hardware != 0) {
    const auto worst = std::ranges::max_element(statistics.events, {}, &EventStatistics::lost);
    const std::string flag =
        worst != statistics.events.end()
            ? ", such as `" + rate_flag(evidence.events[worst - statistics.events.begin()].attr(), 0.5) + "`"
            : "";
    findings.push_back({.kind = FindingKind::lost_in_hardware,
                        .count = loss.in_hardware,
                        .total = total,
                        .unit = "samples",
                        .message = "The PMU dropped " + share(loss.in_hardware, total, "sample") + ".",
                        .details = in_buffers == 0 ? details_of(evidence, statistics) : std::vector<std::string>(),
                        .remedy = "Record fewer precise events at once, or at a lower rate" + flag + "."});
  }
}

void check_trace(const AuxLoss& aux, Findings& findings) {
  const std::uint64_t count = std::max({aux.truncated, aux.partial, aux.collisions});
  if (count == 0) return;
  findings.push_back(
      {.kind = FindingKind::lost_trace,
       .count = count,
       .total = aux.records,
       .unit = "records",
       .message = "The hardware trace is incomplete in at least " + share(count, aux.records, "AUX record") + ".",
       .details = {fmt::format("{} are truncated, {} have gaps and {} had collisions.", aux.truncated, aux.partial,
                               aux.collisions)},
       .remedy = aux.collisions > std::max(aux.truncated, aux.partial)
                     ? "Sample less often, with a larger `-c`, so that an operation ends before the next is chosen."
                     : "Give the trace a larger buffer with `-m ,SIZE`, or trace less with `--filter`."});
}

/// A lost MMAP or COMM shows in the samples that it would have named.
void check_names(const Evidence& evidence, const Profile& profile, Findings& findings) {
  std::uint64_t total = 0;
  std::uint64_t unmapped = 0;
  std::uint64_t nameless = 0;
  for (const Profile::Entry& entry : profile.entries) {
    if (entry.event >= profile.statistics.events.size()) continue;  // It is made of waits.
    const Profile::Site& site = profile.sites[profile.stacks[entry.stack].own_site];
    const Profile::Thread& thread = profile.threads[entry.thread];
    total += entry.samples;
    if (site.binary == Profile::kNone && !site.is_kernel && site.address != 0) {
      unmapped += entry.samples;
    } else if (thread.name.empty() && thread.tid > 0) {
      nameless += entry.samples;
    }
  }
  const Statistics& statistics = profile.statistics;
  std::uint64_t certain = 0;
  bool is_possible = statistics.loss.unattributed != 0;
  for (const Event& event : evidence.events) {
    const EventStatistics& counts = statistics.events[event.index()];
    is_possible = is_possible || counts.lost_includes_side_band;
    if (event.attr().software() == SoftwareEvent::dummy) certain += counts.lost.value_or(0);
  }

  if (certain != 0 || (is_possible && unmapped + nameless != 0)) {
    const std::string signs = share(unmapped + nameless, total, "sample") + " have no mapping or no thread name";
    findings.push_back(
        {.kind = FindingKind::lost_side_band,
         .count = certain != 0 ? certain : unmapped + nameless,
         .total = certain != 0 ? std::nullopt : std::optional(total),
         .unit = certain != 0 ? "records" : "samples",
         .message = certain != 0
                        ? fmt::format("Names may be wrong, as the loss includes {} such as MMAP, COMM and FORK.",
                                      counted(certain, "record"))
                        : "Names may be wrong, as MMAP, COMM or FORK records seem to be lost: " + signs + ".",
         .details = certain != 0 && unmapped + nameless != 0 ? std::vector{signs + "."} : std::vector<std::string>(),
         .remedy = buffer_remedy(evidence, statistics)});
  } else if (matters(unmapped, total)) {
    const auto overwrites = [](const Event& event) { return event.attr().flags().has(AttrFlag::write_backward); };
    findings.push_back(
        {.kind = FindingKind::unmapped_samples,
         .count = unmapped,
         .total = total,
         .unit = "samples",
         .message = "No mapping is recorded for " + share(unmapped, total, "sample") + " in user code.",
         .remedy = std::ranges::any_of(evidence.events, overwrites)
                       ? "`--overwrite` has replaced the MMAP records. Record with a larger `-m`, or stop perf while "
                         "the program still runs."
                       : "Let perf start the program, or attach with `--proc-map-timeout 5000` and the right "
                         "to read its `/proc/PID/maps`."});
  }
}

}  // namespace

void check_loss(const Evidence& evidence, const Profile& profile, Findings& findings) {
  check_records(evidence, profile.statistics, findings);
  check_trace(profile.statistics.loss.aux, findings);
  check_names(evidence, profile, findings);
}

}  // namespace perfmill::analysis
