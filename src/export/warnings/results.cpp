#include <algorithm>

#include "base/counted.hpp"
#include "perfmill/firefox.hpp"
#include "perfmill/pack.hpp"
#include "perfmill/perfetto.hpp"
#include "perfmill/pgo.hpp"
#include "perfmill/report.hpp"
#include "perfmill/script.hpp"
#include "perfmill/tables.hpp"
#include "perfmill/warnings.hpp"

// What each kind of result adds to the warnings of its pass.
namespace perfmill {
namespace {

Warnings warnings_of_pass(const auto& result) {
  return warnings_of(result.statistics, result.symbols, result.late_records);
}

std::string branches_and_samples(std::uint64_t branches, std::uint64_t samples) {
  if (branches == 0) return base::counted(samples, "sample");
  return std::to_string(branches) + (branches == 1 ? " branch" : " branches") +
         (samples != 0 ? " and " + base::counted(samples, "sample") : "");
}

bool most_waits_lack_stacks(const Profile& profile) {
  std::uint64_t waited = 0;
  std::uint64_t without_stack = 0;
  for (const Profile::Entry& entry : profile.entries) {
    if (entry.event < profile.statistics.events.size()) continue;
    waited += entry.period;
    without_stack += profile.stacks[entry.stack].size == 0 ? entry.period : 0;
  }
  return without_stack > waited / 2;
}

void warn_of_span_loss(bool may_span_loss, Warnings& out) {
  if (!may_span_loss) return;
  out.push_back(
      {"records may be missing within a span, which is then too long: the recording is filtered or "
       "repaired, or a pipe with loss or damage"});
}

void tell_of_unmeasured(const decltype(SpanSummary::unmeasured)& spans, const std::string& outcome, Warnings& out) {
  std::string unmeasured;
  for (const auto& [what, count] : spans) {
    unmeasured += (unmeasured.empty() ? "" : ", ") + std::to_string(count) + " " + to_string(what.first) + " (" +
                  to_string(what.second) + ")";
  }
  if (!unmeasured.empty())
    out.push_back(
        {"these spans could not be measured, and have no " + outcome + ": " + unmeasured, Warning::Kind::note});
}

}  // namespace

Warnings warnings_of(const Profile& profile, const ProfileOptions& options) {
  Warnings out = warnings_of_pass(profile);
  // A wait that began before the selected time has no stack.
  if (options.stacks && !options.selection.narrows_time() && most_waits_lack_stacks(profile)) {
    out.push_back(
        {"most of the time is in waits without a stack; record with -g and -e context-switches -c 1, or -e "
         "sched:sched_switch"});
  }
  const bool wants_wall_clock = std::ranges::count(options.selection.events, "wall-clock") != 0;
  if (options.wants_waits() && (profile.events.empty() || !profile.events.back().is_off_cpu)) {
    out.push_back(
        {"no wait was measured; record with --switch-events, and with -e context-switches -c 1 -g for their stacks"});
  } else if (wants_wall_clock && std::ranges::none_of(profile.events, &Profile::Event::is_wall_clock)) {
    out.push_back({"wall-clock needs samples of running threads too; record with -e cpu-clock"});
  } else if (profile.unmeasured_waits != 0) {
    out.push_back(
        {"left out " + base::counted(profile.unmeasured_waits, "wait") + " whose end the recording does not show"});
  }
  return out;
}

Warnings warnings_of(const Diff& diff) {
  Warnings out;
  for (const auto& [before, after] : diff.renamed)
    out.push_back({"taking " + before + " and " + after + " for the same program", Warning::Kind::note});
  for (const std::string& binary : diff.unnamed)
    out.push_back(
        {binary + " is compared as a whole, as only one of the recordings has names for it", Warning::Kind::names});
  const std::size_t runs = diff.runs_before + diff.runs_after;
  const auto left_out = [&](const std::string& event, const std::string& side) {
    out.push_back(
        {"left out " + event + (runs == 2 ? ", which only the " + side + " recording has" : ", which some runs lack")});
  };
  for (const std::string& event : diff.only_before) left_out(event, "first");
  for (const std::string& event : diff.only_after) left_out(event, "second");
  if (runs == 3)
    out.push_back({"three runs tell little of the spread, so noise may be too low; give two on each side"});
  return out;
}

Warnings warnings_of(const SpanSummary& summary) {
  Warnings out = warnings_of_pass(summary);
  warn_of_span_loss(summary.may_span_loss, out);
  return out;
}

Warnings warnings_of(const FirefoxSummary& summary) {
  Warnings out = warnings_of(static_cast<const SpanSummary&>(summary));
  if (summary.unmarked_spans != 0) {
    out.push_back({"no markers for the shortest " + base::counted(summary.unmarked_spans, "span") + ", of up to " +
                   std::to_string(summary.longest_unmarked_ns) + " ns; narrow --time, or raise --markers"});
  }
  if (summary.untimed_samples != 0)
    out.push_back(
        {"the start of the timeline holds " + base::counted(summary.untimed_samples, "sample") + " without a time"});
  std::uint64_t unmeasured = 0;
  for (const auto& [what, count] : summary.unmeasured) unmeasured += count;
  if (unmeasured != 0) {
    out.push_back({base::counted(unmeasured, "span") + " could not be measured; the profile's info panel says why",
                   Warning::Kind::note});
  }
  return out;
}

Warnings warnings_of(const PerfettoSummary& summary) {
  Warnings out = warnings_of(static_cast<const SpanSummary&>(summary));
  if (summary.syscall_samples != 0) {
    out.push_back({"slices stand for " + base::counted(summary.syscall_samples, "sample") +
                       " of system calls; --all adds their fields",
                   Warning::Kind::note});
  }
  tell_of_unmeasured(summary.unmeasured, "slice", out);
  if (summary.untimed_samples != 0)
    out.push_back({"left out " + base::counted(summary.untimed_samples, "sample") + " without a time"});
  return out;
}

Warnings warnings_of(const PackSummary& summary) {
  Warnings out = warnings_of_pass(summary);
  if (!summary.symbols.problems.empty()) {
    out.push_back({"pack this file again where these binaries or their debug files are at hand, to add their names",
                   Warning::Kind::note});
  }
  if (const auto cut = summary.symbols.stack_ends.find(StackEnd::no_binary); cut != summary.symbols.stack_ends.end()) {
    out.push_back({base::counted(cut->second, "stack") +
                       " ended at a missing binary; only the original recording can be unwound further",
                   Warning::Kind::stacks});
  }
  if (!summary.missing_sources.empty()) {
    out.push_back({"found no text for " + base::counted(summary.missing_sources.size(), "sampled source file") +
                   ", such as " + summary.missing_sources.front() + "; see --source-dir and --source-map"});
  }
  return out;
}

Warnings warnings_of(const PgoSummary& summary) {
  constexpr std::size_t kMostLines = 8;
  Warnings out = warnings_of(summary.statistics, {}, summary.late_records);
  if (std::ranges::count(summary.binaries, 0U, &PgoBinary::branches) == std::ssize(summary.binaries)) {
    out.push_back(
        {"there are no branch stacks, so give AutoFDO --use_lbr=false; `perf record -j any,u` makes better profiles",
         Warning::Kind::note});
  }
  std::size_t problems = 0;
  std::uint64_t ranges = 0;
  std::uint64_t impossible = 0;
  for (const PgoBinary& binary : summary.binaries) {
    if (!binary.file.empty()) {
      ranges += binary.ranges + binary.impossible_ranges;
      impossible += binary.impossible_ranges;
    }
    if (binary.problem.empty() || ++problems > kMostLines) continue;
    out.push_back({binary.path + " (" + branches_and_samples(binary.branches, binary.samples) + ") " +
                   (binary.file.empty() ? "gets no profile: " : "may not be the file that ran: ") + binary.problem});
  }
  if (problems > kMostLines)
    out.push_back({"and " + std::to_string(problems - kMostLines) + " more binaries likewise"});
  if (impossible != 0) {
    out.push_back({"left out " + std::to_string(impossible) + " of " + base::counted(ranges, "range") +
                   ", as the code cannot have run straight from one branch to the next"});
  }
  if (summary.branches_elsewhere + summary.samples_elsewhere != 0) {
    out.push_back({"left out " + branches_and_samples(summary.branches_elsewhere, summary.samples_elsewhere) +
                       " in no mapped file, such as those of JIT code and the vdso",
                   Warning::Kind::note});
  }
  if (summary.unused_samples != 0) {
    out.push_back({"left out " + base::counted(summary.unused_samples, "sample") +
                       " of guests, or of events without a stack of all branches",
                   Warning::Kind::note});
  }
  return out;
}

Warnings warnings_of(const ScriptSummary& summary) {
  Warnings out = warnings_of_pass(summary);
  if (const std::vector<std::string>& formats = summary.unprintable_formats; !formats.empty()) {
    const std::string others =
        formats.size() > 1 ? " and " + base::counted(formats.size() - 1, "other tracepoint") : "";
    out.push_back(
        {"no print format can be used for " + formats.front() + others + "; known fields are shown as name=value"});
  }
  if (summary.guest_samples != 0)
    out.push_back({"left out " + base::counted(summary.guest_samples, "sample") + " of guests"});
  return out;
}

Warnings warnings_of(const TableSummary& summary) {
  Statistics statistics = summary.statistics;
  statistics.mismatch.reset();  // An empty table says that plainly enough.
  Warnings out = warnings_of(statistics, summary.symbols, summary.late_records);
  warn_of_span_loss(summary.may_span_loss, out);
  tell_of_unmeasured(summary.unmeasured_spans, "row", out);
  if (summary.undecoded_trace) out.push_back(warnings_of(*summary.undecoded_trace).front());
  return out;
}

}  // namespace perfmill
