#include <algorithm>
#include <array>

#include "base/counted.hpp"
#include "base/share.hpp"
#include "perfmill/statistics.hpp"
#include "perfmill/symbols.hpp"
#include "perfmill/tool_records.hpp"
#include "perfmill/warnings.hpp"
#include "samples/statistics/thinning.hpp"

// The warnings that any pass can give.
namespace perfmill {
namespace warnings {
namespace {

using base::counted;

std::string sentence_about(const BinaryProblem& problem) {
  // "Is incomplete" would sound like a file that is cut, and the reason says what is lacking.
  const std::string state = problem.status == BinaryStatus::incomplete ? "" : " is " + to_string(problem.status);
  return problem.name + state + (problem.reason.empty() ? "" : ": " + problem.reason);
}

void warn_of_binaries(const SymbolSummary& summary, Warnings& out) {
  constexpr std::size_t kMostLines = 8;
  constexpr std::size_t kShareWidth = 7;
  if (summary.problems.empty()) return;
  out.push_back({"these binaries could not name their addresses, or may be wrong (share of " +
                     counted(summary.samples, "sample") + "):",
                 Warning::Kind::names});
  for (const BinaryProblem& problem :
       std::span(summary.problems).first(std::min(kMostLines, summary.problems.size()))) {
    const std::string part = base::percentage(problem.samples, summary.samples);
    out.back().details.push_back(std::string(kShareWidth - part.size(), ' ') + part + " " + sentence_about(problem));
  }
  if (summary.problems.size() > kMostLines) {
    out.back().details.push_back(std::string(kShareWidth, ' ') + " and " +
                                 std::to_string(summary.problems.size() - kMostLines) + " more, with fewer samples");
  }
}

/// Empty for a stack that is whole.
std::string_view cause_of(StackEnd end) {
  switch (end) {
    case StackEnd::complete:
    case StackEnd::not_recorded:
      return "";
    case StackEnd::depth_limit:
      return "at the depth limit";
    case StackEnd::stack_dump_exhausted:
      return "at the end of the stack dump (see `perf record --call-graph dwarf,SIZE`)";
    case StackEnd::no_mapping:
      return "outside any mapping";
    case StackEnd::no_binary:
      return "in a binary whose file could not be used";
    case StackEnd::no_unwind_information:
      return "in code without unwind information";
    case StackEnd::bad_frame:
      return "at a frame that cannot be unwound";
    case StackEnd::unsupported_architecture:
      return "on an architecture that cannot be unwound";
    case StackEnd::deferred_part_missing:
      return "without their deferred user part";
    case StackEnd::no_stack_dump:
      return "where the kernel had no stack to copy, as in an exec";
  }
  return name_of(end);
}

void warn_of_short_stacks(const SymbolSummary& summary, Warnings& out) {
  std::uint64_t all = 0;
  for (const auto& [end, count] : summary.stack_ends) all += count;
  std::uint64_t cut = 0;
  std::string causes;
  for (const auto& [end, count] : summary.stack_ends) {
    // Every recording has a few odd stacks. Every program starts with an exec, so those are news only if they are most.
    const bool is_news = end == StackEnd::no_stack_dump ? 2 * count > all : (count >= 5 ? 100 : 2) * count >= all;
    if (cause_of(end).empty() || !is_news) continue;
    cut += count;
    causes.append(causes.empty() ? "" : ", ").append(std::to_string(count)).append(" ").append(cause_of(end));
  }
  if (cut != 0)
    out.push_back({counted(cut, "stack") + " (" + base::percentage(cut, all) + ") ended early: " + causes,
                   Warning::Kind::stacks});
}

void warn_of_broken_walks(const SymbolSummary& summary, Warnings& out) {
  std::uint64_t broken = 0;
  std::string binaries;
  for (const BrokenWalks& walks : summary.broken_walks) {
    broken += walks.stacks;
    binaries.append(binaries.empty() ? "" : ", ").append(walks.name);
  }
  if (broken == 0) return;
  out.push_back(
      {counted(broken, "stack") + " (" + base::percentage(broken, summary.walked_stacks) +
           ") broke off for want of frame pointers in " + binaries +
           ", so callers and totals are too low; record with `--call-graph dwarf`, or build with frame pointers",
       Warning::Kind::stacks});
}

struct FilterWords {
  std::string_view flag;
  std::string_view values;
};

FilterWords words_for(Mismatch::Field field) {
  constexpr std::array<FilterWords, 6> kWords{{{"--time", "times"},
                                               {"--pid", "processes"},
                                               {"--tid", "threads"},
                                               {"--comm", "names"},
                                               {"--cpu", "CPUs"},
                                               {"--event", "events"}}};
  return kWords.at(static_cast<std::size_t>(field));
}

std::string exact_seconds(std::uint64_t nanoseconds) {
  constexpr std::uint64_t kSecond = 1'000'000'000;
  return std::to_string(nanoseconds / kSecond) + "." + std::to_string(kSecond + nanoseconds % kSecond).substr(1);
}

void list_what_there_is(const Mismatch::Filter& filter, const Mismatch& mismatch, Warnings& out) {
  const FilterWords words = words_for(filter.field);
  const std::string lead = std::string(words.flag) + " matches none of " + counted(mismatch.samples, "sample");
  if (const auto& [first, last] = mismatch.sample_times; filter.field == Mismatch::Field::time && first && last) {
    return out.push_back(
        {lead + ", which go from " + exact_seconds(*first) + " to " + exact_seconds(*last) + " seconds"});
  }
  if (filter.values.empty()) return out.push_back({lead + ", whose " + std::string(words.values) + " are not known"});
  out.push_back({lead + "; the recording has these " + std::string(words.values) + ":"});
  const std::size_t width = std::to_string(mismatch.samples).size() + 2;
  const auto list = [width, &out](std::uint64_t samples, const std::string& what) {
    const std::string count = counted(samples, "sample") + (samples == 1 ? " " : "");
    out.back().details.push_back(std::string(width - count.find(' '), ' ') + count + "  " + what);
  };
  for (const Mismatch::Value& value : filter.values) {
    list(value.samples, value.text + (value.name.empty() ? "" : " (" + value.name + ")"));
  }
  if (filter.other_samples != 0) list(filter.other_samples, "(others, or not known)");
}

void warn_of_mismatch(const Mismatch& mismatch, Warnings& out) {
  std::string alone;
  for (const Mismatch::Filter& filter : mismatch.filters) {
    if (filter.matches == 0) list_what_there_is(filter, mismatch, out);
    alone.append(alone.empty() ? "" : ", ").append(words_for(filter.field).flag);
    alone.append(alone.find(',') == std::string::npos ? " matches " : " ").append(std::to_string(filter.matches));
  }
  if (std::ranges::count(mismatch.filters, 0U, &Mismatch::Filter::matches) != 0) return;
  out.push_back({"none of " + counted(mismatch.samples, "sample") + " matches all of the selection; alone, " + alone});
}

void warn_of_gaps(const Statistics& statistics, std::uint64_t late_records, Warnings& out) {
  if (std::ranges::count(statistics.records, RecordType::stat, &RecordCount::type) != 0)
    out.push_back({"the counts of `perf stat record` are no samples; `perfmill dump` shows them"});
  for (const EventStatistics& event : statistics.events) {
    if (event.throttles == 0) continue;
    out.push_back({"the kernel throttled " + event.name + " " + counted(event.throttles, "time") +
                   ", and took no samples meanwhile"});
  }
  if (const std::string names = samples::thinned_names(statistics); !names.empty()) {
    out.push_back({names + " did not record every hit, so spans are missing or lack their stacks and wakers; record "
                           "without `-F` and `-c`, and give a rate to one event, as in `-e cpu-clock/freq=999/`"});
  }
  if (const std::uint64_t count = statistics.unattributed_samples; count != 0)
    out.push_back({"the event of " + counted(count, "sample") + " cannot be told"});
  if (late_records != 0) out.push_back({counted(late_records, "record") + " came too late to be put in order"});
}

void warn_of_loss(const Loss& loss, Warnings& out) {
  const auto warn = [&out](std::string message) { out.push_back({std::move(message), Warning::Kind::loss}); };
  if (const std::uint64_t count = loss.aux.truncated; count != 0)
    warn("the hardware trace was cut short " + counted(count, "time") + ", as its buffer was full");
  if (const std::uint64_t count = loss.aux.partial; count != 0)
    warn("the hardware trace has gaps in " + counted(count, "piece"));
  if (const std::uint64_t count = loss.aux.collisions; count != 0)
    warn("samples collided and were dropped in " + counted(count, "piece") + " of the hardware trace");
  if (loss.total == 0) return;
  warn("the recording says that it lost " + counted(loss.total, "record") +
       " while it was made; `perfmill stats` tells whose, and when");
  if (loss.aux.records != 0 && loss.in_hardware != 0)
    out.back().details.emplace_back(
        "that includes any cut records within the hardware trace, which `perfmill stats` does not decode");
}

}  // namespace
}  // namespace warnings

Warnings warnings_of(const Statistics& statistics, const SymbolSummary& symbols, std::uint64_t late_records) {
  Warnings out;
  if (statistics.mismatch) warnings::warn_of_mismatch(*statistics.mismatch, out);
  warnings::warn_of_binaries(symbols, out);
  warnings::warn_of_short_stacks(symbols, out);
  warnings::warn_of_broken_walks(symbols, out);
  warnings::warn_of_gaps(statistics, late_records, out);
  warnings::warn_of_loss(statistics.loss, out);
  return out;
}

Warnings warnings_of(AuxtraceKind undecoded_trace) {
  const std::string which = undecoded_trace == AuxtraceKind::intel_pt    ? " (Intel PT)"
                            : undecoded_trace == AuxtraceKind::coresight ? " (CoreSight)"
                            : undecoded_trace == AuxtraceKind::arm_spe
                                ? " (Arm SPE, but its AUXTRACE_INFO fits no event)"
                                : "";
  return {{"the recording has a hardware trace" + which +
           ", which is not decoded; `perf inject --itrace` makes a file with samples, which perfmill reads"}};
}

}  // namespace perfmill
