#include <fmt/core.h>

#include <algorithm>

#include "analysis/doctor/checks.hpp"
#include "symbols/packed/packed_names.hpp"

namespace perfmill::analysis {
namespace {

void check_end(const Recordings::Run& run, const std::string& subject, Findings& findings) {
  const std::span<const Damage> damage = run.damage;
  const auto end = std::ranges::find(damage, DamageKind::unfinished, &Damage::kind);
  if (end == damage.end()) return;
  findings.push_back(
      {.kind = FindingKind::unfinished_file,
       .subject = subject,
       .count = run.records_read,
       .unit = "records",
       .message = fmt::format("{} is unfinished: it has {}, and what came after is unknown.",
                              subject.empty() ? "The recording" : subject, counted(run.records_read, "record")),
       .details = {fmt::format("At offset {}{}, {}.", end->offset, end->file != 0 ? " of " + run.files[end->file] : "",
                               end->message)},
       .remedy = "Stop perf with SIGINT or SIGTERM, wait for it to exit, and leave it room on the disk. "
                 "`perfmill repair` makes what is there readable for other tools."});
}

void check_damage(const Recordings::Run& run, const std::string& subject, Findings& findings) {
  constexpr std::size_t kMostDetails = 5;
  Finding finding{.kind = FindingKind::damaged_file, .subject = subject, .unit = "places"};
  std::uint64_t skipped = 0;
  for (const Damage& damage : run.damage) {
    if (damage.kind == DamageKind::unfinished) continue;
    skipped += damage.skipped;
    if (++finding.count > kMostDetails) continue;
    const std::string& file = run.files[damage.file];
    finding.details.push_back(damage.kind == DamageKind::missing_file
                                  ? fmt::format("For {}, {}.", file, damage.message)
                                  : fmt::format("At offset {}{}, {}.", damage.offset,
                                                run.files.size() > 1 ? " of " + file : "", damage.message));
  }
  if (finding.count == 0) return;
  finding.message = fmt::format("{} is damaged in {}: {} could be read, and {} could not.",
                                subject.empty() ? "The recording" : subject, counted(finding.count, "place"),
                                counted(run.records_read, "record"), counted(skipped, "byte"));
  finding.remedy =
      "Copy it again if the original is whole. `perfmill repair` makes what is there readable for other "
      "tools.";
  findings.push_back(std::move(finding));
}

void check_attribution(const Statistics& statistics, Findings& findings) {
  const std::uint64_t count = statistics.unattributed_samples;
  if (count == 0) return;
  std::uint64_t total = count;
  for (const EventStatistics& event : statistics.events) total += event.samples;
  findings.push_back(
      {.kind = FindingKind::unattributed_samples,
       .count = count,
       .total = total,
       .unit = "samples",
       .message = "No known event has the id of " + share(count, total, "sample") + ", so no profile has them.",
       .remedy = "Record with `--sample-identifier`. `perfmill dump` shows their bytes."});
}

void recall_original(const Recording& recording, const std::string& subject, Findings& findings) {
  const auto packed = symbols::PackedNames::of(recording.metadata());
  if (!packed) return;
  for (const auto& [kind, count, total, unit, message, details, remedy] : packed->contents().findings) {
    if (!name_of(FindingKind{kind}).empty())
      findings.push_back({FindingKind{kind}, subject, count, total, unit, message, details, remedy});
  }
}

}  // namespace

Findings findings_of_file(const Recording& recording, const Recordings::Run& run, const Statistics& statistics) {
  Findings findings;
  check_end(run, "", findings);
  check_damage(run, "", findings);
  check_attribution(statistics, findings);
  for (Finding& finding : findings)
    finding.details.emplace_back("This is of the recording as it was before it was packed.");
  recall_original(recording, "", findings);
  return findings;
}

void check_file(const Evidence& evidence, const Profile& profile, Findings& findings) {
  const std::span<const Recordings::Run> runs = evidence.recordings.runs();
  for (const Recordings::Run& run : runs) {
    const std::string subject = runs.size() > 1 ? run.name : "";
    check_end(run, subject, findings);
    check_damage(run, subject, findings);
    recall_original(evidence.recordings.open_run(&run - runs.data()), subject, findings);
  }
  for (const auto& [path, is_duplicate, reason] : evidence.recordings.left_out()) {
    if (is_duplicate) continue;
    findings.push_back({.kind = FindingKind::damaged_file,
                        .subject = path,
                        .count = 1,
                        .unit = "files",
                        .message = "A file is left out: " + reason + ".",
                        .remedy = "Copy it again, or do not name it."});
  }
  check_attribution(profile.statistics, findings);
}

}  // namespace perfmill::analysis
